"""When to look at the outcomes, and when to stop.

Looking again and again would find a false answer sooner or later. So the numbers of runs at which a formula is looked
at are fixed beforehand, and the risks of its looks add up to no more than the whole (Lan and DeMets, Biometrika 70(3),
1983).
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from verij.errors import LimitReached
from verij.estimation.questions import Query
from verij.estimation.statistics import Range, Tally, combined, compared, enough_runs, probability_range, reward_range
from verij.logic.formulas import Arithmetic, Comparison, Constant, Formula, Probability

BATCH = 4096  # runs
EARLY_LOOKS = (128, 1024)  # of a test
MAX_RUNS = 10**10
_DEFAULT_ERROR = 0.01
_MOST_BY_DEFAULT = 2**22


@dataclass(frozen=True)
class Accuracy:
    error: float | None = None
    confidence: float = 0.95
    runs: int | None = None  # instead of an error


@dataclass
class Estimate:
    name: str
    formula: str
    value: float | None = None  # for a test, that of its left side
    low: float = -math.inf
    high: float = math.inf
    runs: int = 0
    unsettled: int = 0
    is_test: bool = False
    holds: bool | None = None
    undecided: str = ""  # why there is no answer


class Inquiry:
    """One formula, until it has its estimate."""

    def __init__(self, name: str, text: str, formula: Formula, queries: list[Query], accuracy: Accuracy) -> None:
        self._formula, self._queries, self._accuracy = formula, {each.key: each for each in queries}, accuracy
        self.estimate = Estimate(name, text, is_test=isinstance(formula, Comparison))
        self._looks = self._planned_looks()
        self.due, self._risk = next(self._looks)

    def _planned_looks(self) -> Iterator[tuple[int, float]]:
        risk, is_test = 1 - self._accuracy.confidence, self.estimate.is_test
        if self._accuracy.runs:
            yield self._accuracy.runs, risk
            return
        early = EARLY_LOOKS * is_test
        sides = self._formula.parts if is_test else (self._formula,)
        query = self._queries.get(sides[0])
        if query and isinstance(query.formula, Probability) and all(isinstance(each, Constant) for each in sides[1:]):
            early_risk = risk / (2 if is_test else 10)
            last = -(-enough_runs(self._accuracy.error or _DEFAULT_ERROR, risk - early_risk) // BATCH) * BATCH
            early += tuple(BATCH * 4**k for k in range(20) if BATCH * 4**k < last)
            yield from ((runs, early_risk / len(early)) for runs in early)
            yield last, risk - early_risk
            return
        yield from ((runs, risk / 8) for runs in early)
        # Only a test's end depends on where the value lies; an estimate's depends on how far the outcomes spread.
        yield from ((BATCH << k - 1, risk * (0.75 / (k * (k + 1)) if is_test else 0.5)) for k in count(1))

    def look(self, tallies: Mapping[Formula, Tally]) -> bool:
        """Whether that was the last."""
        estimate, (sides, holds) = self.estimate, self._judged(tallies, self._risk / len(tallies))
        (value, estimate.low, estimate.high), estimate.holds = sides[0], holds
        estimate.value = None if math.isnan(value) else value
        estimate.runs = max(each.runs for each in tallies.values())
        estimate.unsettled = max(each.unsettled for each in tallies.values())
        radius, error = sum(each.radius for each in sides), self._error(sides[0], tallies)
        if holds is not None or (not estimate.is_test and radius <= error):
            return True
        following = next(self._looks, None)
        if following is None or radius <= error or self._is_hopeless(tallies, radius, error):
            self._give_up(radius)
            return True
        if (
            self._accuracy.error
            and self.due >= 16 * BATCH
            and MAX_RUNS < (least := self.due * radius / error) < math.inf
        ):
            message = f"an error of {error:g} for {estimate.name} needs more than {least:.0e} runs"
            raise LimitReached("precision-limit", message, remedy="raise --error, or give --runs")
        self.due, self._risk = following
        return False

    def _judged(self, tallies: Mapping[Formula, Tally], risk: float) -> tuple[list[Range], bool | None]:
        if not isinstance(self._formula, Comparison):
            return [self._range(self._formula, tallies, risk)], None
        left, right = (self._range(each, tallies, risk) for each in self._formula.parts)
        return [left, right], compared(self._formula.operator, left, right)

    def _is_hopeless(self, tallies: Mapping[Formula, Tally], radius: float, error: float) -> bool:
        """Whether more runs would not help, or are more than anyone has asked for."""
        runs, unsettled = self.estimate.runs, self.estimate.unsettled
        if not any(each.is_random for each in tallies.values()):
            return True
        if runs >= BATCH and unsettled and (unsettled > 2 * error * runs or radius == math.inf):
            return self._judged(tallies, risk=1)[1] is None
        return runs >= _MOST_BY_DEFAULT and (self._accuracy.error is None or radius == math.inf)

    def _error(self, found: Range, tallies: Mapping[Formula, Tally]) -> float:
        sizes = [1, abs(found.value), *(each.deviation for each in tallies.values() if len(tallies) == 1)]
        return self._accuracy.error or _DEFAULT_ERROR * max(each for each in sizes if math.isfinite(each))

    def _give_up(self, radius: float) -> None:
        estimate = self.estimate
        if estimate.unsettled:
            estimate.value, estimate.undecided = (
                None,
                f"{estimate.unsettled:,} of {estimate.runs:,} runs have not settled",
            )
        elif not radius < math.inf:
            estimate.value, estimate.undecided = None, "the runs give it no finite bounds"
        elif estimate.is_test:
            estimate.undecided = "it is too close to call"

    def _range(self, formula: Formula, tallies: Mapping[Formula, Tally], risk: float) -> Range:
        if isinstance(formula, Constant):
            return Range(formula.value, formula.value, formula.value)
        if isinstance(formula, Arithmetic):
            return combined(formula.operator, *(self._range(each, tallies, risk) for each in formula.parts))
        is_probability = isinstance(self._queries[formula].formula, Probability)
        return (probability_range if is_probability else reward_range)(tallies[formula], risk)
