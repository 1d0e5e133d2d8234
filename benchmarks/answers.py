"""What a tool found, in a form that all of them share."""

from pathlib import Path
from typing import NamedTuple

TWINS = Path(__file__).resolve().parent / "twins"
_PRECISION = 1.5e-6  # both sides promise 1e-6


class Answer(NamedTuple):
    """Each count, verdict or number is an interval that holds its true value."""

    intervals: list[tuple[float, float]]
    states: int | None = None
    steps: int | None = None

    def agrees_with(self, other):
        return len(self.intervals) == len(other.intervals) and all(
            a[0] <= b[1] and b[0] <= a[1] for a, b in zip(self.intervals, other.intervals, strict=True)
        )


def exactly(value):
    return value, value


def about(value, precision=_PRECISION):
    low, high = sorted(float(value) * (1 + sign * precision) for sign in (-1, 1))
    return low, high
