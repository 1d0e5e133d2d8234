"""The long-run reward a unit of time, in sets of states that are never left.

For any h, it lies between the least and the greatest of (reward + P h - h) / time (Odoni, Operations Research 17(5),
1969). So h may come from any method.
"""

import numpy as np

from verij.markov.bounds import Bounds
from verij.program.operators import Column
from verij.sparse.chains import Chain, is_within
from verij.sparse.elimination import MODEST, removable
from verij.sparse.factoring import Factoring
from verij.sparse.krylov import fixed_point, largest
from verij.sparse.transitions import Transitions

_MAX_DEGREE = 64
_MIXING_STEPS = 50
_SWEEPS = 16  # between two looks at the bounds


def chain_averages(
    chain: Transitions, classes: Column, reward: Column, time: Column, precision: float
) -> Bounds[Column]:
    """For each class, which must be a bottom component. `reward` and `time` are those of a visit, and not negative."""
    is_large, is_flat = chain.matrix.nnz > MODEST.entries, chain.vertices == chain.states
    iterates = is_large and not (is_flat and removable(chain, chain.matrix.nnz, MODEST.share).any())
    if iterates and is_within(found := _by_bias(chain, classes, reward, time, precision), precision):
        return found
    return _by_renewal(chain.flattened(), classes, reward, time, precision)


def _by_renewal(chain: Transitions, classes: Column, reward: Column, time: Column, precision: float) -> Bounds[Column]:
    """Reward over time, from a state until it comes again. One that comes often makes that well conditioned."""
    mass = np.ones(chain.states)
    for _ in range(_MIXING_STEPS):
        mass += chain.push(mass)
    anchors, order = np.empty(int(classes.max()) + 1, np.intp), np.argsort(mass)
    anchors[classes[order]] = order
    others = np.ones(chain.states, np.bool_)
    others[anchors] = False
    between, leaving = Chain(chain.restricted(others)[0]) if others.any() else None, chain.matrix[anchors][:, others]

    def per_round(of_visit: Column) -> list[Column]:
        ends = between.bounds(of_visit[others], precision / 3)[:2] if between else [of_visit[others]] * 2
        return [
            (of_visit[anchors] + leaving @ each) * (1 + side * chain.rounding)
            for each, side in zip(ends, (-2, 2), strict=True)
        ]

    (least, most), (shortest, longest) = per_round(reward), per_round(time)
    return Bounds(least / longest, most / shortest)


def _by_bias(chain: Transitions, classes: Column, reward: Column, time: Column, precision: float) -> Bounds[Column]:
    """Solves h = reward - g time + P h, with a multiple of the mean of h standing for g."""
    spans, is_single = np.bincount(classes, time), not classes.any()

    def step(bias: Column) -> Column:
        after = chain.step(bias)
        after -= time * (bias.sum() / spans[0] if is_single else (np.bincount(classes, bias) / spans)[classes])
        return after

    bias, degree, aim = np.zeros(chain.states), 1, precision * 1e-2 * largest(reward)
    found = _odoni(classes, reward, bias, time, chain.rounding * reward)
    is_enough = Factoring(chain).is_due  # then renewal is quicker, since its equations can be factored
    while not is_within(found, precision) and degree <= _MAX_DEGREE and not is_enough():
        residual = reward + step(bias) - bias
        bias = bias + fixed_point(step, residual, min(aim, largest(residual) / 100), degree, is_enough)
        noise = chain.rounding * (reward + 2 * largest(bias))
        before, found = found, _odoni(classes, reward + chain.step(bias), bias, time, noise)
        if largest(noise / time) > precision * found.high[found.high > 0].min(initial=np.inf):
            break
        degree *= 1 if largest(found.high - found.low) < largest(before.high - before.low) / 4 else 4
        aim = precision * time.min() * found.low.min() / 4 or aim / 1000
    return found


def _odoni(classes: Column, after: Column, bias: Column, time: Column | float, noise: Column) -> Bounds[Column]:
    low, high = (np.full(int(classes.max()) + 1, side * np.inf) for side in (1, -1))
    np.minimum.at(low, classes, (after - bias - noise) / time)
    np.maximum.at(high, classes, (after - bias + noise) / time)
    return Bounds(low, high)


def decision_averages(
    system: Transitions, classes: Column, earned: Column, is_max: bool, precision: float
) -> Bounds[Column]:
    """For each class of states, which must be an end component; by relative value iteration (Puterman, 1994, 8.5)."""
    bias, magnitude = np.zeros(system.states), system.step(np.zeros(system.states), True, np.abs(earned))
    anchors = np.empty(int(classes.max()) + 1, np.intp)
    anchors[classes] = np.arange(len(classes))
    while True:
        noise = system.rounding * (magnitude + system.step(np.abs(bias)) + np.abs(bias))
        low, high, _ = _odoni(classes, system.step(bias, is_max, earned), bias, 1, noise)
        if (high - low <= np.maximum(precision * np.minimum(np.abs(low), np.abs(high)), 8 * largest(noise))).all():
            return Bounds(low, high)
        for _ in range(_SWEEPS):
            bias = 0.25 * bias + 0.75 * system.step(bias, is_max, earned)  # lazy, so that a periodic process settles
        bias -= bias[anchors][classes]
