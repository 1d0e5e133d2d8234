"""The results of estimating."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from verij.api.arguments import limited, require, texts
from verij.api.controllers import Controller
from verij.api.result import Origin, Result
from verij.api.runs import Trace
from verij.errors import LimitReached
from verij.reports import estimates

if TYPE_CHECKING:
    from verij.analyses.estimating import EstimateResult
    from verij.api.model import Controlling, Model
    from verij.estimation import looks
    from verij.reports.findings import Findings


class Estimate:
    """Of one formula. Only a threshold that is settled has a truth value."""

    def __init__(self, found: "looks.Estimate") -> None:
        self._found, self.name, self.formula = found, found.name, found.formula
        self.value, self.low, self.high = found.value, found.low, found.high
        self.runs, self.unsettled = found.runs, found.unsettled
        self.holds, self.undecided = found.holds, found.undecided

    def __bool__(self) -> bool:
        if self.undecided:
            raise LimitReached("precision-limit", f"{self.name} is undecided: {self.undecided}")
        if self.holds is None:
            raise TypeError(f"{self.name} is a number, neither true nor false; compare its .low or .high")
        return self.holds

    def json(self) -> dict[str, Any]:
        return estimates.estimate_json(self._found)

    def __str__(self) -> str:
        return click.unstyle("\n".join(estimates.estimate_lines(self._found)))

    __repr__ = __str__


class Estimation(Result):
    """The estimates, by place or by name. It is false if a threshold fails, or if a run has met an error."""

    def __init__(self, origin: Origin, found: "EstimateResult") -> None:
        super().__init__(origin)
        self._found, self.seed, self.steps = found, found.seed, found.steps
        self.error = self.trace = Trace.of(origin, found.error)  # then there are no estimates
        self.results = list(map(Estimate, found.estimates))
        self.undecided = any(each.undecided for each in self.results)
        truths = {each.holds for each in self.results}
        self.holds = False if self.error or False in truths else True if True in truths and not self.undecided else None

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        return estimates.result_lines(self._found, has_colour)

    def json(self) -> dict[str, Any]:
        return estimates.result_json(self._found)

    def _findings(self) -> "Findings":
        from verij.reports.findings import Findings, of_run
        from verij.reports.markup import tag

        found = self._found
        if found.error:
            return of_run(found.error, found.seed, "")
        return Findings("; ".join(estimates.method_lines(found)), tag("pre", "\n".join(map(str, self.results))))


def estimated(
    self: "Model",
    *formulas: str,
    error: float | None = None,
    confidence: float = 0.95,
    runs: int | None = None,
    seed: int | None = None,
    free: str | None = None,
    steps: int | None = None,
    controller: "Controlling" = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Estimation:
    """From random runs. Without formulas: each @Property that they can answer."""
    from verij.analyses.estimating import STEPS, estimate
    from verij.estimation.looks import Accuracy
    from verij.workers import workers_at

    require(error is None or 0 < error < math.inf, f"error cannot be {error}", "give a positive number")
    require(0.5 <= confidence < 1, f"confidence cannot be {confidence}", "give one from 0.5 to below 1")
    require(not (error and runs), "the error follows from the number of runs", "give only one of them")
    require(free in (None, "uniform"), f"free cannot be {free!r}", 'give "uniform"')
    for name, number in {"runs": runs, "steps": steps, "workers": workers}.items():
        require(
            number is None or (isinstance(number, int) and number > 0), f"{name} cannot be {number}", "count from 1"
        )
    asked, accuracy = texts(formulas), Accuracy(error, confidence, runs)
    with limited(self._limits), workers_at(scheduler, workers) as pool:
        under = Controller.of(controller)
        strategy = under.strategy if under else None
        found = estimate(self.compiled, asked, pool, accuracy, seed, strategy, bool(free), steps or STEPS)
        given = {
            "error": error,
            "confidence": confidence,
            "runs": runs,
            "free": free,
            "steps": steps,
            "seed": found.seed,
        }
        words = {name: str(value) for name, value in given.items() if value is not None}
        origin = self._origin("estimate", p=asked, controller=under.file_name if under else None, **words)
        return Estimation(origin, found)
