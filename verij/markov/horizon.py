"""Values after a number of steps, or after a time. Nothing here is negative unless it says so."""

import math
from collections.abc import Callable

import numpy as np

from verij.errors import LimitReached
from verij.limits import watch
from verij.markov.bounds import TINY, Bounds, V
from verij.markov.process import Process
from verij.program.operators import Column
from verij.space import Force, S

_SLACK = 1.02  # of the uniform rate over the greatest, which keeps staying put from being a cancelled difference
_MAX_JUMPS = 10**10
_LOOK_INTERVAL = 16


def is_same(process: Process[S, V], a: V, b: V) -> bool:
    return not (process.below(a, b) or process.below(b, a))


def iterated(process: Process[S, V], step: Callable[[V], V], values: V, steps: int) -> V:
    """Of either sign. Once rounding makes a step change nothing, all further ones would give the same."""
    for turn in range(1, steps + 1):
        watch().poll()
        before, values = values, step(values)
        if turn % _LOOK_INTERVAL == 0 and is_same(process, before, values):
            break
    return values


def uniformised(process: Process[S, V], moving: S) -> tuple[float, Callable[[V], V]]:
    """A rate, and a step such that steps at that rate give the same process, with only these states ever left."""
    rate = _SLACK * process.span(process.rates, moving)[1] if moving else 0
    jumping, jump = process.where(moving, process.rates / (rate or 1), 0), process.stepper(True)
    staying = process.constant(1) - jumping
    return rate, lambda values: staying * values + jumping * jump(values)


def in_time(
    process: Process[S, V], values: V, moving: S, time: float, is_total: bool, wanted: S, precision: float
) -> Bounds[V]:
    """The expected value at that time, or its integral until then, where only the moving states are ever left.

    By uniformisation (Jensen, 1953), which goes on until what is left out is small beside the wanted values.
    """
    graph, (rate, step) = process.graph, uniformised(process, moving)
    if not rate * time:
        return Bounds(values * time, values * time) if is_total else Bounds(values, values)
    if rate * time > _MAX_JUMPS:
        message = f"this time is {rate * time:.1e} times that of the quickest state, too many jumps to follow"
        raise LimitReached("precision-limit", message, remedy="ask about the long run with S, or about a shorter time")
    first, weights, tails = _poisson(rate * time)
    if is_total:
        weights, tails = tails / rate, _tails(tails) / rate
    positive = graph.attractor(process.below(0, values), moving, Force.ANYONE)
    watched, greatest = wanted & positive, process.span(values, graph.states)[1]
    total, rest = process.constant(0), 0.0
    for turn in range(first + len(weights)):
        watch().poll()
        if turn < first:
            weight = is_total / rate
            rest = (first - 1 - turn) * weight + float(weights[0] + tails[0])
        else:
            weight, rest = float(weights[turn - first]), float(tails[turn - first])
        total = total + values * weight if weight else total
        may_be_done = rest <= precision * (time if is_total else 1)
        if may_be_done and (not watched or rest * greatest <= precision / 4 * process.span(total, watched)[0]):
            break
        before, values = values, step(values)
        if turn % _LOOK_INTERVAL == 0 and is_same(process, before, values):
            total, rest = total + values * rest, 0
            break
    error = (first + len(weights)) * (process.rounding + 2.0**-45)
    return Bounds(total * (1 - error), total * (1 + error) + process.where(positive, rest * greatest + TINY, 0))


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
