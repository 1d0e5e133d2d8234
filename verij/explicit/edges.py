"""Gathers the steps of states, as they are run, into a graph."""

import numpy as np

from verij.explicit.batch import Run
from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.graphs import StepGraph

_ERROR = -1


class Edges:
    """Until all states are known, the vertices that follow them count down from -1."""

    def __init__(self, labels: int = 0) -> None:
        self._size, self._width = 1, labels
        self._inner: list[tuple[Column, Column]] = []
        self._arrivals: list[tuple[Column, Column]] = []
        self._labels: list[list[Column]] = []
        self._singles: tuple[list[int], list[int]] = [], []
        self._controlled: list[slice] = []

    def add(self, batch: Column, run: Run) -> None:
        first, self._size = self._size, self._size + run.vertices - run.count
        names = np.concatenate((batch, ~np.arange(first, self._size))).astype(np.int32)
        self._controlled += [slice(first + e.start - run.count, first + e.stop - run.count) for e in run.controlled]
        for parents, children in run.links:
            is_live = run.is_live[children]
            self._inner.append((names[parents[is_live]], names[children[is_live]]))
        self._inner += [(names[origin], np.full(len(origin), _ERROR, np.int32)) for _, origin in run.failures()]
        self._arrivals += [(names.take(origin), targets) for origin, targets in run.done if targets is not None]
        self._labels += run.labels if self._width else ()

    def add_one(self, source: int, targets: list[int]) -> None:
        """Of a step without labels or players."""
        self._singles[0].extend([source] * len(targets))
        self._singles[1].extend(targets)

    def graph(self, states: int, deadlocks: Column) -> StepGraph:
        singles = np.array(self._singles, np.int32)
        plain = [(deadlocks, deadlocks), (singles[0], singles[1]), *self._inner]
        unlabelled = sum(len(each) for each, _ in plain)
        watch().reserve(8 * (unlabelled + sum(len(each) for each, _ in self._arrivals)))
        sources, targets = (
            np.concatenate(ends, dtype=np.int32, casting="same_kind")
            for ends in zip(*plain, *self._arrivals, strict=True)
        )
        for ends in (sources, targets) if self._inner else ():
            np.subtract(states - 1, ends, out=ends, where=ends < 0)
        is_controlled = np.zeros(states + self._size, np.bool_)
        for vertices in self._controlled:
            is_controlled[states:][vertices] = True
        labels = [
            np.concatenate([np.zeros(unlabelled, np.bool_), *(each[place] for each in self._labels)])
            for place in range(self._width)
        ]
        return StepGraph(states, sources, targets, is_controlled, labels)
