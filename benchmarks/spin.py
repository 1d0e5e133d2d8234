"""SPIN as a peer. Its time includes generating the verifier, and compiling it with gcc -O2."""

import re
import shlex
from dataclasses import dataclass

from answers import TWINS, Answer, about, exactly
from timing import Unfinished


@dataclass(frozen=True)
class Spin:
    """Counts the twin's states, or checks the `ltl` block that `claim` names."""

    twin: str
    pan: str  # the sizes of stack and hash table, which cost time if they are far too large
    spin: str = "-o2"  # what must not be optimised away, if the states are to be the model's
    gcc: str = ""
    claim: str = ""
    is_safety: bool = True

    name = "SPIN"

    def commands(self, parameters):
        if not self.claim:
            return {"no reduction": self._command(parameters, self.spin, "-DNOREDUCE -DNOCLAIM", "-E")}
        search = f"-N {self.claim}" if self.is_safety else f"-a -N {self.claim}"
        return {
            "no reduction": self._command(parameters, "", "-DNOREDUCE", search),
            "defaults": self._command(parameters, "", "", search),
        }

    def _command(self, parameters, spin, gcc, pan):
        defines = " ".join(f"-D{name}={value}" for name, value in parameters.items())
        steps = [
            f"spin {defines} {spin} -a {shlex.quote(str(TWINS / self.twin))}",
            f"gcc -O2 -w {'-DSAFETY' * self.is_safety} {gcc} {self.gcc} -o pan pan.c",
            f"./pan -n {pan} {self.pan}",
        ]
        return ["sh", "-c", " && ".join(steps)]

    def answer(self, output):
        holds = "errors: 0" in output
        if "too small" in output or (holds and "Search not completed" in output):
            raise Unfinished("the search was cut short")
        if self.claim:
            return Answer([exactly(holds)])
        count = re.search(r"([\d.e+]+) states, stored", output)[1]
        return Answer([about(count, 5e-8) if "e" in count else exactly(int(count))])  # pan prints eight digits
