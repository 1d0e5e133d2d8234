"""Merges bisimilar vertices (Larsen and Skou, 1991), as when several like processes change places.

Signatures are refined as hashes (Blom and Orzan, STTT 7, 2005). That only proposes classes, which are then checked.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from verij.cores import side_by_side
from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.transitions import UNIT, Matrix, Transitions, row_block

_ROUNDS = 4  # between two counts of the classes
_MAX_ROUNDS = 240
_GAIN = 16  # how many times smaller the process must get
_CHUNK = 2**14  # vertices, whose rows fit the processor's cache
_CLOSE = 32 * UNIT  # sums of the same terms differ with the order of adding


class Quotient(NamedTuple):
    transitions: Transitions
    classes: Column  # of the vertices
    examples: Column  # a vertex of each class
    rows: Column  # the one that each of its rows copies


class _Chunk(NamedTuple):
    vertices: slice
    rows: slice
    owning: Matrix  # from its vertices to their rows


class Lumping:
    def __init__(self, system: Transitions, earnings: Sequence[Column]) -> None:
        """The earnings are those of the rows, and are kept."""
        self._system, self._earnings = system, earnings
        starts = np.arange(system.vertices + 1) if system.starts is None else system.starts
        ends = [*range(0, system.vertices, _CHUNK), system.vertices]
        self._chunks = [
            _Chunk(slice(a, b), slice(starts[a], starts[b]), _owning(starts[a : b + 1] - starts[a]))
            for a, b in pairwise(ends)
        ]
        self._layers = np.searchsorted(system.layers, np.arange(system.vertices), "right").astype(np.uint16)
        self._signatures = self._layers + np.uint64(1)
        self._last: Quotient | None = None
        self._is_hopeless = False

    def keeping(self, values: Sequence[Column]) -> Quotient | None:
        """A quotient in which states with different values stay apart, if it is much smaller. It refines the last."""
        if not (self._is_hopeless or (self._last and self._respects(self._last, values))):
            for each in values:
                self._signatures[: len(each)] = _mixed(self._signatures[: len(each)] + _hashed(each * 1.0))
            self._last = self._refined()
            self._is_hopeless = not (self._last and self._respects(self._last, values) and self._is_sound(self._last))
        return None if self._is_hopeless else self._last

    @staticmethod
    def _respects(quotient: Quotient, values: Sequence[Column]) -> bool:
        return all((each[quotient.examples[quotient.classes[: len(each)]]] == each).all() for each in values)

    def _refined(self) -> Quotient | None:
        system, count = self._system, 0
        blocks = side_by_side(
            lambda c: (c, _with_hashes(row_block(system.matrix, c.rows)), self._own(c.rows)), self._chunks
        )
        for _ in range(0, _MAX_ROUNDS, _ROUNDS):
            for _ in range(_ROUNDS):
                watch().poll()
                self._signatures = np.concatenate(side_by_side(lambda block: self._signed(*block), blocks))
            ordered = np.sort(self._signatures)
            distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
            if len(distinct) * _GAIN > system.vertices:
                return None
            if count == (count := len(distinct)):
                return self._quotient(np.searchsorted(distinct, self._signatures))
        return None

    def _signed(self, chunk: _Chunk, weights: Matrix, own: Column) -> Column:
        rows = weights @ self._signatures
        rows += own
        return _mixed(chunk.owning @ _mixed(rows) + self._signatures[chunk.vertices])

    def _own(self, rows: slice) -> Column:
        own = np.zeros(1, np.uint64)
        for each in self._earnings:
            own = _mixed(own + _hashed(each[rows]))
        return own

    def _quotient(self, classes: Column) -> Quotient:
        """Classes are numbered in the order of their first vertices, which keeps the layers."""
        system, examples = self._system, np.empty(int(classes.max()) + 1, np.intp)
        examples[classes[::-1]] = np.arange(len(classes))[::-1]
        order = np.argsort(examples)
        classes, examples = np.argsort(order).astype(np.int32)[classes], examples[order]
        merged, rows = system.merged(classes, system.rows_of(examples)[0])
        layers = tuple(np.searchsorted(examples, system.layers).tolist())
        transitions = Transitions(merged.matrix, merged.starts, layers, merged.exits, 2 * system.error + _CLOSE)
        return Quotient(transitions, classes, examples, rows)

    def _is_sound(self, quotient: Quotient) -> bool:
        """Whether each vertex has just the rows of its class."""
        small, classes = quotient.transitions, quotient.classes
        if (self._layers != self._layers[quotient.examples][classes]).any():
            return False
        theirs = self._ordered(small.matrix, small.owners, quotient.rows)
        counts = np.bincount(small.owners)
        for vertices, rows, _ in self._chunks:
            watch().poll()
            block = row_block(self._system.matrix, rows)
            mapped = csr_array(
                (block.data.copy(), classes[block.indices], block.indptr), (block.shape[0], small.vertices)
            )
            mapped.sum_duplicates()
            numbers, twins = np.arange(rows.start, rows.stop), theirs[small.rows_of(classes[vertices])[0]]
            owners = self._system.owners[rows]
            if (np.bincount(owners - owners[0]) != counts[classes[vertices]]).any():
                return False
            own = self._ordered(mapped, owners, numbers)
            if not all(self._agreement(mapped[own], small.matrix[twins], numbers[own], quotient.rows[twins])):
                return False
        return True

    def _ordered(self, matrix: Matrix, owners: Column, rows: Column) -> Column:
        """Each vertex's rows in an order that follows from their contents."""
        keys = _with_hashes(matrix) @ _hashed(np.arange(1.0, matrix.shape[1] + 1))
        for each in self._earnings:
            keys = _mixed(keys + _hashed(each[rows]))
        return np.argsort((owners - owners[0]).astype(np.uint64) << np.uint64(33) | keys >> np.uint64(31))

    def _agreement(self, a: Matrix, b: Matrix, a_rows: Column, b_rows: Column) -> Iterator[bool]:
        yield np.array_equal(a.indptr, b.indptr) and np.array_equal(a.indices, b.indices)
        for x, y in ((a.data, b.data), *((each[a_rows], each[b_rows]) for each in self._earnings)):
            yield bool((np.abs(x - y) <= _CLOSE * y).all())


def _owning(starts: Column) -> Matrix:
    return csr_array((np.ones(starts[-1], np.uint64), np.arange(starts[-1], dtype=np.int32), starts.astype(np.int32)))


def _with_hashes(matrix: Matrix) -> Matrix:
    hashed = row_block(matrix, slice(0, matrix.shape[0]))
    hashed.data = _hashed(matrix.data) | np.uint64(1)
    return hashed


def _hashed(numbers: Column) -> Column:
    """The last bits are rounded away."""
    return _mixed(_mixed(numbers.view(np.uint64) + np.uint64(11) >> np.uint64(4)))


def _mixed(words: Column) -> Column:
    words *= np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(29)
    return words
