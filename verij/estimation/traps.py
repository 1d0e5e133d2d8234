"""Finds the few states that a run can never leave. They settle what no number of steps could, such as a failed F."""

from functools import cache

import numpy as np

from verij.estimation.moments import Memory, Moment, Observers
from verij.estimation.monitors import ALWAYS, MAYBE, NEVER, Outlook
from verij.estimation.walking import Columns, columns_of, state_at, taken
from verij.logic.formulas import Formula
from verij.program.graph import Choose, Done, Drop, State
from verij.program.operators import DOUBLE, Column
from verij.simulation.stepper import Stepper

_MAX_MISSES = 3
_MAX_REMEMBERED = 200_000


class Traps:
    """A state here ends with the labels of the step to it."""

    def __init__(self, stepper: Stepper, observers: Observers) -> None:
        self._stepper, self._observers = stepper, observers
        self._slots = (*stepper.program.state, *stepper.program.labels)
        self._steps: dict[State, tuple[set[State], int]] = {}

    def around(self, states: Columns, memory: Memory, rows: Column, effort: int) -> tuple[Column, Outlook | None]:
        """Those of the rows that are in a trap. Effort counts values taken, not time, to keep results repeatable."""
        found, deadlocks, trapped, sizes, misses = list[State](), list[bool](), [], [], 0
        for row in rows.tolist():
            trap = self._trap(state_at(states, self._slots, row), effort)
            if (misses := misses + (not trap)) == _MAX_MISSES:
                break
            found += trap
            deadlocks += trap.values()
            trapped += [row] * bool(trap)
            sizes += [len(trap)] * bool(trap)
        if not trapped:
            return rows[:0], None
        memory = taken(memory, np.repeat(trapped, sizes))
        moment = Moment(self._observers, columns_of(self._slots, found), np.array(deadlocks), memory)
        return np.array(trapped), outlook_in(moment, np.cumsum(sizes) - sizes)

    def _trap(self, start: State, effort: int) -> dict[State, bool]:
        """All that can follow the state, each with whether it is a deadlock; nothing if that is too much."""
        found, waiting, width = {}, {start}, len(self._stepper.program.state)
        while waiting:
            state = waiting.pop()
            step = self._steps.get(state[:width]) or self._step(state[:width], effort)
            if step is None or (effort := effort - step[1]) < 0:
                return {}
            found[state] = not step[0]
            waiting |= {each for each in step[0] or [state[:width] + (0,) * len(state[width:])] if each not in found}
        return found

    def _step(self, state: State, effort: int) -> tuple[set[State], int] | None:
        """The successors and what they cost to find. None if that is too much, or if the step can fail."""
        stepper, successors, cost = self._stepper, set(), 1
        points = [stepper.begin(state)]
        while points:
            node = (point := points.pop()).node
            if isinstance(node, Choose) and node.slot.sort is not DOUBLE:
                options = stepper.options(point)
                if (cost := cost + len(options)) > effort:
                    return None
                onward = (stepper.take(point, value) for value in options)
                points += [each for each in onward if not stepper.is_forbidden(point, each)]
            elif not isinstance(node, Done | Drop):
                return None
            elif (outcome := stepper.outcome(point)) is not None:
                successors.add(outcome)
        if len(self._steps) > _MAX_REMEMBERED:
            self._steps.clear()
        self._steps[state] = successors, cost
        return successors, cost


def outlook_in(moment: Moment, starts: Column) -> Outlook:
    """Each trap's states begin at one of the starts. It tells nothing while past operators still change."""
    is_steady = np.ones(len(starts), np.bool_)
    for past, later in moment.remembered().items():
        is_steady &= np.logical_and.reduceat(later == moment.memory[past], starts)

    @cache
    def outlook(formula: Formula) -> Column:
        holds = moment.holds(formula)
        always, sometimes = (each.reduceat(holds, starts) for each in (np.logical_and, np.logical_or))
        return np.where(is_steady & (always == sometimes), np.where(always, ALWAYS, NEVER), MAYBE)

    return outlook
