"""From the outcomes of runs to intervals."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from verij.program.operators import Column


class Range(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def radius(self) -> float:
        return 0 if self.low == self.high else max(self.value - self.low, self.high - self.value)


ANYTHING = Range(math.nan, -math.inf, math.inf)


@dataclass(frozen=True)
class Tally:
    runs: int = 0
    unsettled: int = 0
    is_infinite: bool = False  # in some run
    is_random: bool = False  # whether the runs could have differed
    # The rest is about the finite outcomes.
    count: int = 0
    total: float = 0
    squares: float = 0  # of the deviations from the mean
    least: float = math.inf
    greatest: float = -math.inf
    unit: float = 0  # the largest amount that the source names for one step or state

    @staticmethod
    def of(outcomes: Column, is_random: bool, unit: float) -> Tally:
        finite = outcomes[np.isfinite(outcomes)]
        kinds = len(outcomes), int(np.isnan(outcomes).sum()), bool(np.isinf(outcomes).any()), is_random
        if not len(finite):
            return Tally(*kinds)
        sums = float(finite.sum()), float(np.square(finite - finite.mean()).sum())
        return Tally(*kinds, len(finite), *sums, float(finite.min()), float(finite.max()), unit)

    @property
    def mean(self) -> float:
        return self.least if self.least == self.greatest else self.total / (self.count or 1)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.squares / max(self.count - 1, 1))

    def __add__(self, other: Tally) -> Tally:
        """Chan, Golub and LeVeque, The American Statistician 37(3), 1983."""
        count, gap = self.count + other.count, self.mean - other.mean
        return Tally(
            self.runs + other.runs,
            self.unsettled + other.unsettled,
            self.is_infinite or other.is_infinite,
            self.is_random or other.is_random,
            count,
            self.total + other.total,
            self.squares + other.squares + gap * gap * self.count * other.count / (count or 1),
            min(self.least, other.least),
            max(self.greatest, other.greatest),
            max(self.unit, other.unit),
        )


def probability_range(tally: Tally, risk: float) -> Range:
    """Clopper and Pearson, Biometrika 26(4), 1934. An unsettled run is false for one end, and true for the other."""
    runs, least = tally.runs, round(tally.total)
    most = least + tally.unsettled
    if not (tally.is_random or tally.unsettled):
        return Range(tally.mean, tally.mean, tally.mean)
    low = float(betaincinv(least, runs - least + 1, risk / 2)) if least else 0.0
    high = 1 - float(betaincinv(runs - most, most + 1, risk / 2)) if most < runs else 1.0
    return Range((least + most) / 2 / runs, low, high)


def enough_runs(error: float, risk: float) -> int:
    """For `probability_range` to stay within the error, whatever the outcomes."""
    return math.ceil((float(ndtri(risk / 2)) / (2 * error)) ** 2 + 2 / error)


def reward_range(tally: Tally, risk: float) -> Range:
    """Student's interval, widened by what outcomes too rare to have been seen may add.

    Those are taken to be no farther off than the outcomes seen are apart, or than the largest amount in the source.
    """
    if tally.is_infinite:
        return Range(math.inf, math.inf, math.inf)
    if tally.unsettled or (tally.is_random and tally.runs < 2):
        return ANYTHING
    if not tally.is_random:
        return Range(tally.mean, tally.mean, tally.mean)
    spread = max(tally.greatest - tally.least, tally.unit) or max(abs(tally.mean), 1)
    radius = -float(stdtrit(tally.runs - 1, risk / 2)) * tally.deviation / math.sqrt(tally.runs)
    radius += spread * math.log(2 / risk) / tally.runs
    return Range(tally.mean, tally.mean - radius, tally.mean + radius)


def combined(operator: str, left: Range, right: Range) -> Range:
    if operator == "/" and right.low <= 0 <= right.high:
        return ANYTHING
    function = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}[operator]
    with np.errstate(all="ignore"):
        value, corners = float(function(left.value, right.value)), function.outer(left[1:], right[1:])
    return ANYTHING if np.isnan(corners).any() else Range(value, float(corners.min()), float(corners.max()))


def compared(operator: str, left: Range, right: Range) -> bool | None:
    if operator in (">", ">="):
        return compared(operator.replace(">", "<"), right, left)
    if operator in ("==", "!="):
        is_apart = left.high < right.low or right.high < left.low
        return is_apart == (operator == "!=") if is_apart or not (left.radius or right.radius) else None
    if operator == "<":
        return True if left.high < right.low else False if left.low >= right.high else None
    return True if left.high <= right.low else False if left.low > right.high else None
