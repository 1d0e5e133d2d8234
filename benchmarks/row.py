"""What a row of the table asks for, and how verij's command line is asked it."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from answers import Answer, about, exactly
from timing import Unfinished

ROOT = Path(__file__).resolve().parent.parent
PYTHON = [sys.executable, "-P"]  # so that PYTHONPATH alone decides which verij runs
_HAS_ENGINES = {"states", "check", "synth"}
_WITHOUT_API = {"monitor", "--help"}


@dataclass(frozen=True)
class Model:
    """A path in the repository with its parameters, or a function from `generated` with the size to give it."""

    name: str
    size: str
    source: str | Callable | None = None
    parameters: dict = field(default_factory=dict)
    count: int = 0

    def __str__(self):
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.parameters.items())])

    def path(self, folder):
        return self.source(folder, self.count) if callable(self.source) else self.source and ROOT / self.source

    def properties(self):
        """The name and formula of each @Property."""
        text = "".join(file.read_text() for file in (ROOT / self.source).glob("*.java"))
        found = re.findall(r'@Property\(name = "(\w+)", formula = (".*")\)', text)
        return [(name, json.loads(literal)) for name, literal in found]


@dataclass(frozen=True)
class Row:
    feature: str
    model: Model
    command: str
    formulas: tuple[str, ...] = ()
    options: dict = field(default_factory=dict)
    peer: object = None
    peer_is_slow: bool = False
    after: Row | None = None  # is run first and not timed, for a file that it writes

    def __str__(self):
        return f"{self.feature} {self.model} {self.model.size} {self.peer.name if self.peer else ''}"

    @property
    def has_engines(self):
        return self.command in _HAS_ENGINES

    @property
    def has_api(self):
        return self.command not in _WITHOUT_API

    def command_line(self, path, **more):
        if path is None:
            return [*PYTHON, "-m", "verij", self.command]
        return [
            *(*PYTHON, "-m", "verij", self.command, path, "--json"),
            *(f"-D{name}={value}" for name, value in self.model.parameters.items()),
            *(f"-p{each}" for each in self.formulas),
            *(f"--{name}={value}" for name, value in (self.options | more).items() if value is not None),
        ]

    def answer(self, output):
        return read(self.command, json.loads(output)) if self.model.source else Answer([])


def read(command, found):
    """The answer in what `--json` prints."""
    if "error" in found:
        raise Unfinished(f"the model has an error: {found['error']['exception']}")
    match command:
        case "states":
            return Answer([exactly(found["states"])], found["states"])
        case "synth":
            return Answer([exactly(found["supervised_states"])], found["supervised_states"])
        case "check" | "monitor":
            return Answer([each for result in found["results"] for each in _ends(result)], found.get("states"))
        case "estimate":
            return Answer([(each["low"], each["high"]) for each in found["results"]], steps=found["steps"])
    return Answer([])


def _ends(result):
    return [about(result["min"]), about(result["max"])] if "min" in result else [exactly(bool(result["holds"]))]
