"""Searching listed states, and the extensions of their graph that remember something of the run."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from verij.limits import watch
from verij.program.graph import State
from verij.program.operators import Column
from verij.space import Force, Move
from verij.sparse.digraph import Adjacency
from verij.sparse.graphs import NEVER, Mask, StepGraph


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
        need[: self.steps.states][~within.flags] = NEVER
        need[seeds.numbers] = 0
        return need

    def product(self, moves: Sequence[Move[Mask]], starts: Mask) -> ExplicitExtension:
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
        if inner + phases * steps.size > NEVER:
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
