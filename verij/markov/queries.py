"""The values of P, R and S, with the meanings that they have in PRISM (Kwiatkowska, Norman and Parker, SFM 2007)."""

import math
from collections.abc import Callable

from verij.markov.bounds import TINY, Bounds, Vector, difference
from verij.markov.horizon import in_time, iterated
from verij.markov.process import Equations, Key, Part, Process, Reward
from verij.markov.qualitative import Reaching, certain, possible, possible_and_certain
from verij.space import StateSet


def probability[S: StateSet, V: Vector](
    process: Process[S, V], runs: Reaching[S], is_max: bool, wanted: S, precision: float
) -> Bounds[V]:
    """The other runs are never found by subtracting from 1, which would lose small probabilities."""
    left, right, low, high, is_negated, is_next = runs
    is_timed, everywhere = process.is_continuous and not is_next, process.graph.states
    lost = float(is_negated)
    if high is None:
        found = _unbounded(process, runs._replace(low=0), is_max, precision)
    elif is_timed:
        values = process.where(right, 1 - lost, lost)
        found = in_time(process, values, left - right, high - low, False, everywhere if low else wanted, precision / 2)
    else:
        values = process.where(right, 1 - lost, lost)
        found = _after_steps(process, Bounds(values, values), left - right, values, int(high - low), is_max)
    if low and is_timed:
        ends = (
            in_time(process, process.where(left, each, lost), left, low, False, wanted, precision / 2)
            for each in found[:2]
            if each is not None
        )
        found = Bounds(next(ends).low, next(ends).high)
    elif low:
        found = _after_steps(process, found, left, lost, int(low), is_max)
    if (
        not is_timed
        and (low or high)
        and process.may_underflow(int(high or low))
        and wanted & process.below(found.high, TINY)
    ):
        found = found._replace(high=found.high + process.where(possible(process, runs, is_max), TINY, 0))
    return Bounds(found.low, process.least(found.high, process.constant(1)))


def _unbounded[S: StateSet, V: Vector](
    process: Process[S, V], runs: Reaching[S], is_max: bool, precision: float
) -> Bounds[V]:
    able, sure = possible_and_certain(process, runs, is_max)
    unknown, known = able - sure, process.where(sure, 1, 0)
    if not unknown:
        return Bounds(known, known)
    can_linger = process.has_choices and is_max != runs.is_negated
    low, high, _ = process.solve(Equations(unknown, is_max, known, can_linger=can_linger), precision)
    return Bounds(process.where(unknown, low, known), process.where(unknown, high + TINY, known))


def _after_steps[S: StateSet, V: Vector](
    process: Process[S, V], last: Bounds[V], moving: S, others: V | float, steps: int, is_max: bool
) -> Bounds[V]:
    step = process.stepper(is_max)

    def after(values: V) -> V:
        key = Key(("until", is_max), (moving,), (process.where(moving, 0, others),))
        return iterated(process, lambda later: process.where(moving, step(later), others), values, steps, key)

    low, error = (
        after(last.low),
        process.error_after(steps, last.low) if last.high is last.low else steps * process.rounding,
    )
    high = low if last.high is last.low else after(last.high)
    return Bounds(low * (1 - error), high * (1 + error)) if error else Bounds(low, high)


def has_loss[S: StateSet, V: Vector](process: Process[S, V], reward: Reward[V]) -> bool:
    return process.has_loss(reward.name or "") if reward.amounts is None else bool(process.below(reward.amounts, 0))


def of_step[S: StateSet, V: Vector](process: Process[S, V], reward: Reward[V], is_max: bool, part: Part) -> V:
    """What one step from each state earns."""
    zero, (gain, loss) = process.constant(0), part.value
    if reward.amounts is None:
        return process.stepper(is_max, reward.name, part)(zero)
    return process.greatest(reward.amounts, zero) * gain - process.least(reward.amounts, zero) * loss


def reward_until[S: StateSet, V: Vector](
    process: Process[S, V], reward: Reward[V], target: S, is_max: bool, precision: float
) -> Bounds[V]:
    """Infinite unless the target is reached with probability 1."""
    everywhere = process.graph.states
    finite = certain(process, Reaching(everywhere, target), not is_max)
    unknown, known = finite - target, process.where(finite, 0, math.inf)
    if not unknown:
        return Bounds(known, known)
    if process.is_continuous and reward.amounts is not None:
        reward = Reward(amounts=reward.amounts / process.where(unknown, process.rates, 1))
    can_linger = process.has_choices and not is_max
    found = process.solve(Equations(unknown, is_max, None, reward, can_linger, everywhere - finite), precision)
    size = None if found.size is None else process.where(unknown, found.size, 0)
    return Bounds(process.where(unknown, found.low, known), process.where(unknown, found.high, known), size)


def reward_in_time[S: StateSet, V: Vector](
    process: Process[S, V], reward: Reward[V], time: float, is_total: bool, is_max: bool, wanted: S, precision: float
) -> Bounds[V]:
    """That of the state at a time, or the total until then."""
    zero, name, amounts = process.constant(0), reward.name, reward.amounts
    is_signed = has_loss(process, reward)
    if process.is_continuous:

        def bounds(part: Part) -> Bounds[V]:
            rates = of_step(process, reward, is_max, part) * (process.rates if amounts is None else 1)
            return in_time(process, rates, process.graph.states, time, is_total, wanted, precision)

        return difference(bounds(Part.GAIN), bounds(Part.LOSS)) if is_signed else bounds(Part.GAIN)
    steps = int(time)
    value: Callable[[Part], V]
    error = process.error_after(steps, amounts if name is None else name)
    if error and (forecast := process.forecast(wanted, steps)) and forecast.error < precision / 2:
        mass, error = forecast.visits if is_total else forecast.final, forecast.error

        def value(part: Part) -> V:
            return process.constant(process.total(mass * of_step(process, reward, is_max, part), process.graph.states))
    else:

        def value(part: Part) -> V:
            step = process.stepper(is_max or part is Part.SIZE, name, part)
            key = Key[S, V]((is_max, name, part, is_total))
            if amounts is None:
                return iterated(process, step, zero, steps, key)
            own = of_step(process, reward, is_max, part)
            if is_total:
                return iterated(process, lambda later: own + step(later), zero, steps, key._replace(vectors=(own,)))
            return iterated(process, step, own, steps, key)

    net = value(Part.NET)
    size = value(Part.SIZE) if is_signed else net
    lost = TINY if error and process.may_underflow(steps) else 0
    return Bounds(net - size * error, net + size * error + lost, size if is_signed else None)
