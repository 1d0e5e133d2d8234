"""Value iteration that proves its result. Where runs are short, it is quicker than anything that needs setting up.

Each sweep is inflated a little, so that the values come to rest just above the solution, where one plain step shows
that they do (as in Hartmanns and Kaminski, CAV 2020). Without all that inflation they lie below it.
"""

import math

import numpy as np

from verij.markov.bounds import TINY, Bounds
from verij.program.operators import Column
from verij.sparse.krylov import largest
from verij.sparse.transitions import FLOOR, Transitions

_MAX_SWEEPS = 360
_LOOK_INTERVAL = 12
_SETTLING = 1e-3  # a change below which the rate of settling tells how long it will take


def swept(system: Transitions, gain: Column, is_max: bool, precision: float) -> Bounds[Column] | None:
    """The best total for each state. None if that takes long, if it may be 0, or if runs can stay for ever for free."""
    inflation, rounding = precision / (2 * _MAX_SWEEPS), 2 * system.rounding
    if inflation < 4 * rounding:
        return None
    values, last = np.zeros(system.states), math.inf
    for sweeps in range(_MAX_SWEEPS):
        onward = system.step(values, is_max, gain)
        onward += FLOOR
        if sweeps and not sweeps % _LOOK_INTERVAL:
            change = largest(onward / values * (1 + inflation) - 1)
            if (onward * (1 + rounding) < values).all():
                low = values / (1 + inflation + rounding) ** sweeps - 2 * sweeps * FLOOR
                return Bounds(low, values) if (low > TINY).all() else None
            looks_left = (_MAX_SWEEPS - sweeps) / _LOOK_INTERVAL
            is_slow = last < _SETTLING and change * min(change / last, 1) ** (2 * looks_left) > inflation
            if is_slow or last < 1.5 * inflation:
                return None
            last = change
        values = np.multiply(onward, 1 + inflation, out=onward)
    return None
