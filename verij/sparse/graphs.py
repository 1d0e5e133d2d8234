"""Sets of numbered states, and the graph of their steps, which has vertices inside the steps too."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from verij.limits import watch
from verij.program.operators import Column
from verij.space import Force, Ranks
from verij.sparse.digraph import Adjacency

NEVER = np.iinfo(np.int32).max


class Mask:
    __slots__ = ("flags",)

    def __init__(self, flags: Column) -> None:
        self.flags = flags

    def __and__(self, other: Mask) -> Mask:
        return Mask(self.flags & other.flags)

    def __or__(self, other: Mask) -> Mask:
        return Mask(self.flags | other.flags)

    def __sub__(self, other: Mask) -> Mask:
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
        return Adjacency.of_edges(self.size, self.sources, self.targets)

    @cached_property
    def backward(self) -> Adjacency:
        return Adjacency.of_edges(self.size, self.targets, self.sources)

    @cached_property
    def degrees(self) -> Column:
        return np.bincount(self.sources, minlength=self.size).astype(np.int32)

    def attracted(self, targets: Mask, within: Mask, force: Force, depths: Column | None = None) -> Column:
        """Counts down each vertex's edges, so every edge is followed once (Liu and Smolka, ICALP 1998)."""
        is_game = force in (Force.ENVIRONMENT, Force.CONTROLLER)
        needs_all = self.is_controlled == (force is Force.ENVIRONMENT) if is_game else force is Force.NOBODY
        need = np.ones(self.size, np.int32)
        if np.any(needs_all):
            np.maximum(self.degrees, 1, out=need, where=needs_all)
        need[: self.states][~within.flags] = NEVER
        seeds = np.append(targets.numbers, self.states) if force is Force.ENVIRONMENT else targets.numbers
        need[seeds] = 0
        self.backward.spread(seeds, need, self.states, depths=depths)
        return np.asarray(need <= 0)

    def steered(self, ranks: Ranks[Mask]) -> StepGraph:
        """Without the controller's edges that are not among its best."""
        distances = np.full(self.size, -1, np.int32)
        distances[: self.states + 1] = NEVER
        ranked = ranks.states.numbers
        distances[ranked] = sum(each.flags[ranked].astype(np.int32) << place for place, each in enumerate(ranks.bits))
        distances[self.is_controlled] = NEVER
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
        need = np.ones(self.size, np.int32) if avoided is None else np.where(avoided, NEVER, 1).astype(np.int32)
        need[seeds] = 0
        self.forward.spread(seeds, need, self.states)
        return np.asarray(need <= 0)

    def among(self, vertices: Column) -> StepGraph:
        """Without the edges that touch any other vertex."""
        return self._keeping(vertices[self.sources] & vertices[self.targets])

    def _keeping(self, kept: Column) -> StepGraph:
        labels = [each[kept] for each in self.labels]
        return StepGraph(self.states, self.sources[kept], self.targets[kept], self.is_controlled, labels)
