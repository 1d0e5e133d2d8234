"""The results of counting and checking."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from verij.analyses import judging
from verij.analyses.checking import CheckResult
from verij.analyses.counting import StateCount
from verij.api.arguments import File, writable
from verij.api.controllers import Controller
from verij.api.result import Origin, Result
from verij.api.runs import Trace
from verij.errors import LimitReached, Refusal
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

    def _findings(self) -> "Findings":
        from verij.reports.findings import of_count

        return of_count(self._found)


class Verdict:
    """On one formula. Only one that holds or fails has a truth value."""

    def __init__(self, origin: Origin, found: judging.Verdict, initial_states: int) -> None:
        self._found, self._initial_states = found, initial_states
        self.name, self.formula = found.name, found.formula
        self.holds = found.holds  # None for a number, and for what is undecided
        self.undecided = found.undecided  # why there is no answer, or else empty
        self.vacuous = bool(found.impossible_premise)
        self.trace = Trace.of(origin, found.trace)
        measured = numbers.measurement_json(found.measurement) if found.measurement else {}
        # The number asked for, or the one behind a threshold. There is no value unless all initial states agree on it.
        self.value, self.min, self.max = (_number(measured.get(key)) for key in ("value", "min", "max"))

    def __bool__(self) -> bool:
        if self.undecided:
            raise LimitReached("precision-limit", f"{self.name} is undecided: {self.undecided}")
        if self.holds is None:
            raise TypeError(f"{self.name} is a number, neither true nor false; compare its .value")
        return self.holds

    def json(self) -> dict[str, Any]:
        return results.verdict_json(self._found)

    def __str__(self) -> str:
        return click.unstyle("\n".join(results.verdict_lines(self._found, self._initial_states)))

    __repr__ = __str__


def _number(written: float | str | None) -> float | None:
    return float(written) if isinstance(written, str) else written


class Check(Result):
    """The verdicts, by place or by name. It is false if one fails, or if the model has an error."""

    def __init__(self, origin: Origin, found: CheckResult) -> None:
        super().__init__(origin)
        self._found, self.engine = found, found.engine
        self.error = Trace.of(origin, found.error)  # then there are no verdicts
        self.states = None if found.error else found.states
        self.results = [Verdict(origin, each, found.initial_states) for each in found.verdicts]
        self.undecided = any(each.undecided for each in self.results)
        truths = {each.holds for each in self.results}
        self.holds = False if self.error or False in truths else True if True in truths and not self.undecided else None
        traces = [each.trace for each in sorted(self.results, key=lambda each: each.holds is not False) if each.trace]
        # To the error, or else the first counterexample, or else the first witness.
        self.trace = self.error or (traces[0] if traces else None)

    @property
    def value(self) -> float:
        """Of the only formula, or of the only one that asks for a number."""
        asking = [each for each in self.results if each.holds is None] or self.results
        if self.error:
            raise ValueError(f"there is no value. {self}")
        if len(asking) != 1:
            raise ValueError(f"there are {len(asking)} results; pick one, as in result[0].value")
        if asking[0].value is None:
            raise ValueError(f"there is no single value; see .holds, .min and .max of result[0]:\n{asking[0]}")
        return asking[0].value

    @property
    def scheduler(self) -> Controller:
        if self._found.scheduler is None:
            raise Refusal("scheduler", "this check has kept no scheduler", remedy="give scheduler=True")
        return Controller(self._found.scheduler)

    def __bool__(self) -> bool:
        if self.holds is None:  # the verdict that is in the way says why
            return bool(next((each for each in self.results if each.undecided), self.results[0]))
        return self.holds

    def __iter__(self) -> Iterator[Verdict]:
        """Refused after an error, or `all(result)` would pass for want of verdicts."""
        if self.error:
            raise ValueError(f"there are no verdicts. {self}")
        return iter(self.results)

    def __getitem__(self, key: int | str) -> Verdict:
        return {each.name: each for each in self}[key] if isinstance(key, str) else list(iter(self))[key]

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        error = self._found.error
        return results.error_lines(error, has_colour) if error else results.check_lines(self._found, has_colour)

    def json(self) -> dict[str, Any]:
        error = self._found.error
        return results.error_json(error, self.engine) if error else results.check_json(self._found)

    def save_junit(self, file: File) -> None:
        from verij.reports.junit import check_xml

        write_text(writable(file), check_xml(self._origin.model.name, self._origin.model.defines, self._found))

    def _findings(self) -> "Findings":
        from verij.reports.findings import of_check

        return of_check(self._found)
