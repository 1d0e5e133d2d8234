"""CTL by fixed points (Clarke, Emerson and Sistla, TOPLAS 1986), with fairness as by Emerson and Lei (LICS 1986)."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Generic

from verij.checker.tree import Routine
from verij.limits import watch
from verij.logic.formulas import TRUE, And, Atom, Builtin, Exists, Formula, Next, Not, Until, is_state_formula, negated
from verij.space import Force, S, Space


class Phases(Generic[S]):
    """For each step of a bounded until, the states from which a fair run can go on to satisfy it (or to violate it).

    Both lists go back in time from the end of their phase, and stop where they no longer change.
    """

    def __init__(self, until: Until, before: list[S], during: list[S]) -> None:
        self._until, self._before, self._during = until, before, during

    def at(self, step: int) -> S:
        low, high = self._until.low, self._until.high
        sets, remaining = (
            (self._before, low - step) if step < low else (self._during, 0 if high is None else high - step)
        )
        return sets[min(remaining, len(sets) - 1)]


class Labeller(Generic[S]):
    """Finds the states in which formulas hold."""

    def __init__(
        self, space: Space[S], satisfying: Callable[[Routine, S], S], fairness: Sequence[Formula] = ()
    ) -> None:
        self.space, self._satisfying = space, satisfying
        self._known: dict[Formula, S] = {}
        self.constraints: list[S] = []
        self.constraints = [self.states(each) for each in fairness]

    @cached_property
    def fair(self) -> S:
        """The states from which a fair run starts."""
        return self.staying(self.space.states) if self.constraints else self.space.states

    def holds(self, formula: Formula) -> bool:
        """In every initial state."""
        return not self.failing_initial(formula)

    def failing_initial(self, formula: Formula) -> S:
        space = self.space
        exists = formula.operand if isinstance(formula, Not) else formula
        if goal := reachability_goal(exists):
            # Every state is reachable from some initial one, which often settles this without a fixed point.
            if not self.states(goal) & self.fair:
                return space.initial - space.initial if isinstance(formula, Not) else space.initial
            if space.count(space.initial) == 1:
                return space.initial if isinstance(formula, Not) else space.initial - space.initial
        return space.initial - self.states(formula, space.initial)

    def states(self, formula: Formula, within: S | None = None) -> S:
        """Atoms outside temporal operators are evaluated only `within` these states, since elsewhere they may throw."""
        space = self.space
        if formula in self._known:
            return self._known[formula] if within is None else self._known[formula] & within
        everywhere = space.states if within is None else within
        match formula:
            case Atom():
                found = self._satisfying(formula.routine, everywhere)
            case Builtin():
                found = everywhere & (
                    space.states if formula is TRUE else space.initial if formula.name == "init" else space.deadlocks
                )
            case Not():
                found = everywhere - self.states(formula.operand, within)
            case And():
                found = self.states(formula.right, self.states(formula.left, within))
            case Exists():
                self._known[formula] = self._exists(formula.path)
                return self._known[formula] & everywhere
            case _:
                raise AssertionError(formula)
        if within is None:
            self._known[formula] = found
        return found

    def _exists(self, path: Formula) -> S:
        core = path.operand if isinstance(path, Not) else path
        if is_state_formula(path):
            return self.states(path) & self.fair
        if isinstance(core, Next):
            return self.space.pre(self.states(core.operand if core is path else negated(core.operand)) & self.fair)
        assert isinstance(core, Until)
        return self.phases(core, is_negated=core is not path).at(0)

    def phases(self, until: Until, is_negated: bool) -> "Phases[S]":
        space, left, right = self.space, self.states(until.left), self.states(until.right)
        if is_negated:
            avoiding, broken = self.fair - right, self.fair - left
            last = avoiding
            if until.high is None:
                last = self.reaching(avoiding, avoiding & broken) | self.staying(avoiding)
            during = self._iterated(last, lambda later: avoiding & (broken | space.pre(later)), until.low, until.high)
            return Phases(
                until, self._iterated(during[-1], lambda later: broken | space.pre(later), 0, until.low), during
            )
        last = right & self.fair
        if until.high is None:
            last = self.reaching(left, last)
        during = self._iterated(last, lambda later: later | (left & space.pre(later)), until.low, until.high)
        return Phases(until, self._iterated(during[-1], lambda later: left & space.pre(later), 0, until.low), during)

    def _iterated(self, last: S, earlier: Callable[[S], S], start: int, end: int | None) -> list[S]:
        sets = [last]
        for _ in range(start, start if end is None else end):
            watch().poll()
            new = earlier(sets[-1])
            if not (new - sets[-1] or sets[-1] - new):
                break
            sets.append(new)
        return sets

    def reaching(self, through: S, goal: S) -> S:
        return self.space.attractor(goal, through, Force.ANYONE)

    def staying(self, inside: S) -> S:
        """The states with a fair run that never leaves the set."""
        space = self.space
        while True:
            inside = space.states - space.attractor(space.states - inside, inside, Force.NOBODY)
            kept = inside
            for constraint in self.constraints:
                kept &= space.pre(self.reaching(kept, kept & constraint))
            if not inside - kept:
                return inside
            inside = kept


def reachability_goal(formula: Formula) -> Formula | None:
    """For `EF goal`."""
    path = formula.path if isinstance(formula, Exists) else None
    is_plain = isinstance(path, Until) and path.left is TRUE and not path.low and path.high is None
    return path.right if is_plain and isinstance(path, Until) else None
