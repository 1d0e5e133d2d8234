"""Supervisors, and the result of synthesising one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verij.analyses.synthesis import SynthesisResult
from verij.api.arguments import File, writable
from verij.api.result import Origin, Result
from verij.api.runs import Trace
from verij.errors import Refusal
from verij.reports import results
from verij.reports.synthesis import hint_lines, synthesis_json, synthesis_lines
from verij.strategies.storage import load_supervisor, save_supervisor
from verij.strategies.supervisor import Supervisor

if TYPE_CHECKING:
    from verij.reports.findings import Findings


class Controller:
    """A supervisor or a scheduler, to be passed as `controller=`."""

    def __init__(self, strategy: Supervisor, path: Path | None = None) -> None:
        self.strategy, self.path = strategy, path

    @staticmethod
    def of(given: Controller | Synthesis | File | None) -> Controller | None:
        if given is None or isinstance(given, Controller):
            return given
        if isinstance(given, Synthesis):
            return given.supervisor
        return Controller(load_supervisor(Path(given)), Path(given))

    @property
    def file_name(self) -> str:
        """For a command. Of one that is not saved, a name to save it under."""
        return str(self.path or f"{self.strategy.model}.controller.json")

    def save(self, file: File) -> None:
        save_supervisor(self.strategy, path := writable(file))
        self.path = path

    def __repr__(self) -> str:
        kind = "supervisor" if self.strategy.plans is None else "scheduler"
        return f"<{kind} for {self.strategy.model}, {self.strategy.states:,} states>"


class Synthesis(Result):
    """It is true if the goal is realizable."""

    def __init__(self, origin: Origin, found: SynthesisResult, guards: bool | None) -> None:
        super().__init__(origin)
        self._found, self._guards = found, guards
        self._supervisor = Controller(found.supervisor) if found.supervisor else None
        self.engine, self.goal, self.realizable = found.engine, found.goal, found.realizable
        self.initial_states, self.winning_initial_states = found.initial_states, found.winning_initial_states
        self.supervised_states = found.supervised_states  # unless the goal is to reach something
        self.steps_needed = found.steps_needed  # if it is
        self.is_supervised = found.is_supervised  # also if only some initial states win, and that was allowed
        self.java = found.java
        self.error = Trace.of(origin, found.error)  # in the constructor
        self.trace = Trace.of(origin, found.play)  # how the environment wins

    @property
    def supervisor(self) -> Controller:
        """Never None, which as `controller=` would run the model uncontrolled."""
        if self._supervisor is None:
            reason = "it was not kept" if self.is_supervised else "the goal is unrealizable"
            raise Refusal("goal", f"there is no supervisor: {reason}", remedy="test .realizable first")
        return self._supervisor

    def __bool__(self) -> bool:
        return self.realizable

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        if error := self._found.error:
            yield from results.error_lines(error, has_colour)
        else:
            yield from synthesis_lines(self._found, has_colour)
            yield from hint_lines(self._found, self._guards)

    def json(self) -> dict[str, Any]:
        found = self._found
        if found.error:
            return results.error_json(found.error, self.engine) | {"realizable": False}
        return synthesis_json(found if self._guards else replace(found, guards=None, winning_starts=None))

    def _findings(self) -> Findings:
        from verij.reports.findings import of_synthesis

        return of_synthesis(self._found)
