"""What formulas see of the states that runs are in."""

from collections.abc import Hashable, Sequence

import numpy as np

from verij.checker.tree import Routine
from verij.estimation.walking import Columns, Some, Walk, Walker, state_at
from verij.logic.formulas import (
    DEADLOCK,
    TRUE,
    And,
    Atom,
    Constant,
    Formula,
    Happened,
    Not,
    Previous,
    Quantity,
    Since,
)
from verij.model import Model
from verij.program.expressions import Slot
from verij.program.graph import Outgrown
from verij.program.operators import Column
from verij.program.passes import bare
from verij.space import RegionFails, raise_if_unanswerable

# For Y, whether its operand held a step ago; for since, its right side's age counted from 1, or 0 if that is void.
Memory = dict[Formula, Column]


class Observers:
    def __init__(self, model: Model, events: dict[str, Slot], past: Sequence[Previous | Since]) -> None:
        self._model, self.events, self.past = model, events, past
        self._walkers: dict[Routine, Walker] = {}

    def walk(self, routine: Routine, is_number: bool, states: Columns, count: int) -> Walk:
        model = self._model
        while True:
            program = (model.quantity if is_number else model.condition)(routine)
            if routine not in self._walkers:
                self._walkers[routine] = Walker(bare(program, ["reward"] * is_number), is_number)
            walk = self._walkers[routine].walk(states, count)
            try:
                raise_if_unanswerable([node for node, _ in walk.stops])
                break
            except Outgrown as outgrown:
                model.widen_observers(outgrown)
                self._walkers.clear()
        if walk.stops:
            raise RegionFails(program, state_at(states, program.state, int(walk.stops[0][1][0])))
        return walk


class Moment:
    def __init__(self, observers: Observers, states: Columns, deadlocks: Column, memory: Memory) -> None:
        self._observers, self.states, self.deadlocks, self.memory = observers, states, deadlocks, memory
        self.count = len(deadlocks)
        self._known: dict[Hashable, Column] = {}

    def holds(self, formula: Formula, within: Column | None = None) -> Column:
        """Of a state formula. An atom is only read `within`, and what it gives elsewhere means nothing."""
        match formula:
            case Not():
                return ~self.holds(formula.operand, within)
            case And():
                left = self.holds(formula.left, within)
                return np.asarray(left & self.holds(formula.right, left if within is None else left & within))
            case Atom():
                return self._atom(formula.routine, within)
            case Happened():
                label = self._observers.events.get(formula.event)
                return self.states[label] if label else np.zeros(self.count, np.bool_)
            case Previous():
                return self.memory[formula] > 0
            case Since():
                return self._age(formula) > 0
        assert formula in (TRUE, DEADLOCK)
        return self.deadlocks if formula is DEADLOCK else np.ones(self.count, np.bool_)

    def _atom(self, routine: Routine, within: Column | None) -> Column:
        if routine not in self._known and (within is None or within.all()):
            self._known[routine] = ~self._observers.walk(routine, False, self.states, self.count).dropped
        if routine in self._known:
            return self._known[routine]
        assert within is not None
        found, rows = np.zeros(self.count, np.bool_), np.flatnonzero(within)
        if len(rows):
            found[rows] = ~self._observers.walk(routine, False, Some(self.states, rows), len(rows)).dropped
        return found

    def amounts(self, formula: Formula) -> Column:
        if isinstance(formula, Constant):
            return np.full(self.count, float(formula.value))
        assert isinstance(formula, Quantity)
        if formula.routine not in self._known:
            (self._known[formula.routine],) = self._observers.walk(
                formula.routine, True, self.states, self.count
            ).earned
        return self._known[formula.routine]

    def _age(self, since: Since) -> Column:
        if since not in self._known:
            before = self.memory[since]
            older = before if since.high is None else (before + (before > 0)) * (before <= since.high)
            self._known[since] = np.where(self.holds(since.right), 1, older * self.holds(since.left))
        return self._known[since]

    def remembered(self) -> Memory:
        """For the next state."""
        return {
            each: self._age(each) if isinstance(each, Since) else self.holds(each.operand).astype(np.int64)
            for each in self._observers.past
        }
