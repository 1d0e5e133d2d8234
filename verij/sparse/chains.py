"""The expected total of b until a chain is left: x = b + A x, for b >= 0, with bounds in every state."""

from functools import cached_property

import numpy as np

from verij.markov.bounds import TINY, Bounds, difference
from verij.program.operators import Column
from verij.sparse.elimination import MODEST, UTMOST, Effort, Reduction, narrow_band, without_loops
from verij.sparse.factoring import Factoring
from verij.sparse.krylov import fixed_point, largest
from verij.sparse.structure import Structure
from verij.sparse.transitions import FLOOR, UNDERFLOW, Transitions

_FEW_ENTRIES = 20_000  # of factors, which are then multiplied out
_LEAST_ZOOM = 1e-3
_MAX_DEGREE = 256


class Chain:
    """From every state it must be left with probability 1."""

    def __init__(self, system: Transitions, effort: Effort = MODEST) -> None:
        self._given, self._effort = system, effort
        system = system.flattened() if system.matrix.nnz < _FEW_ENTRIES or effort is UTMOST else system
        is_flat = system.vertices == system.states
        self._totals: Column
        self._system, self._totals = without_loops(system) if is_flat else (system, np.ones(system.states))
        self._reduction = Reduction(self._system, effort) if is_flat else None
        self._factoring = Factoring(self._reduction.rest if self._reduction else self._system)
        self._degree = 1

    @property
    def is_direct(self) -> bool:
        return bool(self._reduction and self._reduction.direct)

    def bounds(self, b: Column, precision: float) -> Bounds[Column]:
        """As near the precision as it gets."""
        earned = b / self._totals
        x = self._solution(earned, None, precision * 1e-3)
        found = self._by_elimination(x) if self.is_direct else Bounds(np.zeros(len(b)), np.full(len(b), np.inf))
        tolerance = precision * 1e-3
        for _ in range(3):
            if is_within(found, precision):
                break
            found, steps = self._verified(earned, x, found)
            if self.is_direct or is_within(found, precision) or not steps * self._system.rounding < precision:
                break
            tolerance = min(tolerance, precision / steps) / 10
            x = self._solution(earned, x, tolerance)
        if not is_within(found, precision) and not self.is_direct and self._effort is MODEST:
            found = _common(found, self._thorough.bounds(b, precision))
        if not (x > 0).all():
            return found._replace(high=np.where(self._support(b), found.high, 0))
        return found

    def signed(self, gain: Column, loss: Column | None, precision: float) -> Bounds[Column]:
        gains = self.bounds(gain, precision)
        return gains if loss is None else difference(gains, self.bounds(loss, precision))

    def total_of(self, values: Column) -> Column:
        """Of values above 0, roughly: the residual is within a tenth of them."""
        found = self._total_of(values / self._totals)
        return found if self._may_iterate or not self._has_band else self._thorough.total_of(values)

    def _total_of(self, b: Column) -> Column:
        return self._solution(b, None, 0) if self.is_direct else self._improved(b, b, b, 0.1)

    def solution(self, b: Column, start: Column | None, tolerance: float) -> Column:
        """Without bounds. The tolerance is for the residual, relative to the solution in each state."""
        found = self._solution(b / self._totals, start, tolerance)
        return found if self._may_iterate or not self._has_band else self._thorough.solution(b, None, tolerance)

    @property
    def _may_iterate(self) -> bool:
        """It is given up early where elimination is the quicker way to be sure."""
        return self._degree == 1 or self._degree <= (4 if self._has_band else _MAX_DEGREE)

    @cached_property
    def _has_band(self) -> bool:
        return self._effort is MODEST and bool(self._reduction and narrow_band(self._system, UTMOST.band / 5))

    @cached_property
    def _thorough(self) -> Chain:
        return Chain(self._given, UTMOST)

    def _support(self, b: Column) -> Column:
        system = self._given
        earning = np.concatenate((b > 0, np.zeros(system.vertices - system.states, np.bool_)))
        return self._structure.attracted(earning, np.ones(system.vertices, np.bool_))[0][: system.states]

    @cached_property
    def _structure(self) -> Structure:
        return Structure(self._given)

    def _by_elimination(self, x: Column) -> Bounds[Column]:
        assert self._reduction is not None
        lost = self._solution(np.full(len(x), UNDERFLOW), None, 0) * (1 + largest(x))
        error = x * np.expm1(2 * self._reduction.error) + lost
        return Bounds(
            np.nan_to_num(np.maximum(x - error, 0), posinf=0), np.nan_to_num(x + error, nan=np.inf, posinf=np.inf)
        )

    def _verified(self, b: Column, x: Column, known: Bounds[Column]) -> tuple[Bounds[Column], float]:
        """If w - A w is at least the residual of x, then x is within w of the solution. Also gives the most w / x."""
        system = self._system
        onward = b + system.step(x)
        residual = np.abs(onward - x) + system.rounding * (onward + x) + UNDERFLOW
        is_earning = (b >= 1e-3 * x + FLOOR).all()
        w = x if is_earning else self._total_of(x + FLOOR)
        after = system.step(w)
        gap = w - after - system.rounding * (w + after)
        steps = 1e3 if is_earning else largest(w / (x + FLOOR))
        if not (gap > 0).all():
            return known, steps
        error = w * largest(residual / gap) * 1.01
        return _common(known, Bounds(x - error, x + error)), steps

    def _solution(self, b: Column, start: Column | None, tolerance: float) -> Column:
        """Each round of iteration looks at the values that were too small for the last."""
        if self._reduction and self._reduction.direct:
            return self._reduction.solve(b, self._reduction.direct)
        x = np.zeros(len(b)) if start is None else start if b.all() else start * self._support(b)
        floor, zoom = max(largest(b), largest(x) * _LEAST_ZOOM), min(1e3 * tolerance + 1e-8, _LEAST_ZOOM)
        while floor > UNDERFLOW and self._misfit(b, x, tolerance * x) > 1 and self._may_iterate:
            x = self._improved(b, x, np.maximum(x, floor), tolerance / 2)
            floor *= zoom
        return x

    def _misfit(self, b: Column, x: Column, allowed: Column) -> float:
        """The largest ratio of a residual to what is allowed, or due to rounding."""
        return largest((b + self._system.step(x) - x) / (allowed + 2 * self._system.rounding * x + UNDERFLOW))

    def _improved(self, b: Column, x: Column, scale: Column, tolerance: float) -> Column:
        misfit = self._misfit(b, x, tolerance * scale)
        while misfit > 1 and self._may_iterate:
            aim = tolerance * max(0.5, misfit * 1e-12)
            better = np.maximum(x + self._correction(b + self._system.step(x) - x, scale, aim), 0)
            left = self._misfit(b, better, tolerance * scale)
            self._degree *= 1 if left < max(misfit / 4, 1) else 4
            x, misfit = (better, left) if left < misfit else (x, misfit)
        return x

    def _correction(self, residual: Column, scale: Column, tolerance: float) -> Column:
        reduction = self._reduction
        rest, scale = (reduction.rest, scale[reduction.kept]) if reduction else (self._system, scale)

        def scaled_step(x: Column) -> Column:
            return rest.step(x * scale) / scale

        def solve(b: Column) -> Column:
            factoring, step = self._factoring, rest.step if np.ptp(scale) == 0 else scaled_step
            while True:
                if factoring.is_due() and (exact := factoring.solution(b)) is not None:
                    return exact
                found = scale * fixed_point(step, b / scale, tolerance, self._degree, factoring.is_due)
                if not factoring.is_due():
                    return found

        return reduction.solve(residual, solve) if reduction else solve(residual)


def is_within(bounds: Bounds[Column], precision: float) -> bool:
    size = bounds.low if bounds.size is None else bounds.size
    return bool((bounds.high - bounds.low <= precision * size + 4 * TINY).all())


def _common(a: Bounds[Column], b: Bounds[Column]) -> Bounds[Column]:
    return Bounds(np.fmax(a.low, b.low), np.fmin(a.high, b.high))
