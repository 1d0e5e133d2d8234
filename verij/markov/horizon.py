"""Values after a number of steps, or after a time. Nothing here is negative unless it says so."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, cast

import numpy as np

from verij.errors import LimitReached
from verij.limits import watch
from verij.markov.bounds import TINY, Bounds, Vector
from verij.markov.process import Key, Process
from verij.program.operators import Column
from verij.space import Force, StateSet

_MAX_KEPT = 2**23  # numbers
_SLACK = 1.02  # of the uniform rate over the greatest, which keeps staying put from being a cancelled difference
_MAX_JUMPS = 10**10
_LOOK_INTERVAL = 16


def is_same[S: StateSet, V: Vector](process: Process[S, V], a: V, b: V) -> bool:
    return not (process.below(a, b) or process.below(b, a))


def _recalled[S: StateSet, V: Vector, T](process: Process[S, V], key: Key[S, V], make: Callable[[], T]) -> T:
    """The work of an earlier query with this key, if it was one of the last; so a sweep over time takes one pass."""
    for place, (other, work) in enumerate(process.recent):
        if other.kind == key.kind and all(not (a - b or b - a) for a, b in zip(other.sets, key.sets, strict=True)):
            pairs = zip(other.vectors, key.vectors, strict=True)
            if all(a is b or is_same(process, a, b) for a, b in pairs):
                process.recent.append(process.recent.pop(place))
                return cast(T, work)
    process.recent[:] = [*process.recent[-1:], (key, work := make())]
    return work


def iterated[S: StateSet, V: Vector](
    process: Process[S, V], step: Callable[[V], V], values: V, steps: int, key: Key[S, V] | None = None
) -> V:
    """Of either sign. `key` tells the step. Once rounding makes one change nothing, all further ones would do so."""
    last: list[Any] = [0, values]
    if key and steps:
        last = _recalled(process, key._replace(vectors=(values, *key.vectors)), last.copy)
    done, values = last if last[0] <= steps else (0, values)
    for turn in range(done + 1, steps + 1):
        watch().poll()
        before, values = values, step(values)
        if turn % _LOOK_INTERVAL == 0 and is_same(process, before, values):
            break
    last[:] = steps, values
    return values


def uniformised[S: StateSet, V: Vector](process: Process[S, V], moving: S) -> tuple[float, Callable[[V], V]]:
    """A rate, and a step such that steps at that rate give the same process, with only these states ever left."""
    rate = _SLACK * process.span(process.rates, moving)[1] if moving else 0
    jumping = process.where(moving, process.rates / (rate or 1), 0)
    return rate, process.lazy_stepper(process.constant(1) - jumping, jumping)


class _Jumps[S: StateSet, V: Vector]:
    """The expected values after 0, 1, ... uniform jumps, in the wanted states. They are kept while they are few."""

    def __init__(self, process: Process[S, V], values: V, moving: S, wanted: S) -> None:
        self.rate, self._step = uniformised(process, moving)
        self.view = process.narrowed(wanted)
        self.positive = self.view.classes(process.graph.attractor(process.below(0, values), moving, Force.ANYONE))
        self._process, self._last = process, values
        self._room = _MAX_KEPT // (self.view.process.graph.count(self.view.process.graph.states) + 16)
        self._kept = [self.view.of_classes(values)]

    def __iter__(self) -> Iterator[V]:
        """It ends once a jump changes nothing."""
        yield from self._kept
        values = self._last
        for turn in count(len(self._kept)):
            before, values = values, self._step(values)
            if turn % _LOOK_INTERVAL == 1 and is_same(self._process, before, values):
                return
            seen = self.view.of_classes(values)
            if turn < self._room and self.view.process is not self._process:
                self._kept.append(seen)
                self._last = values
            yield seen


def in_time[S: StateSet, V: Vector](
    process: Process[S, V], values: V, moving: S, time: float, is_total: bool, wanted: S, precision: float
) -> Bounds[V]:
    """The expected value at that time, or its integral until then, where only the moving states are ever left.

    By uniformisation (Jensen, 1953), which goes on until what is left out is small beside the wanted values.
    """
    jumps = _recalled(
        process, Key("in time", (moving, wanted), (values,)), lambda: _Jumps(process, values, moving, wanted)
    )
    rate, few, positive = jumps.rate, jumps.view.process, jumps.positive
    if not rate * time:
        return Bounds(values * time, values * time) if is_total else Bounds(values, values)
    if rate * time > _MAX_JUMPS:
        message = f"this time is {rate * time:.1e} times that of the quickest state, too many jumps to follow"
        raise LimitReached("precision-limit", message, remedy="ask about the long run with S, or about a shorter time")
    first, weights, tails = _poisson(rate * time)
    if is_total:
        weights, tails = tails / rate, _tails(tails) / rate
    watched, greatest = jumps.view.classes(wanted) & positive, process.span(values, process.graph.states)[1]
    total, rest = few.constant(0), 0.0
    for turn, seen in zip(range(first + len(weights)), jumps, strict=False):
        watch().poll()
        if turn < first:
            weight = is_total / rate
            rest = (first - 1 - turn) * weight + float(weights[0] + tails[0])
        else:
            weight, rest = float(weights[turn - first]), float(tails[turn - first])
        total = total + seen * weight if weight else total
        may_be_done = rest <= precision * (time if is_total else 1)
        if may_be_done and (not watched or rest * greatest <= precision / 4 * few.span(total, watched)[0]):
            break
    else:
        total, rest = total + seen * rest, 0
    error = (first + len(weights)) * (process.rounding + 2.0**-45)
    found = Bounds(total * (1 - error), total * (1 + error) + few.where(positive, rest * greatest + TINY, 0))
    return found.mapped(jumps.view.of_members)


def _poisson(mean: float) -> tuple[int, Column, Column]:
    """The first count whose probability does not underflow, the probabilities from there on, and those of more.

    They are built outward from the mode, as by Fox and Glynn (CACM 31(4), 1988).
    """
    mode, reach = int(mean), int(40 * math.sqrt(mean)) + 200
    first = max(mode - reach, 0)
    below = np.cumprod(np.arange(mode, first, -1) / mean)[::-1]
    weights = np.concatenate((below, [1], np.cumprod(mean / np.arange(mode + 1, mode + reach))))
    weights /= weights.sum()
    return first, weights, _tails(weights)


def _tails(weights: Column) -> Column:
    return np.append(np.cumsum(weights[:0:-1])[::-1], 0)
