"""Searching numbered states: sets are masks, and steps a graph with vertices inside the steps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from verij.explicit.digraph import Adjacency
from verij.limits import watch
from verij.program.graph import State
from verij.program.operators import Column
from verij.space import Force, Move, Ranks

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

    def __init__(
        self, states: int, sources: Column, targets: Column, is_controlled: Column, labels: Sequence[Column] = ()
    ) -> None:
        self.states, self.size, self.is_controlled = states, len(is_controlled), is_controlled
        self.sources, self.targets, self.labels = sources, targets, labels  # of the edges

    @cached_property
    def forward(self) -> Adjacency:
        return Adjacency(self.size, self.sources, self.targets)

    @cached_property
    def backward(self) -> Adjacency:
        return Adjacency(self.size, self.targets, self.sources)

    @cached_property
    def degrees(self) -> Column:
        return np.bincount(self.sources, minlength=self.size).astype(np.int32)

    def attracted(self, targets: Mask, within: Mask, force: Force, depths: Column | None = None) -> Column:
        """Counts down each vertex's edges, so every edge is followed once (Liu and Smolka, ICALP 1998)."""
        is_game = force in (Force.ENVIRONMENT, Force.CONTROLLER)
        needs_all = self.is_controlled == (force is Force.ENVIRONMENT) if is_game else force is Force.NOBODY
        need = np.where(needs_all, np.maximum(self.degrees, 1), 1).astype(np.int32)
        need[: self.states][~within.flags] = _NEVER
        seeds = np.append(targets.numbers, self.states) if force is Force.ENVIRONMENT else targets.numbers
        need[seeds] = 0
        self.backward.spread(seeds, need, self.states, depths=depths)
        return np.asarray(need <= 0)

    def steered(self, ranks: Ranks[Mask]) -> "StepGraph":
        """Without the controller's edges that are not among its best."""
        distances = np.full(self.size, -1, np.int32)
        distances[: self.states + 1] = _NEVER
        ranked = ranks.states.numbers
        distances[ranked] = sum(each.flags[ranked].astype(np.int32) << place for place, each in enumerate(ranks.bits))
        distances[self.is_controlled] = _NEVER
        is_inside = self.sources > self.states
        sources, targets = self.sources[is_inside], self.targets[is_inside]
        while len(sources):  # no cycle stays inside a step, so some vertex always has all its successors settled
            watch().poll()
            is_open, must_wait = np.zeros((2, self.size), np.bool_)
            is_open[sources] = True
            must_wait[sources[is_open[targets]]] = True
            waits, is_ours = must_wait[sources], self.is_controlled[sources]
            for best, edges in ((np.minimum, ~waits & is_ours), (np.maximum, ~waits & ~is_ours)):
                best.at(distances, sources[edges], distances[targets[edges]])
            sources, targets = sources[waits], targets[waits]
        return self._keeping(~self.is_controlled[self.sources] | (distances[self.sources] == distances[self.targets]))

    def reached(self, seeds: Column, avoided: Column | None = None) -> Column:
        need = np.ones(self.size, np.int32) if avoided is None else np.where(avoided, _NEVER, 1).astype(np.int32)
        need[seeds] = 0
        self.forward.spread(seeds, need, self.states)
        return np.asarray(need <= 0)

    def among(self, vertices: Column) -> "StepGraph":
        """Without the edges that touch any other vertex."""
        return self._keeping(vertices[self.sources] & vertices[self.targets])

    def _keeping(self, kept: Column) -> "StepGraph":
        labels = [each[kept] for each in self.labels]
        return StepGraph(self.states, self.sources[kept], self.targets[kept], self.is_controlled, labels)


