"""Bounds on the results of Java's integer operators."""

from typing import NamedTuple

from verij.program.expressions import Expr
from verij.program.operators import LONG, WIDTH, Sort, scalar_function

NARROW_RANGE = {"byte": (-128, 127), "short": (-32768, 32767), "char": (0, 65535)}


class Span(NamedTuple):
    low: int
    high: int


def interval(name: str, sort: Sort, a: Span | Expr, b: Span | Expr | None = None) -> tuple[int, int] | None:
    """Bounds on the exact result, before any wrapping."""
    if b is None:
        return NARROW_RANGE.get(name, (a.low, a.high))
    match name:
        case "add":
            return a.low + b.low, a.high + b.high
        case "sub":
            return a.low - b.high, a.high - b.low
        case "mul":
            corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
            return min(corners), max(corners)
        case "div" if b.low > 0:
            corners = [scalar_function("div", LONG)(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
            return min(corners), max(corners)
        case "rem":
            largest = max(abs(b.low), abs(b.high), 1) - 1
            return max(min(a.low, 0), -largest), min(max(a.high, 0), largest)
        case "min":
            return min(a.low, b.low), min(a.high, b.high)
        case "max":
            return max(a.low, b.low), max(a.high, b.high)
        case "and" if a.low >= 0 or b.low >= 0:
            return 0, min(each.high for each in (a, b) if each.low >= 0)
        case "or" | "xor" if a.low >= 0 and b.low >= 0:
            return 0, 2 ** max(a.high, b.high).bit_length() - 1
        case "shr" | "ushr" if b.low == b.high and (name == "shr" or a.low >= 0):
            distance = b.low % WIDTH[sort]
            return a.low >> distance, a.high >> distance
    return None
