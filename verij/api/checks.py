"""The results of counting and checking."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from verij.analyses import judging
from verij.analyses.checking import CheckResult
from verij.analyses.counting import StateCount
from verij.api.answers import Answer, Answers
from verij.api.arguments import File, writable
from verij.api.controllers import Controller
from verij.api.result import Origin, Result
from verij.api.runs import Trace
from verij.errors import Refusal
from verij.files import write_text
from verij.reports import numbers, results

if TYPE_CHECKING:
    from verij.reports.findings import Findings


class States(Result):
    """The size of a model. If it has an error, this is false and the counts are None."""

    def __init__(self, origin: Origin, found: StateCount) -> None:
        super().__init__(origin)
        self._found, self.engine = found, found.engine
        self.error = self.trace = Trace.of(origin, found.error)
        self.states = None if found.error else found.states
        self.initial_states = None if found.error else found.initial_states
        self.deadlocks = None if found.error else found.deadlocks
        self.kind = None if found.error else found.kind  # "ts", "dtmc", "mdp" or "ctmc"

    def __bool__(self) -> bool:
        return self.error is None

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        error = self._found.error
        return results.error_lines(error, has_colour) if error else results.count_lines(self._found)

    def json(self) -> dict[str, Any]:
        error = self._found.error
        return results.error_json(error, self.engine) if error else results.count_json(self._found)

    def _findings(self) -> Findings:
        from verij.reports.findings import of_count

        return of_count(self._found)


class Verdict(Answer):
    """It has no value unless all initial states agree on it."""

    def __init__(self, origin: Origin, found: judging.Verdict, initial_states: int) -> None:
        measured = numbers.measurement_json(found.measurement) if found.measurement else {}
        value, self.min, self.max = (_number(measured.get(key)) for key in ("value", "min", "max"))
        super().__init__(found.name, found.formula, found.holds, found.undecided, value)
        self._found, self._initial_states = found, initial_states
        self.vacuous = bool(found.impossible_premise)
        self.trace = Trace.of(origin, found.trace)

    def json(self) -> dict[str, Any]:
        return results.verdict_json(self._found)

    def __str__(self) -> str:
        return click.unstyle("\n".join(results.verdict_lines(self._found, self._initial_states)))


def _number(written: float | str | None) -> float | None:
    return float(written) if isinstance(written, str) else written


class Check(Answers[Verdict]):
    def __init__(self, origin: Origin, found: CheckResult) -> None:
        verdicts = [Verdict(origin, each, found.initial_states) for each in found.verdicts]
        super().__init__(origin, verdicts, Trace.of(origin, found.error))
        self._found, self.engine = found, found.engine
        self.states = None if found.error else found.states
        traces = [each.trace for each in sorted(self.results, key=lambda each: each.holds is not False) if each.trace]
        # To the error, or else the first counterexample, or else the first witness.
        self.trace = self.error or (traces[0] if traces else None)

    @property
    def scheduler(self) -> Controller:
        if self._found.scheduler is None:
            raise Refusal("scheduler", "this check has kept no scheduler", remedy="give scheduler=True")
        return Controller(self._found.scheduler)

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        error = self._found.error
        return results.error_lines(error, has_colour) if error else results.check_lines(self._found, has_colour)

    def json(self) -> dict[str, Any]:
        error = self._found.error
        return results.error_json(error, self.engine) if error else results.check_json(self._found)

    def save_junit(self, file: File) -> None:
        from verij.reports.junit import check_xml

        write_text(writable(file), check_xml(self._origin.model.name, self._origin.model.defines, self._found))

    def _findings(self) -> Findings:
        from verij.reports.findings import of_check

        return of_check(self._found)
