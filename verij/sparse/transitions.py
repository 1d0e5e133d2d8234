"""A Markov chain or decision process as a matrix, whose rows are distributions over vertices."""

from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from verij.cores import side_by_side
from verij.frozen import frozen
from verij.limits import watch
from verij.program.operators import Column

Matrix = Any  # scipy's csr_array
_WORTH_THREADS, _PIECES = 300_000, 4  # entries, and the parts that they then come in
_FEW_ROWS = 6  # of a vertex, up to which numpy's reduceat is slower than a pass for each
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
        return self._picker(of_rows, is_max)

    @cached_property
    def _picker(self) -> _Picker:
        return _Picker(self.starts)

    def _block(self, first: int, last: int) -> _Block:
        starts = None if self.starts is None else self.starts[first : last + 1]
        rows = slice(first, last) if starts is None else slice(starts[0], starts[-1])
        picker = _Picker(None if starts is None else starts - starts[0])
        return _Block(slice(first, last), rows, row_block(self.matrix, rows), picker)

    @cached_property
    def _blocks(self) -> list[_Block]:
        return [self._block(first, last) for first, last in pairwise((0, *self.layers))]

    @cached_property
    def _pieces(self) -> list[list[_Block]]:
        """Each layer in parts with about as many entries, for threads. They do not depend on the machine."""
        found = []
        for block in self._blocks:
            ends = block.matrix.indptr if block.best.starts is None else block.matrix.indptr[block.best.starts]
            count = _PIECES if block.matrix.nnz > _WORTH_THREADS else 1
            cuts = np.searchsorted(ends, np.arange(1, count) * (block.matrix.nnz / count)) + block.vertices.start
            bounds = sorted({block.vertices.start, *cuts.tolist(), block.vertices.stop})
            found.append([self._block(*each) for each in pairwise(bounds)] if count > 1 else [block])
        return found

    def step(self, values: Column, is_max: bool = True, earned: Column | None = None) -> Column:
        """For each state, the expected value after a step, plus what the rows on the way have earned."""
        values = self.inside(values, is_max, earned)
        if len(pieces := self._pieces[0]) == 1:
            return pieces[0].after(values, is_max, earned)
        return _filled(np.empty(self.states), pieces, values, is_max, earned)

    def inside(self, values: Column, is_max: bool, earned: Column | None) -> Column:
        """The states' values, followed by those that the vertices inside the steps then have."""
        watch().poll()
        if self.vertices > self.states:
            values, of_states = np.empty(self.vertices), values
            values[: self.states] = of_states
            for pieces in self._pieces[:0:-1]:
                _filled(values, pieces, values, is_max, earned)
        return values

    def push(self, mass: Column) -> Column:
        """In a chain, the distribution after a step."""
        watch().poll()
        if self.vertices == self.states:
            return self._transposed.step(mass)
        arrived = mass @ self._blocks[0].matrix
        for block in self._blocks[1:]:
            arrived += arrived[block.vertices] @ block.matrix
        return np.asarray(arrived[: self.states])

    @cached_property
    def _transposed(self) -> Transitions:
        """Threads can share its rows, but not a product from the left."""
        watch().reserve(12 * self.matrix.nnz)
        return replace(self, matrix=self.matrix.T.tocsr())

    def flattened(self) -> Transitions:
        """A chain with its factors multiplied out."""
        if self.vertices == self.states:
            return self
        matrix, exits = self._blocks[0].matrix, self.exits[: self.states]
        for vertices, rows, factor, _ in self._blocks[1:]:
            entering = matrix[:, vertices]
            watch().reserve(24 * int(np.diff(factor.indptr)[entering.indices].sum()))
            is_kept = np.ones(self.vertices)
            is_kept[vertices] = 0
            matrix, exits = (matrix * is_kept).tocsr() + entering @ factor, exits + entering @ self.exits[rows]
        matrix = matrix[:, : self.states]
        error = self.rounding + UNIT * int(np.diff(matrix.indptr).max(initial=0))
        return Transitions(matrix, None, (self.states,), exits, error)

    def unlayered(self) -> Transitions:
        """Every vertex counts as a state, which changes nothing where steps are not counted."""
        return replace(self, layers=(self.vertices,))

    def restricted(self, vertices: Column, usable: Column | None = None) -> tuple[Transitions, Column]:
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

    def merged(self, classes: Column, rows: Column) -> tuple[Transitions, Column]:
        """With a vertex for each class, which has those of the rows that its members own."""
        count, owners = int(classes.max()) + 1, classes[self.owners[rows]]
        rows = rows[np.argsort(owners, kind="stable")]
        kept = self.matrix[rows]
        matrix = csr_array((kept.data, classes[kept.indices].astype(np.int32), kept.indptr), (len(rows), count))
        matrix.sum_duplicates()
        return Transitions(matrix, starts_of(owners, count), (count,), self.exits[rows], self.error), rows

    def under(self, policy: Column) -> Transitions:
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


class _Picker:
    """Gives each vertex the best of its rows' values."""

    def __init__(self, starts: Column | None) -> None:
        self.starts = starts

    @cached_property
    def _places(self) -> list[Column | slice]:
        """Each vertex's first row, its second and so on, or its last; none if some have far more rows than others."""
        assert self.starts is not None
        counts = np.diff(self.starts)
        most = int(counts.max(initial=0))
        if most == counts.min(initial=most):
            return [slice(k, None, most) for k in range(most)] if most <= _FEW_ROWS else []
        return [self.starts[:-1] + np.minimum(counts - 1, k) for k in range(most)] if most <= _FEW_ROWS else []

    def __call__(self, of_rows: Column, is_max: bool) -> Column:
        better = np.maximum if is_max else np.minimum
        if self.starts is None:
            return of_rows
        if not self._places:
            return better.reduceat(of_rows, self.starts[:-1])
        return reduce(better, (of_rows[each] for each in self._places))


class _Block(NamedTuple):
    vertices: slice
    rows: slice
    matrix: Matrix
    best: _Picker

    def after(self, values: Column, is_max: bool, earned: Column | None) -> Column:
        of_rows = self.matrix @ values
        if earned is not None:
            of_rows += earned[self.rows]
        return self.best(of_rows, is_max)


def _filled(found: Column, pieces: list[_Block], values: Column, is_max: bool, earned: Column | None) -> Column:
    def fill(piece: _Block) -> None:
        found[piece.vertices] = piece.after(values, is_max, earned)

    side_by_side(fill, pieces)
    return found
