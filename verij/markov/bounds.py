"""What a sound method gives: an interval for each state."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

TINY = 1e-280  # below this, doubles are too near underflow to have a relative precision


class Vector(Protocol):
    """A number for each state."""

    def __add__(self, other: Self | float, /) -> Self: ...
    def __sub__(self, other: Self | float, /) -> Self: ...
    def __mul__(self, other: Self | float, /) -> Self: ...
    def __truediv__(self, other: Self | float, /) -> Self: ...


class Bounds[V: Vector](NamedTuple):
    low: V
    high: V
    size: V | None = None  # where terms of both signs may cancel, the sum of their magnitudes

    def mapped(self, change: Callable[[V], V]) -> Bounds[V]:
        return Bounds(change(self.low), change(self.high), None if self.size is None else change(self.size))


def difference[V: Vector](gains: Bounds[V], losses: Bounds[V]) -> Bounds[V]:
    return Bounds(gains.low - losses.high, gains.high - losses.low, gains.low + losses.low)


class Interval(NamedTuple):
    low: float
    high: float
    size: float = 0  # as in `Bounds`

    def is_within(self, precision: float, size: float = 0) -> bool:
        least = max(min(abs(self.low), abs(self.high)), size)
        return self.low == self.high or self.high - self.low <= precision * least + 1000 * TINY < math.inf

    @property
    def is_infinite(self) -> bool:
        return math.isinf(self.low) and self.low == self.high

    @property
    def value(self) -> float:
        """The number in it that has the fewest digits."""
        if self.low <= 0 <= self.high or self.low == self.high:
            return max(self.low, 0.0) if self.low < self.high else self.low + 0.0
        candidates = (float(f"{self.low / 2 + self.high / 2:.{digits}e}") for digits in range(17))
        return next((each for each in candidates if self.low <= each <= self.high), self.low)


class Undecided(Exception):
    """The bounds are too wide to go on."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
