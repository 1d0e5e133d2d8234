"""Follows one query along runs, until each has its outcome. In discrete time, a state lasts for one unit."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from verij.estimation.moments import Moment
from verij.explicit.table import RowTable
from verij.logic.formulas import TRUE, And, Expectation, Formula, Next, Not, Probability, Until, is_simple
from verij.logic.tableau import Owed, owed_at_first, owed_next
from verij.markov.process import not_finite
from verij.program.operators import Column

NEVER, MAYBE, ALWAYS = range(3)
# For runs that can no longer leave a few states: when a state formula holds in those.
Outlook = Callable[[Formula], Column]


class Stay(NamedTuple):
    """The states of the runs, from when to when they last, and what the steps out of them earn."""

    moment: Moment
    start: Column | int
    end: Column | int
    length: Column | int
    earned: dict[str, Column]


class Monitor:
    """`progress` has a number for each run that is still being simulated. An outcome of NaN is none yet."""

    horizon = math.inf  # a time by which every run has its outcome
    can_foresee = True
    progress: Column

    def begin(self, count: int) -> None:
        self.progress = np.zeros(count)

    def see(self, stay: Stay) -> Column | None:
        """The outcomes, if any run may have one."""
        raise NotImplementedError

    def foresee(self, outlook: Outlook, rows: Column) -> Column:
        """The outcomes of these runs, from the state after the last one seen."""
        raise NotImplementedError


def monitor_of(query: Probability | Expectation) -> Monitor:
    if isinstance(query, Expectation):
        return _Reward(query)
    core = query.path.operand if isinstance(query.path, Not) else query.path
    if is_simple(query.path) and isinstance(core, Until):
        return _Reaching(core, is_negated=core is not query.path)
    return _Automaton(query.path)


def _from_now_on(outlook: Outlook, path: Formula, low: float | None = None) -> Column:
    """Whether a path formula holds at every later position, or at none. `low` replaces an until's lower bound."""
    if path.is_state_formula:
        return outlook(path)
    first, last = (_from_now_on(outlook, path.parts[place]) for place in (0, -1))
    if isinstance(path, Not | Next):
        return ALWAYS - first if isinstance(path, Not) else first
    if isinstance(path, And) or (isinstance(path, Until) and (path.low if low is None else low)):
        return np.asarray(np.minimum(first, last))
    return last


def _outcomes(outlooks: Column) -> Column:
    return np.array([0, np.nan, 1]).take(outlooks)


class _Reaching(Monitor):
    def __init__(self, until: Until, is_negated: bool) -> None:
        self._until, self._is_negated = until, is_negated
        self.horizon = math.inf if until.high is None else until.high

    def see(self, stay: Stay) -> Column | None:
        until, holds, is_due = self._until, stay.moment.holds, stay.end > self._until.low
        if until.left is TRUE and not np.any(is_due):
            return None
        left = holds(until.left)
        is_met = holds(until.right) & is_due & (left | (stay.start >= until.low)) if np.any(is_due) else left & False
        is_over = is_met | ~left | (stay.end > self.horizon)
        return np.where(is_over, is_met != self._is_negated, np.nan) if is_over.any() else None

    def foresee(self, outlook: Outlook, rows: Column) -> Column:
        found = _from_now_on(outlook, self._until)
        return _outcomes(ALWAYS - found if self._is_negated else found)


def _letters(path: Formula) -> Iterator[Formula]:
    if isinstance(path, Not) or not path.is_state_formula:
        yield from (each for part in path.parts for each in _letters(part))
    else:
        yield path


def _horizon(path: Formula) -> float:
    if path.is_state_formula:
        return 0
    own = math.inf if isinstance(path, Until) and path.high is None else getattr(path, "high", isinstance(path, Next))
    return own + max(map(_horizon, path.parts))


class _Automaton(Monitor):
    """The progress is a phase of the deterministic automaton, whose moves are made when a run first needs them."""

    def __init__(self, path: Formula) -> None:
        self._path, self.horizon = path, _horizon(path)
        self._letters = list(dict.fromkeys(_letters(path)))
        self._phases: list[Owed] = [frozenset(), frozenset([frozenset()]), owed_at_first(path)]  # false, true, first
        self._numbers = {phase: number for number, phase in enumerate(self._phases)}
        self._moves, self._targets = RowTable(1 + len(self._letters)), np.zeros(0, np.int64)

    def begin(self, count: int) -> None:
        self.progress = np.full(count, 2, np.int64)

    def see(self, stay: Stay) -> Column:
        moves = self._moves.add([self.progress, *(stay.moment.holds(each).astype(np.int64) for each in self._letters)])
        if new := [self._target(self._moves.row(each)) for each in range(len(self._targets), self._moves.count)]:
            self._targets = np.append(self._targets, new)
        self.progress = self._targets.take(moves)
        return np.where(self.progress < 2, self.progress, np.nan)

    def _target(self, move: Sequence[int]) -> int:
        here: Any = frozenset([0])  # a set of states, of which there is one
        truths = {letter: here if truth else here - here for letter, truth in zip(self._letters, move[1:], strict=True)}
        (phase,) = owed_next(self._path, self._phases[move[0]], here, truths.__getitem__)
        if phase not in self._numbers:
            self._numbers[phase] = len(self._phases)
            self._phases.append(phase)
        return self._numbers[phase]

    def foresee(self, outlook: Outlook, rows: Column) -> Column:
        phases, found = self.progress[rows], np.full(len(rows), NEVER)
        for number in np.unique(phases).tolist():
            for way in self._phases[number]:
                is_met = np.where(phases == number, ALWAYS, NEVER)
                for duty in way:
                    holds = _from_now_on(outlook, duty.formula, duty.low)
                    is_met = np.minimum(is_met, holds if duty.truth else ALWAYS - holds)
                found = np.maximum(found, is_met)
        return _outcomes(found)


class _Reward(Monitor):
    """The progress is what a run has earned."""

    def __init__(self, query: Expectation) -> None:
        self._query = query
        self.can_foresee = query.operator == "F"
        self.horizon = math.inf if self.can_foresee else query.time

    def see(self, stay: Stay) -> Column | None:
        query = self._query
        if query.operator == "I":
            is_due = stay.end > query.time
            return np.where(is_due, self._amounts(stay), np.nan) if np.any(is_due) else None
        if query.operator == "F":
            found = np.where(stay.moment.holds(query.target), self.progress, np.nan)
            # Whoever stays for ever has its outcome now, or has an infinite one.
            length = 1 if isinstance(query.reward, str) else np.where(stay.length < math.inf, stay.length, 0)
            self.progress = self.progress + self._amounts(stay) * length
            return found
        share = (
            stay.end <= query.time if isinstance(query.reward, str) else np.minimum(stay.end, query.time) - stay.start
        )
        self.progress = self.progress + self._amounts(stay) * share
        is_due = stay.end >= query.time
        return np.where(is_due, self.progress, np.nan) if np.any(is_due) else None

    def _amounts(self, stay: Stay) -> Column:
        reward = self._query.reward
        amounts = stay.earned[reward] if isinstance(reward, str) else stay.moment.amounts(reward)
        if not np.isfinite(amounts).all():
            raise not_finite("the reward", self._query.at)
        return amounts

    def foresee(self, outlook: Outlook, rows: Column) -> Column:
        return np.where(outlook(self._query.target) == NEVER, np.inf, np.nan)
