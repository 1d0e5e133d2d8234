"""The best expected total until a decision process is left.

Policy iteration (Howard, 1960) proposes bounds, and one step of the process proves them: values that a step does not
raise lie above the solution, and those that it does not lower lie below (Hartmanns and Kaminski, CAV 2020).
"""

import numpy as np

from verij.markov.bounds import TINY, Bounds
from verij.program.operators import Column
from verij.sparse.chains import Chain, is_within
from verij.sparse.elimination import UTMOST, Reduction, without_loops
from verij.sparse.krylov import largest
from verij.sparse.structure import Structure
from verij.sparse.transitions import Transitions

_SWEEPS = 40  # of value iteration between two policies, which carry good news further
_MAX_POLICIES = 5000
_UNDERFLOW = 1e-300


def optimal(system: Transitions, gain: Column, loss: Column | None, is_max: bool, precision: float) -> Bounds[Column]:
    """Rows earn `gain - loss`. A policy that may never leave must be infinitely bad, and some policy must leave."""
    system, totals = without_loops(system.unlayered())
    problem = _Problem(system, gain, loss, is_max).per(totals)
    solved = problem.solved(precision)
    if solved is None or not is_within(solved, precision):
        solved = _by_elimination(problem, precision) or solved
    return (
        _widened(solved)
        if solved
        else Bounds(np.full(system.vertices, 0 if loss is None else -np.inf), np.full(system.vertices, np.inf))
    )


def _widened(found: Bounds[Column]) -> Bounds[Column]:
    """For what may have been lost to underflow."""
    is_zero = found.high == 0
    is_near = ((found.high > 0) & (found.high < 1e-150)).any()
    return found._replace(high=np.where(is_zero, TINY, found.high + TINY)) if is_near else found


def _by_elimination(problem: "_Problem", precision: float) -> Bounds[Column] | None:
    """Where runs take very long, the time often passes in vertices without a choice."""
    reduction = Reduction(problem.system, UTMOST._replace(dense=1))
    if reduction.rest is problem.system or problem.loss is not None:
        return None
    gain, saved = reduction.reduced(problem.gain)
    found = _Problem(reduction.rest, gain, None, problem.is_max).per(np.isfinite(gain) * 1.0).solved(precision / 2)
    if found is None:
        return None
    error = float(np.expm1(2 * reduction.error))
    return Bounds(
        reduction.expanded(found.low, saved) * (1 - error), reduction.expanded(found.high, saved) * (1 + error)
    )


class _Problem:
    def __init__(self, system: Transitions, gain: Column, loss: Column | None, is_max: bool) -> None:
        self.system, self.gain, self.loss, self.is_max = system, gain, loss, is_max
        self.earned, self.magnitude = (gain, gain) if loss is None else (gain - loss, gain + loss)
        self._sign = 1 if is_max else -1

    def per(self, totals: Column) -> "_Problem":
        """With each row's earnings divided; one whose total is 0 would never leave its vertex, and goes."""
        system, rows = self.system.restricted(np.ones(self.system.vertices, np.bool_), totals > 0)
        loss = None if self.loss is None else self.loss[rows] / totals[rows]
        return _Problem(system, self.gain[rows] / totals[rows], loss, self.is_max)

    def proves(self, found: Bounds[Column]) -> bool:
        system = self.system

        def after(values: Column, side: int) -> Column:
            rounding = side * system.rounding * (self.magnitude + system.matrix @ np.abs(values))
            return system.best(self.earned + system.matrix @ values + rounding, self.is_max)

        is_above = (after(found.high, 1) <= found.high + _UNDERFLOW).all()
        return bool(is_above and (after(found.low, -1) >= found.low - _UNDERFLOW).all())

    def solved(self, precision: float) -> Bounds[Column] | None:
        """A bonus on every row, in proportion to the value, leaves the slack that the proof needs."""
        system, least = self.system, 16 * self.system.rounding
        if system.starts is None:
            return Chain(system).signed(self.gain, self.loss, precision)
        bonus, found = max(precision * 1e-3, least), None
        policy, values = self._leaving_policy(), None
        for _ in range(5):
            if (best := self._improved(policy, values, 0, bonus / 8)) is None:
                break
            policy, values, size, steps = best
            fitting = max(precision / 4 / max(largest(steps / np.maximum(size, TINY)), 1), least)
            if fitting < bonus:
                bonus = max(fitting / 2, least)
                continue
            if hopeful := self._improved(policy, values, bonus, bonus / 8, size):
                low, high = (values - self._sign * bonus * steps, hopeful[1])[:: self._sign]
                candidate = Bounds(low, high, None if self.loss is None else size)
                found = candidate if self.proves(candidate) else found
            if (found and is_within(found, precision)) or bonus == least:
                break
            bonus = max(bonus / 100, least)
        return found

    def _leaving_policy(self) -> Column:
        system = self.system
        policy, exiting = np.empty(system.vertices, np.intp), np.flatnonzero(system.exits > 0)
        policy[system.owners[exiting]] = exiting
        can_exit = np.bincount(system.owners[exiting], minlength=system.vertices) > 0
        Structure(system).attracted(can_exit, np.ones(system.vertices, np.bool_), taken=policy)
        return policy

    def _improved(
        self, policy: Column, values: Column | None, bonus: float, tolerance: float, scale: Column | None = None
    ) -> tuple[Column, Column, Column, Column] | None:
        """The best policy, its values, their magnitudes, and the expected total of those; None if that fails."""
        system, sign = self.system, self._sign
        earned = self.earned if scale is None else self.earned + sign * bonus * scale[system.owners]
        gains, losses, steps = values if self.loss is None else None, None, None
        for _ in range(_MAX_POLICIES):
            under = system.under(policy)
            if not self.is_max and not Structure(under).attracted(under.exits > 0, policy >= 0)[0].all():
                return None
            chain = Chain(under)
            values = size = gains = chain.solution(self.gain[policy], gains, tolerance / 2)
            if self.loss is not None:
                losses = chain.solution(self.loss[policy], losses, tolerance / 2)
                values, size = gains - losses, gains + losses
            if scale is not None:
                steps = chain.total_of(scale)
                values = values + sign * bonus * steps
            better = self._switched(policy, earned, values, tolerance * size)
            if better is policy:
                return policy, values, size, chain.total_of(size) if steps is None else steps
            for _ in range(_SWEEPS):
                values = system.step(values, self.is_max, earned)
            policy = self._switched(better, earned, values, tolerance * size)
        return None

    def _switched(self, policy: Column, earned: Column, values: Column, threshold: Column) -> Column:
        system = self.system
        of_rows = earned + system.matrix @ values
        best = system.best(of_rows, self.is_max)
        gains = self._sign * (best - of_rows[policy]) > threshold + system.rounding * np.abs(best) + _UNDERFLOW / 2
        if not gains.any():
            return policy
        rows = np.flatnonzero(gains[system.owners] & (of_rows == best[system.owners]))
        policy = policy.copy()
        policy[system.owners[rows]] = rows
        return policy