class ExplicitGraph(ABC):
    initial: Mask
    states: Mask

    @property
    @abstractmethod
    def steps(self) -> StepGraph: ...

    @abstractmethod
    def state(self, number: int) -> State: ...

    @abstractmethod
    def only(self, state: State) -> Mask: ...

    def mask(self, numbers: Column | int) -> Mask:
        flags = np.zeros(len(self.states.flags), np.bool_)
        flags[numbers] = True
        return Mask(flags)

    def count(self, states: Mask) -> int:
        return int(np.count_nonzero(states.flags))

    def pick(self, states: Mask) -> State:
        return self.state(int(states.flags.argmax()))

    def _one_step(self, adjacency: Adjacency, seeds: Mask) -> Mask:
        need = np.ones(self.steps.size, np.int32)
        adjacency.spread(seeds.numbers, need, self.steps.states, one_step=True)
        return Mask(need[: self.steps.states] <= 0) & self.states

    def pre(self, targets: Mask) -> Mask:
        return self._one_step(self.steps.backward, targets)

    def post(self, sources: Mask) -> Mask:
        return self._one_step(self.steps.forward, sources)

    def attractor(self, targets: Mask, within: Mask, force: Force) -> Mask:
        return Mask(self.steps.attracted(targets, within, force)[: self.steps.states])

    def path(self, sources: Mask, within: Mask, targets: Mask, is_shortest: bool = True) -> list[State] | None:
        if sources & targets:
            return [self.pick(sources & targets)]
        if not targets:
            return None
        # Backward from the targets, so that the edges followed are those that the other fixed points use.
        steps, need = self.steps, self._need(targets, within)
        onward = np.full(steps.size, -1, np.int32)
        first = steps.backward.spread(targets.numbers, need, steps.states, parents=onward, goal=sources.flags)
        if not sources.flags[first]:
            return None
        vertices = [first]
        while onward[vertices[-1]] >= 0:
            vertices.append(int(onward[vertices[-1]]))
        return [self.state(vertex) for vertex in vertices if vertex < steps.states]

    def farthest(self, sources: Mask, within: Mask) -> Mask:
        return self.mask(self.steps.forward.spread(sources.numbers, self._need(sources, within), self.steps.states))

    def _need(self, seeds: Mask, within: Mask) -> Column:
        need = np.ones(self.steps.size, np.int32)
        need[: self.steps.states][~within.flags] = _NEVER
        need[seeds.numbers] = 0
        return need

    def product(self, moves: Sequence[Move[Mask]], starts: Mask) -> "ExplicitExtension":
        """A move leads from a pair to a copy of the whole graph, whose steps end in the pairs of the next phase."""
        steps, count = self.steps, self.steps.states
        phases = 1 + max((move.target for move in moves), default=0)
        inner = phases * count + 1
        watch().reserve(phases * 40 * (len(steps.sources) + steps.size))
        edges = [(np.zeros(0, np.int64),) * 2]
        leaving = np.zeros((phases, steps.size), np.bool_)
        leaving[:, count:] = True
        for source, guard, target in moves:
            numbers = guard.numbers
            leaving[target, numbers] = True
            edges.append((numbers + source * count, numbers + inner + target * steps.size))
        for phase in range(phases):
            watch().poll()
            kept, copy = leaving[phase, steps.sources], inner + phase * steps.size
            targets = steps.targets[kept].astype(np.int64)
            edges.append(
                (steps.sources[kept] + np.int64(copy), targets + np.where(targets < count, phase * count, copy))
            )
        if inner + phases * steps.size > _NEVER:
            raise watch().out_of_memory()
        sources, targets = (
            np.concatenate(each, dtype=np.int32, casting="same_kind") for each in zip(*edges, strict=True)
        )
        whole = StepGraph(inner - 1, sources, targets, np.zeros(inner + phases * steps.size, np.bool_))
        is_kept = whole.reached(starts.numbers)
        is_kept[whole.states] = True
        pairs, names = np.flatnonzero(is_kept[: whole.states]), np.cumsum(is_kept, dtype=np.int32) - 1
        used = whole.among(is_kept)
        compact = StepGraph(len(pairs), names[used.sources], names[used.targets], np.zeros(names[-1] + 1, np.bool_))
        return ExplicitExtension(self, compact, names[starts.numbers], pairs % count, [pairs // count])


class ExplicitExtension(ExplicitGraph):
    def __init__(
        self, base: ExplicitGraph, steps: StepGraph, initial: Column, origins: Column, memory: Sequence[Column]
    ) -> None:
        self._base, self._steps, self._origins, self._memory = base, steps, origins, memory
        self.states = Mask(np.ones(len(origins), np.bool_))
        self.initial = self.mask(initial)

    @property
    def steps(self) -> StepGraph:
        return self._steps

    def state(self, number: int) -> State:
        return (*self._base.state(int(self._origins[number])), *(int(each[number]) for each in self._memory))

    def only(self, state: State) -> Mask:
        width = len(state) - len(self._memory)
        found = self.lifted(self._base.only(state[:width]))
        for column, value in zip(self._memory, state[width:], strict=True):
            found &= Mask(column == value)
        return found

    def lifted(self, states: Mask) -> Mask:
        return Mask(states.flags[self._origins])

    def lowered(self, states: Mask) -> Mask:
        return self._base.mask(self._origins[states.flags])

    def remembering(self, values: Iterable[int], place: int = 0) -> Mask:
        return Mask(np.isin(self._memory[place], list(values)))
