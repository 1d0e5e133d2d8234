"""The results of estimating."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from verij.api.answers import Answer, Answers
from verij.api.result import Origin
from verij.api.runs import Trace
from verij.reports import estimates

if TYPE_CHECKING:
    from verij.analyses.estimating import EstimateResult
    from verij.estimation import looks
    from verij.reports.findings import Findings


class Estimate(Answer):
    def __init__(self, found: looks.Estimate) -> None:
        super().__init__(found.name, found.formula, found.holds, found.undecided, found.value)
        self._found, self.low, self.high = found, found.low, found.high
        self.runs, self.unsettled = found.runs, found.unsettled

    def json(self) -> dict[str, Any]:
        return estimates.estimate_json(self._found)

    def __str__(self) -> str:
        return click.unstyle("\n".join(estimates.estimate_lines(self._found)))


class Estimation(Answers[Estimate]):
    def __init__(self, origin: Origin, found: EstimateResult) -> None:
        super().__init__(origin, list(map(Estimate, found.estimates)), Trace.of(origin, found.error))
        self._found, self.seed, self.steps, self.trace = found, found.seed, found.steps, self.error

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        return estimates.result_lines(self._found, has_colour)

    def json(self) -> dict[str, Any]:
        return estimates.result_json(self._found)

    def _findings(self) -> Findings:
        from verij.reports.findings import of_estimates

        return of_estimates(self._found)
