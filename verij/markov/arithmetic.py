"""Interval arithmetic, state by state."""

import math
import operator
from functools import reduce

from verij.errors import Position, Refusal
from verij.markov.bounds import Bounds, Undecided, Vector
from verij.markov.process import Process
from verij.space import StateSet

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LARGEST = 1.7e308
_OUTWARD = 2.0**-51


def combined[S: StateSet, V: Vector](
    process: Process[S, V], name: str, a: Bounds[V], b: Bounds[V], wanted: S, at: Position
) -> Bounds[V]:
    """Only the wanted states' results mean anything. Exact numbers give what Java's doubles give."""

    def zero(of: Bounds[V]) -> S:
        return wanted - process.below(0, of.low) - process.below(of.high, 0)

    def infinite(of: Bounds[V], sign: int) -> S:
        return wanted & (process.below(_LARGEST, of.high) if sign > 0 else process.below(of.low, -_LARGEST))

    def unbounded(of: Bounds[V]) -> S:
        return infinite(of, 1) | infinite(of, -1)

    rough = process.below(a.low, a.high) | process.below(b.low, b.high)
    if name in "+-":
        sign = 1 if name == "-" else -1
        undefined = (infinite(a, 1) & infinite(b, sign)) | (infinite(a, -1) & infinite(b, -sign))
    elif name == "*":
        undefined = (zero(a) & unbounded(b)) | (unbounded(a) & zero(b))
    else:
        undefined = (zero(a) & zero(b)) | (unbounded(a) & unbounded(b)) | (zero(b) & process.below(b.low, b.high))
    if undefined - rough:
        what = {"*": "0 * Infinity", "/": "0 / 0 or Infinity / Infinity"}.get(name, "Infinity - Infinity")
        raise Refusal("undefined", f"in some state this is {what}", at, "leave such states out with a filter")
    if undefined:
        raise Undecided(f"an operand of {name} cannot be told from 0 or infinity")
    by_zero = zero(b) if name == "/" else wanted - wanted
    usable = wanted - by_zero
    corners = [
        _OPERATORS[name](process.where(usable, x, 1), process.where(usable, y, 1))
        for x in (a.low, a.high)
        for y in (b.low, b.high)
    ]
    low, high = reduce(process.least, corners), reduce(process.greatest, corners)
    low, high = (process.where(rough, _outward(process, each, side), each) for each, side in ((low, -1), (high, 1)))
    if by_zero:
        quotient = process.where(process.below(a.low, 0), -math.inf, math.inf)
        low, high = process.where(by_zero, quotient, low), process.where(by_zero, quotient, high)
    return Bounds(low, high, _size(process, name, a, b, usable - unbounded(a) - unbounded(b)))


def _outward[S: StateSet, V: Vector](process: Process[S, V], values: V, side: int) -> V:
    return values * process.where(process.below(values, 0), 1 - side * _OUTWARD, 1 + side * _OUTWARD)


def _size[S: StateSet, V: Vector](process: Process[S, V], name: str, a: Bounds[V], b: Bounds[V], finite: S) -> V:
    def magnitude(of: Bounds[V], is_plain: bool = False) -> V:
        plain = process.greatest(of.low, of.high * -1)
        return process.where(finite, plain if is_plain or of.size is None else process.greatest(of.size, plain), 1)

    size: V = _OPERATORS["+" if name == "-" else name](magnitude(a), magnitude(b, is_plain=name == "/"))
    return process.where(finite, size, 0)


def compared[S: StateSet, V: Vector](
    process: Process[S, V], name: str, a: Bounds[V], b: Bounds[V], wanted: S
) -> tuple[S, S]:
    """The wanted states in which it surely holds, and those in which the bounds do not tell."""
    if name in (">", ">="):
        return compared(process, name.replace(">", "<"), b, a, wanted)
    less, greater = process.below(a.high, b.low), process.below(b.high, a.low)
    at_most, at_least = wanted - process.below(b.low, a.high), wanted - process.below(a.low, b.high)
    holds, fails = {
        "<": (less, at_least),
        "<=": (at_most, greater),
        "==": (at_most & at_least, less | greater),
        "!=": (less | greater, at_most & at_least),
    }[name]
    return wanted & holds, wanted - holds - fails
