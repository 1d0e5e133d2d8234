"""Breadth-first reachability on diagrams."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from verij.diagrams.cudd import Bdd
from verij.errors import OutOfTime, Position
from verij.explicit.scalar import blank_state
from verij.limits import watch
from verij.program.expressions import Slot, slots_of
from verij.program.graph import Assign, Choose, Drop, Fail, Node, Note, written
from verij.program.operators import INT, LONG
from verij.program.splitting import with_late_temporaries, with_split
from verij.space import Failure, Task, first_failure, too_deep
from verij.symbolic.chaining import sweep
from verij.symbolic.clusters import Graph
from verij.symbolic.encoding import Encoding
from verij.symbolic.machine import Machine
from verij.symbolic.regions import Regions
from verij.symbolic.space import SymbolicSpace, torn_states
from verij.symbolic.stages import Stage

_MAX_REWRITES = 4
_WIDE_FRONTIER = 1500
_LEAST_BITS, _MAX_INTERLEAVED = 4, 8  # sets can grow exponentially with the number of interleaved slots
_COUNT_INTERVAL = 0.5  # seconds between two counts for the progress line


class SymbolicExploration:
    name = "symbolic"

    def __init__(self, task: Task) -> None:
        self.failure: Failure | None = None
        self.reached: set[Choose | Position] = set()
        self._rewrites, self._is_rewritten = 0, False
        self._interleaved = self._tried_interleaved = frozenset[Slot]()
        self._patience = 0.0  # how far past its time an image may go
        self._begin(task)

    def _begin(self, task: Task) -> None:
        self.depth = 0
        self._task = task
        self._encoding = encoding = Encoding(task.step, task.ranges, self._interleaved)
        self._regions = Regions(encoding)
        self._start = Machine(encoding, task.start, self._extend)
        self._step = Machine(encoding, task.step, self._extend, is_game=task.goes_past_errors)
        self._initial = self._states = self._frontier = self._expanded = self._source = encoding.manager.false
        self._has_started = False
        self._may_chain, self._has_chained = True, False
        self._step.passed.update(node for node in task.passed if isinstance(node, Choose))
        self._step.has_dropped |= any(isinstance(node, Drop) for node in task.passed)
        self.counted, self._count_due = 0, 0.0

    def _extend(self, extensions: Mapping[Slot, Bdd]) -> None:
        same = reduce(Bdd.__and__, extensions.values())
        sets = self._initial, self._states, self._frontier, self._expanded, self._source
        self._initial, self._states, self._frontier, self._expanded, self._source = (each & same for each in sets)
        for each in (self._start, self._step, self._regions):
            each.extend(extensions)

    def found(self) -> int:
        self.counted = self._encoding.count(self._states)
        return self.counted

    def space(self) -> SymbolicSpace:
        expanded = self._expanded if self._task.within else self._states - self._frontier
        return SymbolicSpace(self._start, self._step, self._regions, self._initial, self._states, expanded)

    def advance(self, until: float, may_stop_midway: bool = True) -> bool:
        began = time.monotonic()
        deadline = until + self._patience + (until - began) if may_stop_midway else math.inf
        try:
            while not self._has_started or (self._frontier and not self.failure):
                with self._encoding.manager.deadline(deadline):
                    self._expand() if self._has_started else self._find_initial()
                self._ease_step()
                if (now := time.monotonic()) > self._count_due:
                    self.found()
                    self._count_due = now + max(_COUNT_INTERVAL, 50 * (time.monotonic() - now))
                if now > until:
                    return False
        except OutOfTime:
            self._patience = 2 * (time.monotonic() - began)
            return False
        passed = self._step.passed | {node for node in self._start.passed if isinstance(node, Note)}
        self.reached = {
            node.at if isinstance(node, Note) else node for node in passed if isinstance(node, Note | Choose)
        }
        return True

    def _ease_step(self) -> None:
        """Starts again in another order or with smaller stages, if some have been too large for a relation."""
        step, tabulated = self._task.step, self._step.tabulated
        if not tabulated or self.failure or self._rewrites >= _MAX_REWRITES or not self._has_wide_frontier:
            return
        if numbers := self._worth_interleaving(tabulated):
            self._interleaved = numbers
        elif unwieldy := [node for node in tabulated if isinstance(node, Assign) and len(node.values) > 1]:
            keeps_many = any(len(node.values.keys() - step.state_index.keys()) > 2 for node in unwieldy)
            is_first = not self._is_rewritten
            step = with_late_temporaries(step) if keeps_many and is_first else with_split(step, unwieldy)
            self._is_rewritten = True
        else:
            return
        self._rewrites += 1
        self._begin(replace(self._task, step=step))

    def _worth_interleaving(self, nodes: list[Node]) -> frozenset[Slot]:
        """A few numbers that are added or compared, if with their bits interleaved these nodes have relations."""
        step, coding = self._task.step, self._encoding.coding
        touched = {slot for node in nodes for slot in (*slots_of(*node.reads()), *written(node))}
        numbers = self._interleaved | {s for s in touched if s.sort in (INT, LONG) and coding(s).width >= _LEAST_BITS}
        if numbers <= self._tried_interleaved or len(numbers & step.state_index.keys()) > _MAX_INTERLEAVED:
            return frozenset()
        self._tried_interleaved = numbers
        trial = Encoding(step, self._task.ranges, numbers)
        for slot in sorted(touched, key=step.index.__getitem__):
            trial.widen(slot, *coding(slot).span)
        stages = (Stage(trial, step, step.nodes.index(node), {}) for node in nodes)
        return frozenset() if any(stage.tables for stage in stages) else numbers

    @property
    def _has_wide_frontier(self) -> bool:
        """For narrow layers, a table costs less than more stages do."""
        return self._encoding.count(self._frontier) > _WIDE_FRONTIER

    def _find_initial(self) -> None:
        result = self._start.run(self._encoding.only(blank_state(self._task.start)), in_detail=True)
        failed = [node for end in result.ends if isinstance(node := self._task.start.nodes[end], Fail)]
        self.failure = first_failure([Failure(node, None) for node in failed]) if failed else None
        self._initial = self._states = self._frontier = self._start.outcome(result)
        self._has_started = True

    def _expand(self) -> None:
        task, step = self._task, self._step
        if self.depth > watch().limits.depth:
            raise too_deep(task.step, self._encoding.pick(self._initial), self._encoding.pick(self._frontier))
        if step.links and self._may_chain:
            self._chain()
        if task.within:
            self._frontier = self._regions.inside(task.within, self._frontier)
            self._expanded |= self._frontier
        # Any set from the new states up to all of them has the same new successors.
        self._source = min(self._frontier, self._expanded if task.within else self._states, key=lambda each: each.size)
        result = step.run(self._source, keeps_sets=bool(task.step.tearable))
        if not task.goes_past_errors and (result.ends or torn_states(step, result)):
            if self._has_chained:  # only breadth-first layers give a shallowest failure
                self._states = self._frontier = self._initial
                self._may_chain, self._has_chained, self.depth = False, False, 0
                return
            self._find_failure()
        successors = step.outcome(result)
        self._frontier, self._states = successors - self._states, self._states | successors
        self.depth += 1

    def _chain(self) -> None:
        within, step = self._task.within, self._step

        def after(link: Graph, states: Bdd) -> Bdd:
            return step.after(link, self._regions.inside(within, states) if within else states, {})

        turns: Counter[int] = Counter()
        states = self._states
        for link, states in sweep(step.links, self._states, after):  # noqa: B007
            turns[id(link)] += 1
        self._frontier, self._states, self._has_chained = self._frontier | (states - self._states), states, True
        self.depth += max(turns.values(), default=0)

    def _find_failure(self) -> None:
        step, pick = self._step, self._encoding.pick
        result = step.run(self._frontier, keeps_sets=True, in_detail=True)
        ends = {end: {end: self._encoding.manager.true} for end in result.ends}
        ends |= {index: {index: torn} for index, torn in torn_states(step, result).items()}
        nodes = {
            node: targets for end, targets in ends.items() if isinstance(node := step.program.nodes[end], Fail | Choose)
        }
        node = first_failure([Failure(node, None) for node in nodes]).node
        self.failure = Failure(node, pick(self._frontier & step.backward(result, nodes[node]).get(0, self._frontier)))
