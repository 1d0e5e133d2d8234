"""The explicit engine's answers. The graph of the steps is built when it is first needed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verij.diagrams.portable import CodedSet, StoredRanks
from verij.explicit.batch import BatchRunner
from verij.explicit.coding import coded_rows
from verij.explicit.edges import Edges
from verij.explicit.graphs import ExplicitExtension, ExplicitGraph
from verij.explicit.store import StateStore
from verij.explicit.table import distinct_small_rows
from verij.program.expressions import Expr
from verij.program.graph import Node, Program, State
from verij.program.operators import Column
from verij.space import Decisions, Force, Ranks, Region, Task
from verij.sparse.graphs import Mask, StepGraph


def _edges(store: StateStore, task: Task, step: Program, expanded: int) -> Edges:
    edges, numbers = Edges(len(step.labels)), np.arange(expanded)
    runner = BatchRunner(step, keeps_players=task.goes_past_errors)
    for batch, run in store.runs(runner, store.inside(task.within, numbers) if task.within else numbers):
        edges.add(batch, run)
    return edges


class Listed(NamedTuple):
    """What an exploration has found."""

    store: StateStore
    initial: int  # these come first
    expanded: int
    deadlocks: list[int | Column]
    edges: list[Edges]  # those of the task's step, if they were kept; they are used up


class ExplicitSpace(ExplicitGraph):
    def __init__(
        self,
        store: StateStore,
        initial: Mask,
        states: Mask,
        deadlocks: Mask,
        graph_of: Callable[[Program | None], StepGraph],
        step: Program | None = None,
    ) -> None:
        """`graph_of` takes another form of the step, or None for the `step` that was explored, in an open loop."""
        self.initial, self.states, self.deadlocks = initial, states, deadlocks
        self.store, self._graph_of, self._step = store, graph_of, step

    @staticmethod
    def explored(task: Task, listed: Listed) -> ExplicitSpace:
        store, initial, expanded, deadlocks, kept = listed
        stuck = np.zeros(len(store), np.bool_)
        for numbers in deadlocks:
            stuck[numbers] = True

        def graph_of(step: Program | None) -> StepGraph:
            edges = kept.pop() if kept and not step else _edges(store, task, step or task.step, expanded)
            return edges.graph(len(stuck), np.flatnonzero(stuck))

        first, everything = Mask(np.arange(len(store)) < initial), Mask(np.ones(len(store), np.bool_))
        return ExplicitSpace(store, first, everything, Mask(stuck), graph_of, task.step)

    @cached_property
    def steps(self) -> StepGraph:
        return self._graph_of(None)

    def state(self, number: int) -> State:
        return self.store.state(number)

    def only(self, state: State) -> Mask:
        return self.mask(self.store.number(state))

    def satisfying(self, region: Region, within: Mask) -> Mask:
        return self.mask(self.store.inside(region, within.numbers))

    @property
    def failing(self) -> Mask:
        need = np.ones(self.steps.size, np.int32)
        self.steps.backward.spread(np.array([self.steps.states]), need, self.steps.states, one_step=True)
        return Mask(need[: self.steps.states] <= 0) & self.states

    def ranked(self, known: Ranks[Mask], within: Mask, force: Force, is_enough: Callable[[Mask], bool]) -> Ranks[Mask]:
        depths = np.zeros(self.steps.states, np.int32)
        self.steps.attracted(known.states, within, force, depths)
        greatest, is_new = known.greatest + int(depths.max(initial=0)), depths > 0
        numbers = np.where(is_new, depths + known.greatest, 0)
        bits = [Mask(numbers >> place & 1 == 1) for place in range(greatest.bit_length())]
        bits[: len(known.bits)] = map(Mask.__or__, bits, known.bits, strict=False)
        return Ranks(known.states | Mask(is_new), bits, greatest)

    def steered(self, ranks: Ranks[Mask]) -> ExplicitSpace:
        initial = self.initial & ranks.states

        def closed(steps: StepGraph) -> tuple[StepGraph, Column]:
            steps = steps.steered(ranks)
            vertices = steps.reached(initial.numbers)
            return steps.among(vertices), vertices

        def graph_of(step: Program | None) -> StepGraph:
            return closed(self._graph_of(step))[0] if step else own

        own, vertices = closed(self.steps)
        states = Mask(vertices[: own.states])
        return ExplicitSpace(self.store, initial, states, self.deadlocks & states, graph_of)

    def supervised(self, winning: Mask, starts: Mask) -> ExplicitSpace:
        def kept(steps: StepGraph) -> Column:
            return steps.reached(starts.numbers, steps.attracted(self.states - winning, self.states, Force.ENVIRONMENT))

        def graph_of(step: Program | None) -> StepGraph:
            steps = self._graph_of(step) if step else self.steps
            return steps.among(kept(steps) if step else vertices)

        vertices = kept(self.steps)
        states = Mask(vertices[: self.steps.states])
        return ExplicitSpace(self.store, starts, states, self.deadlocks & states, graph_of)

    def labelled(self, step: Program) -> ExplicitExtension:
        """Each pair of a state and labels leads to the state's vertex, which now lies inside the step."""
        steps, initial = self._graph_of(step), self.initial.numbers
        arrives = np.flatnonzero(steps.targets < steps.states)
        columns = [np.append(initial, steps.targets.take(arrives))]
        columns += [np.append(np.zeros(len(initial), each.dtype), each.take(arrives)) for each in steps.labels]
        numbers, examples = distinct_small_rows(columns)
        first, (origins, *memory) = numbers[: len(initial)], (each.take(examples).astype(np.int64) for each in columns)
        shift = len(examples) + 1
        targets = steps.targets + shift
        targets[arrives] = numbers[len(initial) :]
        extended = StepGraph(
            len(examples),
            np.concatenate((np.arange(len(examples), dtype=np.int32), steps.sources + shift)),
            np.concatenate((origins.astype(np.int32) + shift, targets)),
            np.zeros(steps.size + shift, np.bool_),
        )
        return ExplicitExtension(self, extended, first, origins, memory)

    def coded(self, states: Mask, parts: Sequence[Mask] = ()) -> CodedSet:
        numbers = states.numbers
        subsets = [each.flags[numbers] for each in (states, *parts)]
        return coded_rows(self.store.packing.slots, lambda slot: self.store.column(slot, numbers), subsets)

    def decisions(self, strategy: StoredRanks, sources: Mask) -> Decisions:
        from verij.explicit.unfolding import decision_tables, in_batches

        step, numbers = self._step, sources.numbers
        assert step is not None
        states = {slot: self.store.column(slot, numbers) for slot in step.state}
        return Decisions(step, self.coded(sources), decision_tables(in_batches(step, strategy, states, len(numbers))))

    def extremes(self, states: Mask, value: Expr, where: Expr) -> tuple[float, float] | None:
        numbers = states.numbers
        values = self.store.column(value, numbers[self.store.column(where, numbers)])
        return (values.min().item(), values.max().item()) if len(values) else None

    def choices(self, source: State | None, target: State | Node, step: Program) -> None:
        return None
