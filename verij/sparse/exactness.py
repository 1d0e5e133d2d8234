"""Where all numbers have few binary digits, as with fair coins and whole rewards, doubles add and multiply exactly."""

import math

import numpy as np

from verij.markov.bounds import Bounds
from verij.program.operators import Column
from verij.sparse.krylov import largest
from verij.sparse.transitions import Transitions

_PLACES = (0, 1, 2, 4, 8, 16, 24)
_DIGITS = 51


def binary_places(numbers: Column) -> float:
    """At least as many as the numbers have after the point; infinite if that is many."""
    for places in _PLACES:
        if all(((some * 2.0**places) % 1 == 0).all() for some in (numbers[:100], numbers)):
            return places
    return math.inf


def is_exact(system: Transitions, steps: int, numbers: Column) -> bool:
    """Whether so many steps make no rounding error, if they start from such numbers and earn such."""
    layers = steps * len(system.layers)
    whole = math.log2(1 + largest(numbers) * (layers + 1))
    return whole + binary_places(numbers) + layers * binary_places(system.matrix.data) < _DIGITS


def snapped(system: Transitions, earned: Column, is_max: bool, found: Bounds[Column]) -> Bounds[Column]:
    """The solution itself, if round numbers within the bounds are exactly the one fixed point of the step."""
    if binary_places(system.matrix.data) < math.inf and np.isfinite(found.high - found.low).all():
        for places in _PLACES:
            guess = np.round((found.low + found.high) * 2.0 ** (places - 1)) / 2.0**places
            is_inside = (found.low <= guess).all() and (guess <= found.high).all()
            if (
                is_inside
                and is_exact(system, 1, np.append(guess, earned))
                and (system.step(guess, is_max, earned) == guess).all()
            ):
                return Bounds(guess, guess)
    return found
