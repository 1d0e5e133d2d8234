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
from verij.sparse.transitions import FLOOR, UNDERFLOW, Transitions

_SWEEPS = 40  # of value iteration between two policies, which carry good news further
_MAX_POLICIES = 5000


def optimal(system: Transitions, gain: Column, loss: Column | None, is_max: bool, precision: float) -> Bounds[Column]:
    """Rows earn `gain - loss`. A policy that may never leave must be infinitely bad, and some policy must leave."""
    system, totals = without_loops(system.unlayered())
    problem = _Problem(system, gain, loss, is_max).per(totals)
    solved = problem.solved(precision)
    if solved is None or not is_within(solved, precision):
        solved = _by_elimination(problem, precision) or solved
    found = solved or Bounds(np.full(system.vertices, -np.inf), np.full(system.vertices, np.inf))
    if loss is not None:
        return found
    high = np.where(problem.earning_nothing(), 0, found.high) if (found.low <= TINY).any() else found.high
    return Bounds(np.maximum(found.low, 0), high)


def _by_elimination(problem: _Problem, precision: float) -> Bounds[Column] | None:
    """Where runs take very long, the time often passes in vertices without a choice."""
    reduction = Reduction(problem.system, UTMOST._replace(dense=1))
    if reduction.rest is problem.system or problem.loss is not None:
        return None
    if Structure(reduction.rest).end_components(np.ones(reduction.rest.rows, np.bool_))[1].any():
        return None
    gain, saved = reduction.reduced(problem.gain)
    found = _Problem(reduction.rest, gain, None, problem.is_max).solved(precision / 2)
    # What underflow has lost counts once for each step, so the most steps that a policy takes must be known.
    steps, before = reduction.reduced(np.full(len(problem.gain), UNDERFLOW / FLOOR))
    longest = _Problem(reduction.rest, steps, None, True).solved(0.1) if np.isfinite(steps + gain).all() else None
    if found is None or longest is None:
        return None
    lost = reduction.expanded(longest.high, before) * FLOOR * (1 + largest(found.high))
    error = float(np.expm1(2 * reduction.error))
    return Bounds(
        reduction.expanded(found.low, saved) * (1 - error) - lost,
        reduction.expanded(found.high, saved) * (1 + error) + lost,
    )


class _Problem:
    def __init__(self, system: Transitions, gain: Column, loss: Column | None, is_max: bool) -> None:
        self.system, self.gain, self.loss, self.is_max = system, gain, loss, is_max
        self.earned, self.magnitude = (gain, gain) if loss is None else (gain - loss, gain + loss)
        self._sign = 1 if is_max else -1

    def per(self, totals: Column) -> _Problem:
        """With each row's earnings divided; one whose total is 0 would never leave its vertex, and goes."""
        system, rows = self.system.restricted(np.ones(self.system.vertices, np.bool_), totals > 0)
        loss = None if self.loss is None else self.loss[rows] / totals[rows]
        return _Problem(system, self.gain[rows] / totals[rows], loss, self.is_max)

    def earning_nothing(self) -> Column:
        """The vertices whose value is 0, if no row has a loss."""
        system, structure = self.system, Structure(self.system)
        earning = np.bincount(system.owners[self.gain > 0], minlength=system.vertices) > 0
        if self.is_max:
            return ~structure.attracted(earning, np.ones(system.vertices, np.bool_))[0]
        is_free = self.gain == 0  # no end component has only such rows, so a policy that keeps to them leaves
        must_pay = np.bincount(system.owners[is_free], minlength=system.vertices) == 0
        return ~structure.attracted(must_pay, ~must_pay, is_free, needs_all=True)[0]

    def proves(self, found: Bounds[Column]) -> bool:
        system = self.system

        def after(values: Column, side: int) -> Column:
            rounding = system.rounding * (self.magnitude + system.matrix @ np.abs(values)) + UNDERFLOW
            return system.best(self.earned + system.matrix @ values + side * rounding, self.is_max)

        return bool((after(found.high, 1) <= found.high).all() and (after(found.low, -1) >= found.low).all())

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
            fitting = max(precision / 4 / max(largest(steps / size), 1), least)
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
            size = size + FLOOR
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
        gains = self._sign * (best - of_rows[policy]) > threshold + system.rounding * np.abs(best)
        if not gains.any():
            return policy
        rows = np.flatnonzero(gains[system.owners] & (of_rows == best[system.owners]))
        policy = policy.copy()
        policy[system.owners[rows]] = rows
        return policy
