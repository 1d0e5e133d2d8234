"""What follows from the graph of a process alone (Baier and Katoen, Principles of Model Checking, 2008, 10.6)."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.digraph import Adjacency
from verij.sparse.graphs import NEVER, StepGraph
from verij.sparse.transitions import Matrix, Transitions


class _Graph(StepGraph):
    """Where there are choices, each row is a vertex too, behind the others."""

    def __init__(self, of: Transitions) -> None:
        self._of, self._first_row = of, 0 if of.starts is None else of.vertices
        self.states, self.size, self.labels = of.states, self._first_row + of.rows, ()
        self.is_controlled = np.zeros(self.size, np.bool_)

    @cached_property
    def degrees(self) -> Column:
        of = self._of
        return np.concatenate(
            [np.diff(each) for each in (of.starts, of.matrix.indptr) if each is not None], dtype=np.int32
        )

    @cached_property
    def sources(self) -> Column:  # type: ignore[override]
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees)

    @cached_property
    def targets(self) -> Column:  # type: ignore[override]
        of = self._of
        rows = np.arange(of.vertices, self.size, dtype=np.int32)
        return np.concatenate((rows, of.matrix.indices), dtype=np.int32)

    @cached_property
    def forward(self) -> Adjacency:
        return Adjacency(self.degrees, self.targets)

    @cached_property
    def backward(self) -> Adjacency:
        """Transposing is several times quicker than sorting the edges."""
        of, matrix = self._of, self._of.matrix
        watch().reserve(10 * matrix.nnz)
        columns = csr_array((np.ones(matrix.nnz, np.bool_), matrix.indices, matrix.indptr), matrix.shape).tocsc()
        degrees, rows = np.diff(columns.indptr), columns.indices
        if of.starts is None:
            return Adjacency(degrees, rows)
        rows += self._first_row
        return Adjacency(np.concatenate((degrees, np.ones(of.rows, np.int32))), np.concatenate((rows, of.owners)))


class Structure:
    """Sets are flags for all vertices, or for all rows."""

    def __init__(self, transitions: Transitions) -> None:
        self._transitions, self.graph = transitions, _Graph(transitions)

    def attracted(
        self,
        targets: Column,
        within: Column,
        usable: Column | None = None,
        needs_all: Column | bool = False,
        taken: Column | None = None,
    ) -> tuple[Column, Column]:
        """The vertices from which one usable row, or all, may lead to the targets; and the rows that lead to those.

        `taken` gets, for each vertex that is added, the row that brings it nearer.
        """
        of = self._transitions
        need = np.where(within, 1, NEVER).astype(np.int32)
        if of.starts is None:
            need[slice(0) if usable is None else ~usable] = NEVER
        else:
            counts = np.bincount(of.owners if usable is None else of.owners[usable], minlength=of.vertices)
            need = np.where(needs_all & within, np.maximum(counts, 1), need).astype(np.int32)
            rows = np.ones(of.rows, np.int32) if usable is None else np.where(usable, 1, NEVER).astype(np.int32)
            need = np.concatenate((need, rows))
        seeds, parents = np.flatnonzero(targets), None if taken is None else np.full(len(need), -1, np.int32)
        need[seeds] = 0
        self.graph.backward.spread(seeds, need, of.vertices, parents=parents)
        found = need[: of.vertices] <= 0
        if taken is not None and parents is not None:
            added = np.flatnonzero(found & ~targets)
            taken[added] = added if of.starts is None else parents[added] - of.vertices
        return found, self.leading_to(found) if of.starts is None else need[of.vertices :] <= 0

    def leading_to(self, vertices: Column) -> Column:
        return np.asarray(self._transitions.matrix @ vertices.astype(np.float64) > 0)

    def ensurable(self, targets: Column, within: Column) -> Column:
        """Where a scheduler can get to the targets with probability 1."""
        able = within | targets
        while True:
            lost, risky = self.attracted(~able, able & ~targets, needs_all=True)
            still_able, _ = self.attracted(targets, able & ~lost, ~risky)
            if (still_able | lost).all():
                return still_able
            able = still_able

    def end_components(self, usable: Column) -> tuple[Column, Column]:
        """A number for each vertex, which those in a maximal end component share, and the rows inside components."""
        of, everywhere = self._transitions, np.ones(self._transitions.vertices, np.bool_)
        usable = usable & (of.exits == 0)
        while True:
            is_stuck = np.bincount(of.owners[usable], minlength=of.vertices) == 0
            usable &= ~self.attracted(is_stuck, everywhere, usable, needs_all=True)[1]
            if not usable.any():
                return np.arange(of.vertices), usable
            rows = np.flatnonzero(usable)
            entries = of.matrix[rows].tocoo()
            sources = of.owners[rows][entries.row]
            numbers = components(csr_array((entries.data, (sources, entries.col)), (of.vertices,) * 2))
            leaving = rows[entries.row[numbers[sources] != numbers[entries.col]]]
            if not len(leaving):
                return numbers, usable
            usable[leaving] = False


def components(matrix: Matrix) -> Column:
    """A number for each vertex, which those in a strongly connected component share."""
    from scipy.sparse.csgraph import connected_components

    return np.asarray(connected_components(matrix, connection="strong")[1])
