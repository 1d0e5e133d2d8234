"""Breadth-first search. A narrow layer is expanded state by state, where numpy's cost for each call would dominate."""

import math
import time

import numpy as np

from verij.errors import OutOfTime, Position, VerijError
from verij.explicit.batch import BatchRunner, Run
from verij.explicit.edges import Edges
from verij.explicit.packing import Packing
from verij.explicit.scalar import Runner, blank_state
from verij.explicit.scouting import Scout
from verij.explicit.space import ExplicitSpace, Listed
from verij.explicit.store import StateStore
from verij.limits import watch
from verij.program.graph import Choose, Done, Drop, Fail, Node, Note, Outgrown, Program, State
from verij.program.operators import DOUBLE, Column
from verij.space import Failure, Task, first_failure, raise_if_unanswerable, too_deep

_OF_THE_MACHINE = ("time-limit", "memory-limit", "interrupted")
_SCALAR_ROWS = 150  # executions in a layer, up to which running them singly is faster


class ExplicitExploration:
    name = "explicit"

    def __init__(self, task: Task) -> None:
        self._begin(task, may_scout=True)

    def _begin(self, task: Task, may_scout: bool) -> None:
        self.failure: Failure | None = None
        self.reached: set[Choose | Position] = set()
        self.depth = 0
        self._task, self._store = task, StateStore(Packing.fitting(task.step.state, task.ranges))
        self._edges = [Edges()] if task.needs_edges and not task.goes_past_errors else []
        self._scalar, self._batch = Runner(task.step), BatchRunner(task.step)
        self._region = Runner(task.within) if isinstance(task.within, Program) else None
        self._can_go_singly = not task.step.tearable and (task.within is None or self._region is not None)
        self._scout = Scout(task, self._store) if may_scout and self._can_go_singly else None
        self._passed: set[Node] = set()
        self._initial = -1  # how many initial states there are, once known
        self._next = self._layer_end = 0
        self._rows_each = 1.0
        self._patience = 0.0  # how far past its time a batch may go
        self._failures: list[Failure] = []
        self._deadlocks: list[int | Column] = []

    @property
    def counted(self) -> int:
        return len(self._store)

    def found(self) -> int:
        return len(self._store)

    @property
    def width(self) -> int:
        """How many states wait to be expanded."""
        return len(self._store) - self._next

    @property
    def footprint(self) -> int:
        """Roughly, in bytes."""
        return len(self._store) * 8 * (self._store.packing.width + 1)

    def space(self) -> ExplicitSpace:
        return ExplicitSpace.explored(self._task, self.listed())

    def listed(self) -> Listed:
        return Listed(self._store, self._initial, self._next, self._deadlocks, self._edges)

    def advance(self, until: float, may_stop_midway: bool = True) -> bool:
        began = time.monotonic()
        self._batch.deadline = until + self._patience + (until - began) if may_stop_midway else math.inf
        try:
            if not (is_finished := self._advance(until)) or not (self.failure and self._has_scouted):
                return is_finished
        except OutOfTime:
            self._patience = 2 * (time.monotonic() - began)
            return False
        except (Outgrown, VerijError) as error:
            is_of_the_model = isinstance(error, Outgrown) or error.diagnostics[0].code not in _OF_THE_MACHINE
            if not (self._has_scouted and is_of_the_model):
                raise
        self._begin(self._task, may_scout=False)  # only true layers tell what comes first, and how deep the model is
        return False

    @property
    def _has_scouted(self) -> bool:
        return bool(self._scout and self._scout.steps)

    def _advance(self, until: float) -> bool:
        if self._initial < 0:
            self._start()
        while not self._is_finished():
            is_narrow = (self._layer_end - self._next) * self._rows_each <= _SCALAR_ROWS
            if not (is_narrow and self._can_go_singly and self._expand_one(self._store.state(self._next))):
                self._expand_batch()
            watch().poll()
            if time.monotonic() > until:
                return False
        self.reached = {
            node.at if isinstance(node, Note) else node for node in self._passed if isinstance(node, Note | Choose)
        }
        return True

    def _start(self) -> None:
        store, state = self._store, blank_state(self._task.start)
        runner = BatchRunner(self._task.start)
        runner.deadline = self._batch.deadline
        run = store.run(runner, lambda: [np.array([word]) for word in store.packing.pack(state)])
        self._passed.update(node for node in run.passed if isinstance(node, Note))
        self._note_failures([(node, None) for node, _ in run.stops], always=True)
        self._initial = len(store)
        self.depth = -1

    def _is_finished(self) -> bool:
        if self._next < self._layer_end:
            return False
        if self._failures:
            self.failure = first_failure(self._failures)
        if self._failures or self._next == len(self._store):
            return True
        if self._scout:
            self._scout.after_layer(self.width)
        self._layer_end = len(self._store)
        self.depth += 1
        if self.depth + (self._scout.steps if self._scout else 0) > watch().limits.depth:
            raise too_deep(self._task.step, self._store.state(0), self._store.state(self._next))
        return False

    def _note_failures(self, ends: list[tuple[Node, State | None]], always: bool = False) -> None:
        raise_if_unanswerable([node for node, _ in ends])
        if always or not self._task.goes_past_errors:
            self._failures += [Failure(node, state) for node, state in ends if isinstance(node, Fail | Choose)]

    def _expand_one(self, state: State) -> bool:
        """False, with nothing changed, if this state is better left to a batch."""
        if self._region:
            end = self._region.nodes[self._region.run(0, self._region.values_of(state))]
            if not isinstance(end, Done):
                self._next += isinstance(end, Drop)
                return isinstance(end, Drop)
        successors, stops, rows = [], [], 1
        for node, values in self._scalar.executions(state, self._passed):
            if isinstance(node, Done):
                successors.append(self._scalar.state_of(values))
            elif isinstance(node, Choose):
                rows += _SCALAR_ROWS if node.slot.sort is DOUBLE else len(self._scalar.options(node, values))
                self._passed.add(node)
                if rows > _SCALAR_ROWS:
                    self._rows_each = rows
                    return False
            elif not isinstance(node, Drop):
                stops.append(node)
        if stops:
            self._note_failures([(node, state) for node in stops])
        elif not successors:
            self._deadlocks.append(self._next)
        targets = [self._next if each == state else self._store.number(each) for each in successors]
        for edges in self._edges:
            edges.add_one(self._next, targets)
        self._rows_each = rows
        self._next += 1
        return True

    def _expand_batch(self) -> None:
        store = self._store
        end = min(self._layer_end, self._next + store.batch_size(self._batch))
        numbers = np.arange(self._next, end)
        if self._task.within:
            numbers = store.inside(self._task.within, numbers)
        for batch, run in list(store.runs(self._batch, numbers)):  # all or none, should time run out
            self._record(batch, run)
        self._next = end

    def _record(self, batch: Column, run: Run) -> None:
        self._passed |= run.passed
        for edges in self._edges:
            edges.add(batch, run)
        self._rows_each = max(run.rows / len(batch), 1)
        ends = [(node, int(batch[run.state_of(int(vertices[0]))])) for node, vertices in run.failures()]
        self._note_failures([(node, self._store.state(number)) for node, number in ends])
        if self._task.step.can_drop:
            self._deadlocks.append(batch[~run.is_live[: len(batch)]])
