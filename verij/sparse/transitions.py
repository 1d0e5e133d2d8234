"""A Markov chain or decision process as a matrix, whose rows are distributions over vertices."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from verij.frozen import frozen
from verij.limits import watch
from verij.program.operators import Column

Matrix = Any  # scipy's csr_array
UNIT = 2.0**-53  # the relative error of one operation
UNDERFLOW = 1e-305  # more than a row's product can lose to it
FLOOR = 1e-288  # stands in for smaller values, so that what underflow loses in a very long run still counts


@frozen
class Transitions:
    """The first vertices are the states. The others lie inside steps, in layers that lead only to later ones.

    A step then is a product of sparse factors, and its choices can follow chance and see how it fell.
    """

    matrix: Matrix
    starts: Column | None  # of each vertex's rows, of which a scheduler picks one; None if each has just one
    layers: tuple[int, ...]  # where each ends, that of the states first
    exits: Column  # what each row lacks to 1, which subtracting would not tell precisely
    error: float  # relative, of an entry and of a row's product with a vector

    @property
    def states(self) -> int:
        return self.layers[0]

    @property
    def vertices(self) -> int:
        return self.layers[-1]

    @property
    def rows(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def rounding(self) -> float:
        """The relative error of a whole step."""
        return self.error * len(self.layers)

    @cached_property
    def owners(self) -> Column:
        vertices = np.arange(self.vertices, dtype=np.int32)
        return vertices if self.starts is None else np.repeat(vertices, np.diff(self.starts))

    def of_entries(self, of_rows: Column) -> Column:
        return np.repeat(of_rows, np.diff(self.matrix.indptr))

    def rows_of(self, vertices: Column) -> tuple[Column, Column | None]:
        """Their rows, and where those of each start among them."""
        if self.starts is None:
            return vertices, None
        counts = self.starts[vertices + 1] - self.starts[vertices]
        starts = np.concatenate(([0], np.cumsum(counts)))
        return np.arange(starts[-1]) + np.repeat(self.starts[vertices] - starts[:-1], counts), starts

    def best(self, of_rows: Column, is_max: bool) -> Column:
        return _best(of_rows, self.starts, is_max)

    @cached_property
    def _blocks(self) -> list[tuple[slice, slice, Matrix, Column | None]]:
        blocks = []
        for first, last in pairwise((0, *self.layers)):
            starts = None if self.starts is None else self.starts[first : last + 1]
            rows = slice(first, last) if starts is None else slice(starts[0], starts[-1])
            blocks.append(
                (slice(first, last), rows, row_block(self.matrix, rows), None if starts is None else starts - starts[0])
            )
        return blocks

    def step(self, values: Column, is_max: bool = True, earned: Column | None = None) -> Column:
        """For each state, the expected value after a step, plus what the rows on the way have earned."""
        values = self.inside(values, is_max, earned)
        return self._through(self._blocks[0], values, is_max, earned)

    def inside(self, values: Column, is_max: bool, earned: Column | None) -> Column:
        """The states' values, followed by those that the vertices inside the steps then have."""
        watch().poll()
        if self.vertices > self.states:
            values = np.concatenate((values, np.empty(self.vertices - self.states)))
            for block in self._blocks[:0:-1]:
                values[block[0]] = self._through(block, values, is_max, earned)
        return values

    @staticmethod
    def _through(
        block: tuple[slice, slice, Matrix, Column | None], values: Column, is_max: bool, earned: Column | None
    ) -> Column:
        _, rows, matrix, starts = block
        of_rows = matrix @ values
        if earned is not None:
            of_rows += earned[rows]
        return _best(of_rows, starts, is_max)

    def push(self, mass: Column) -> Column:
        """In a chain, the distribution after a step."""
        watch().poll()
        arrived = mass @ self._blocks[0][2]
        for vertices, _, matrix, _ in self._blocks[1:]:
            arrived += arrived[vertices] @ matrix
        return np.asarray(arrived[: self.states])

    def flattened(self) -> "Transitions":
        """A chain with its factors multiplied out."""
        if self.vertices == self.states:
            return self
        matrix, exits = self._blocks[0][2], self.exits[: self.states]
        for vertices, rows, factor, _ in self._blocks[1:]:
            entering = matrix[:, vertices]
            watch().reserve(24 * int(np.diff(factor.indptr)[entering.indices].sum()))
            is_kept = np.ones(self.vertices)
            is_kept[vertices] = 0
            matrix, exits = (matrix * is_kept).tocsr() + entering @ factor, exits + entering @ self.exits[rows]
        matrix = matrix[:, : self.states]
        error = self.rounding + UNIT * int(np.diff(matrix.indptr).max(initial=0))
        return Transitions(matrix, None, (self.states,), exits, error)

    def unlayered(self) -> "Transitions":
        """Every vertex counts as a state, which changes nothing where steps are not counted."""
        return replace(self, layers=(self.vertices,))

    def restricted(self, vertices: Column, usable: Column | None = None) -> tuple["Transitions", Column]:
        """Among the flagged vertices, with the numbers of its rows here. What leads elsewhere counts as an exit."""
        is_kept = vertices[self.owners] if usable is None else vertices[self.owners] & usable
        rows = np.flatnonzero(is_kept)
        if len(rows) == self.rows and vertices.all():
            return self, rows
        watch().reserve(24 * self.matrix.nnz)
        matrix, places = self.matrix[rows], np.concatenate(([0], np.cumsum(vertices)))
        exits = self.exits[rows] + matrix @ (~vertices).astype(np.float64)
        starts = None if self.starts is None else starts_of(places[self.owners[rows]], int(places[-1]))
        layers = tuple(dict.fromkeys(places[list(self.layers)].tolist()))
        return Transitions(matrix[:, np.flatnonzero(vertices)], starts, layers, exits, self.error), rows

    def merged(self, classes: Column, rows: Column) -> tuple["Transitions", Column]:
        """With a vertex for each class, which has those of the rows that its members own."""
        count, owners = int(classes.max()) + 1, classes[self.owners[rows]]
        rows = rows[np.argsort(owners, kind="stable")]
        kept = self.matrix[rows]
        matrix = csr_array((kept.data, classes[kept.indices].astype(np.int32), kept.indptr), (len(rows), count))
        matrix.sum_duplicates()
        return Transitions(matrix, starts_of(owners, count), (count,), self.exits[rows], self.error), rows

    def under(self, policy: Column) -> "Transitions":
        """The chain in which each vertex takes this row."""
        return Transitions(self.matrix[policy], None, self.layers, self.exits[policy], self.error)


def starts_of(owners: Column, vertices: int) -> Column | None:
    counts = np.bincount(owners, minlength=vertices)
    return None if (counts == 1).all() else np.concatenate(([0], np.cumsum(counts)))


def row_block(matrix: Matrix, rows: slice) -> Matrix:
    """Shares the entries, which slicing would copy."""
    block, pointers = csr_array((rows.stop - rows.start, matrix.shape[1])), matrix.indptr[rows.start : rows.stop + 1]
    entries = slice(pointers[0], pointers[-1])
    block.data, block.indices, block.indptr = matrix.data[entries], matrix.indices[entries], pointers - pointers[0]
    return block


def _best(of_rows: Column, starts: Column | None, is_max: bool) -> Column:
    return of_rows if starts is None else (np.maximum if is_max else np.minimum).reduceat(of_rows, starts[:-1])
