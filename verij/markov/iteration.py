"""Sound values by nothing but repeated steps, for a process that is too large for a sparse matrix."""

import math
from collections.abc import Callable

from verij.errors import LimitReached
from verij.limits import watch
from verij.markov.bounds import TINY, Bounds, Vector, difference
from verij.markov.horizon import is_same, iterated, uniformised
from verij.markov.process import Equations, Part, Process, Reward
from verij.markov.queries import has_loss, of_step
from verij.space import Force, StateSet

_FIRST_TURNS = 16


def _too_large(what: str) -> LimitReached:
    message = f"{what} needs the model as a sparse matrix, which does not fit in {watch().memory / 2**20:,.0f} MB"
    return LimitReached("memory-limit", message, remedy="raise --memory, or make the model smaller with -D")


def solution[S: StateSet, V: Vector](process: Process[S, V], equations: Equations[S, V], precision: float) -> Bounds[V]:
    reward = equations.reward
    if not (reward and has_loss(process, reward)):
        return _optimistically(process, equations, Part.GAIN, precision)
    if process.has_choices:
        raise _too_large("a reward of both signs under free choices")
    return difference(*(_optimistically(process, equations, part, precision) for part in (Part.GAIN, Part.LOSS)))


def _optimistically[S: StateSet, V: Vector](
    process: Process[S, V], equations: Equations[S, V], part: Part, precision: float
) -> Bounds[V]:
    """Iterates from below, guesses an upper bound, and checks it (Hartmanns and Kaminski, CAV 2020)."""
    unknown, is_max, known, reward, can_linger, forbidden = equations
    zero, reward = process.constant(0), reward or Reward(amounts=process.constant(0))
    if can_linger:
        free = unknown - process.below(0, of_step(process, reward, False, part))
        if free - process.unavoidable(process.graph.states - free, free):
            raise _too_large("a scheduler that can wait for ever at no cost")
    known = zero if known is None else known
    known = process.where(forbidden, math.inf, known) if forbidden and not is_max else known
    own = zero if reward.amounts is None else of_step(process, reward, is_max, part)
    step = process.stepper(is_max, reward.name, part)

    def after(values: V, side: int) -> V:
        return process.where(unknown, (own + step(values)) * (1 + side * process.rounding), known)

    low, turns = known, _FIRST_TURNS
    while True:
        before, low = low, iterated(process, lambda values: after(values, -1), low, turns)
        if not unknown & process.below(low * (1 + precision), after(low, -1)):
            high = process.where(unknown, low * (1 + precision / 2), known)
            for _ in range(turns):
                guess, high = high, after(high, 1)
                if not process.below(guess, high) and not _nears_underflow(process, guess):
                    return Bounds(low, guess)
        if is_same(process, before, low):
            return Bounds(low, process.constant(math.inf))
        turns += turns // 2


def _nears_underflow[S: StateSet, V: Vector](process: Process[S, V], values: V) -> bool:
    return bool(process.below(0, values) & process.below(values, math.sqrt(TINY)))


def average[S: StateSet, V: Vector](
    process: Process[S, V], best_successor: Callable[[V, bool], V], reward: Reward[V], precision: float
) -> Bounds[V]:
    """Steps keep the long-run average, and it lies between the least and the greatest value that can be reached."""
    if process.has_choices:
        raise _too_large("the long run under free choices")
    graph, jump = process.graph, process.stepper(True)
    step = (
        uniformised(process, graph.states)[1] if process.is_continuous else lambda each: each * 0.25 + jump(each) * 0.75
    )

    def extreme(values: V, is_max: bool) -> V:
        best = process.greatest if is_max else process.least
        return iterated(process, lambda each: best(each, best_successor(each, is_max)), values, 2**62)

    def of_part(part: Part) -> Bounds[V]:
        values = of_step(process, reward, True, part)
        values = values * process.rates if process.is_continuous and reward.amounts is None else values
        unable = graph.states - graph.attractor(process.below(0, values), graph.states, Force.ANYONE)
        values = process.where(
            graph.attractor(unable, graph.states, Force.ANYONE), 0, values
        )  # earned only for a while
        turns = _FIRST_TURNS
        while True:
            values, error = iterated(process, step, values, turns), 4 * turns * process.rounding
            low, high = (iterated(process, step, extreme(values, is_max), turns) for is_max in (False, True))
            if error > precision or not process.below(low * (1 + precision / 2), high):
                return Bounds(low * (1 - error), high * (1 + error))
            turns *= 2

    return difference(of_part(Part.GAIN), of_part(Part.LOSS)) if has_loss(process, reward) else of_part(Part.GAIN)
