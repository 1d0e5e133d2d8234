"""libFAUDES as a peer. Its time includes building the automata."""

import sys
from dataclasses import dataclass

from answers import TWINS, Answer, exactly


@dataclass(frozen=True)
class Faudes:
    """The twin is a script that takes the parameters in order, and prints the supervisor's size last."""

    twin: str

    name = "libFAUDES"

    def commands(self, parameters):
        return {"SupCon": [sys.executable, TWINS / self.twin, *parameters.values()]}

    def answer(self, output):
        return Answer([exactly(int(output.split()[-1]))])
