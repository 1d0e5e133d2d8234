"""The explicit engine's answers: sets are masks over the numbered states, and steps a graph built when first needed."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from verij.diagrams.portable import CodedSet, coding_for, diagram_of
from verij.explicit.batch import BatchRunner
from verij.explicit.digraph import Adjacency
from verij.explicit.store import StateStore
from verij.limits import watch
from verij.program.expressions import Expr, Slot
from verij.program.graph import Node, State
from verij.program.operators import DOUBLE, REF, Column, column_bits
from verij.space import Force, Region, Task

_NEVER = np.iinfo(np.int32).max


class Mask:
    __slots__ = ("flags",)

    def __init__(self, flags: Column) -> None:
        self.flags = flags

    def __and__(self, other: "Mask") -> "Mask":
        return Mask(self.flags & other.flags)

    def __or__(self, other: "Mask") -> "Mask":
        return Mask(self.flags | other.flags)

    def __sub__(self, other: "Mask") -> "Mask":
        return Mask(self.flags & ~other.flags)

    def __bool__(self) -> bool:
        return bool(self.flags.any())

    @property
    def numbers(self) -> Column:
        return np.flatnonzero(self.flags)


class StepGraph:
    """Vertices are the states, then one for all errors, then points inside steps. Dropped executions are left out."""

    def __init__(self, sources: Column, targets: Column, is_controlled: Column) -> None:
        self.sources, self.targets, self.is_controlled = sources, targets, is_controlled
        self.size = len(is_controlled)

    @cached_property
    def forward(self) -> Adjacency:
        return Adjacency(self.size, self.sources, self.targets)

    @cached_property
    def backward(self) -> Adjacency:
        return Adjacency(self.size, self.targets, self.sources)

    @cached_property
    def degrees(self) -> Column:
        return np.bincount(self.sources, minlength=self.size).astype(np.int32)


def _step_graph(store: StateStore, task: Task, expanded: int, deadlocks: Column) -> StepGraph:
    error = len(store)
    size = error + 1
    numbers = np.arange(expanded)
    edges, controlled = [(deadlocks, deadlocks)], []
    runner = BatchRunner(task.step, keeps_players=task.goes_past_errors)
    watch().begin("listing the steps", lambda: f"{sum(len(each) for each, _ in edges):,} so far")
    for batch, run in store.runs(runner, store.inside(task.within, numbers) if task.within else numbers):
        names = np.concatenate((batch, np.arange(size, size + run.vertices - run.count))).astype(np.int32)
        controlled += [slice(size + each.start - run.count, size + each.stop - run.count) for each in run.controlled]
        size += run.vertices - run.count
        edges += [
            (names[parents[live]], names[children[live]])
            for parents, children in run.links
            for live in [run.is_live[children]]
        ]
        edges += [(names[origin], targets) for origin, targets in run.done if targets is not None]
        edges += [(names[origin], np.full(len(origin), error)) for _, origin in run.failures()]
    is_controlled = np.zeros(size, np.bool_)
    for vertices in controlled:
        is_controlled[vertices] = True
    watch().reserve(8 * sum(len(each) for each, _ in edges))
    sources, targets = (np.concatenate(ends, dtype=np.int32, casting="same_kind") for ends in zip(*edges, strict=True))
    return StepGraph(sources, targets, is_controlled)


class ExplicitSpace:
    def __init__(
        self, store: StateStore, initial: Mask, states: Mask, deadlocks: Mask, graph: Callable[[], StepGraph]
    ) -> None:
        self.initial, self.states, self.deadlocks = initial, states, deadlocks
        self._store, self._count, self._make_graph = store, len(states.flags), graph

    @staticmethod
    def explored(
        store: StateStore, task: Task, initial: int, expanded: int, deadlocks: list[int | Column]
    ) -> "ExplicitSpace":
        stuck = np.zeros(len(store), np.bool_)
        for numbers in deadlocks:
            stuck[numbers] = True
        first, everything = Mask(np.arange(len(store)) < initial), Mask(np.ones(len(store), np.bool_))
        return ExplicitSpace(
            store, first, everything, Mask(stuck), lambda: _step_graph(store, task, expanded, np.flatnonzero(stuck))
        )

    @cached_property
    def _graph(self) -> StepGraph:
        activity = watch().activity, watch().progress
        graph = self._make_graph()
        watch().begin(*activity)
        return graph

    def _mask(self, numbers: Column | int) -> Mask:
        flags = np.zeros(self._count, np.bool_)
        flags[numbers] = True
        return Mask(flags)

    def satisfying(self, region: Region, within: Mask) -> Mask:
        return self._mask(self._store.inside(region, within.numbers))

    def _one_step(self, adjacency: Adjacency, seeds: Mask) -> Mask:
        need = np.ones(self._graph.size, np.int32)
        adjacency.spread(seeds.numbers, need, self._count, one_step=True)
        return Mask(need[: self._count] <= 0) & self.states

    def pre(self, targets: Mask) -> Mask:
        return self._one_step(self._graph.backward, targets)

    def post(self, sources: Mask) -> Mask:
        return self._one_step(self._graph.forward, sources)

    def _attracted(self, targets: Mask, within: Mask, force: Force) -> Column:
        """Counts down each vertex's edges, so every edge is followed once (Liu and Smolka, ICALP 1998)."""
        graph = self._graph
        needs_all = graph.is_controlled if force is Force.ENVIRONMENT else force is Force.NOBODY
        need = np.where(needs_all, np.maximum(graph.degrees, 1), 1).astype(np.int32)
        need[: self._count][~within.flags] = _NEVER
        seeds = np.append(targets.numbers, self._count) if force is Force.ENVIRONMENT else targets.numbers
        need[seeds] = 0
        graph.backward.spread(seeds, need, self._count)
        return np.asarray(need <= 0)

    def attractor(self, targets: Mask, within: Mask, force: Force) -> Mask:
        return Mask(self._attracted(targets, within, force)[: self._count])

    def path(self, sources: Mask, within: Mask, targets: Mask) -> list[State] | None:
        if sources & targets:
            return [self.pick(sources & targets)]
        if not targets:
            return None
        # Backward from the targets, so that the edges followed are those that the other fixed points use.
        need = self._need(targets, within)
        onward = np.full(self._graph.size, -1, np.int32)
        first = self._graph.backward.spread(targets.numbers, need, self._count, parents=onward, goal=sources.flags)
        if not sources.flags[first]:
            return None
        vertices = [first]
        while onward[vertices[-1]] >= 0:
            vertices.append(int(onward[vertices[-1]]))
        return [self._store.state(vertex) for vertex in vertices if vertex < self._count]

    def farthest(self, sources: Mask, within: Mask) -> Mask:
        return self._mask(self._graph.forward.spread(sources.numbers, self._need(sources, within), self._count))

    def _need(self, seeds: Mask, within: Mask) -> Column:
        need = np.ones(self._graph.size, np.int32)
        need[: self._count][~within.flags] = _NEVER
        need[seeds.numbers] = 0
        return need

    def supervised(self, winning: Mask) -> "ExplicitSpace":
        graph = self._graph
        loses = self._attracted(self.states - winning, self.states, Force.ENVIRONMENT)
        reached = np.where(loses, _NEVER, 1).astype(np.int32)
        initial = self.initial & winning
        reached[initial.numbers] = 0
        graph.forward.spread(initial.numbers, reached, self._count)
        kept = (reached[graph.sources] <= 0) & (reached[graph.targets] <= 0)
        states = Mask(reached[: self._count] <= 0)
        return ExplicitSpace(
            self._store,
            initial,
            states,
            self.deadlocks & states,
            lambda: StepGraph(graph.sources[kept], graph.targets[kept], graph.is_controlled),
        )

    def count(self, states: Mask) -> int:
        return int(np.count_nonzero(states.flags))

    def pick(self, states: Mask) -> State:
        return self._store.state(int(states.flags.argmax()))

    def only(self, state: State) -> Mask:
        return self._mask(self._store.number(state))

    def coded(self, states: Mask) -> CodedSet:
        numbers = states.numbers

        @lru_cache(maxsize=1)
        def codes(slot: Slot) -> tuple[Column, list[int]]:
            values = self._store.column(slot, numbers)
            if slot.sort is DOUBLE:
                distinct, places = np.unique(column_bits(values), return_inverse=True)
                return places, distinct.tolist()
            return np.searchsorted(sorted(slot.targets), values) if slot.sort is REF else values.astype(np.int64), []

        codings = {
            slot: coding_for(int(codes(slot)[0].min()), int(codes(slot)[0].max()))._replace(doubles=codes(slot)[1])
            for slot in self._store.packing.slots
        }
        variables = [(slot, bit) for slot, coding in codings.items() for bit in coding.bits]
        diagram = diagram_of(len(numbers), len(variables), lambda i: codes(variables[i][0])[0] >> variables[i][1] & 1)
        return CodedSet(diagram, variables, codings)

    def extremes(self, states: Mask, value: Expr, where: Expr) -> tuple[float, float] | None:
        numbers = states.numbers
        values = self._store.column(value, numbers[self._store.column(where, numbers)])
        return (values.min().item(), values.max().item()) if len(values) else None

    def choices(self, source: State | None, target: State | Node) -> None:
        return None
