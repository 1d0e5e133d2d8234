"""Removing vertices without ever subtracting (Grassmann, Taksar and Heyman, Operations Research 33(5), 1985).

However badly a system is conditioned, a relative error e in the entries of one row changes each solution by at most 2e
(O'Cinneide, Numerische Mathematik 65, 1993). Adding that up over all rows that are rounded bounds the error.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.sparse import csr_array, eye_array

from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.structure import components
from verij.sparse.transitions import UNIT, Matrix, Transitions, starts_of


class Effort(NamedTuple):
    entries: int  # up to which the matrix may fill, if it had fewer
    share: float  # of the vertices that a round must remove
    dense: int  # vertices that are solved as a full matrix
    band: float = 0  # multiplications, for solving more of them as a band matrix


MODEST, UTMOST = Effort(100_000, 0.04, 500), Effort(40_000_000, 0.0, 1500, 3e10)
_CALL_COST = 10_000  # of removing one vertex of a band, in multiplications


class _Round(NamedTuple):
    removed: Column  # flags of the vertices
    removed_rows: Column
    kept_rows: Column
    entering: Matrix  # from kept rows to removed vertices
    leaving: Matrix  # from those to kept vertices
    totals: Column  # of the kept rows without their loops


def without_loops(system: Transitions) -> tuple[Transitions, Column]:
    """Each row as it is once its vertex is left, and the probability of that."""
    matrix = system.matrix
    is_loop = matrix.indices == system.of_entries(system.owners)
    if not is_loop.any():
        return system, np.ones(system.rows)
    matrix = matrix.copy()
    matrix.data[is_loop] = 0
    matrix.eliminate_zeros()
    totals = matrix @ np.ones(system.vertices) + system.exits
    matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
    exits = np.where(totals > 0, system.exits / totals, 1)
    return replace(system, matrix=matrix, exits=exits, error=2 * system.error), totals


class Reduction:
    """Of x = b + A x, where a vertex with several rows takes the best. Only vertices with one row are removed."""

    def __init__(self, system: Transitions, effort: Effort) -> None:
        self.error = 2 * system.vertices * system.error
        self.kept = np.arange(system.vertices)
        self.direct: Callable[[Column], Column] | None = None  # solves the rest, if that is easy
        self._rounds: list[_Round] = []
        is_chain, limit = system.starts is None, max(effort.entries, system.matrix.nnz)
        if is_chain and system.vertices > effort.dense:
            self.direct = self._substitution(system)
            if not self.direct and effort.band and (band := narrow_band(system, effort.band)):
                self.direct = self._banded(system, *band)
        while not self.direct and system.vertices > (effort.dense if is_chain else 1):
            removed = removable(system, limit, effort.share)
            if not removed.any() or removed.all():
                break
            system, self.kept = self._without(system, removed), self.kept[~removed]
        if not self.direct and system.starts is None and system.vertices <= effort.dense:
            self.direct = self._banded(system, np.arange(system.vertices), system.vertices - 1)
        self.rest = system

    def solve(self, b: Column, solve_rest: Callable[[Column], Column]) -> Column:
        rest, saved = self.reduced(b)
        return self.expanded(solve_rest(rest), saved)

    def reduced(self, b: Column) -> tuple[Column, list[Column]]:
        saved = []
        for each in self._rounds:
            saved.append(b[each.removed_rows])
            b = (b[each.kept_rows] + each.entering @ saved[-1]) / each.totals
        return b, saved

    def expanded(self, x: Column, saved: list[Column]) -> Column:
        for each, b in zip(self._rounds[::-1], saved[::-1], strict=True):
            rest, x = x, np.empty(len(each.removed))
            x[~each.removed], x[each.removed] = rest, b + each.leaving @ rest
        return x

    def _without(self, system: Transitions, removed: Column) -> Transitions:
        watch().poll()
        watch().reserve(48 * system.matrix.nnz)
        is_removed, kept = removed[system.owners], np.flatnonzero(~removed)
        removed_rows, kept_rows = np.flatnonzero(is_removed), np.flatnonzero(~is_removed)
        staying = system.matrix[kept_rows]
        entering, leaving = staying[:, np.flatnonzero(removed)], system.matrix[removed_rows][:, kept]
        matrix = staying[:, kept] + entering @ leaving
        exits = system.exits[kept_rows] + entering @ system.exits[removed_rows]
        starts = starts_of((np.cumsum(~removed) - 1)[system.owners[kept_rows]], len(kept))
        lengths = np.diff(matrix.indptr) + np.diff(entering.indptr)
        self.error += 2 * UNIT * (int(lengths.sum()) + leaving.nnz + 4 * system.rows)
        error = UNIT * (4 + int(lengths.max(initial=0)))
        rest, totals = without_loops(Transitions(matrix, starts, (len(kept),), exits, error))
        self._rounds.append(_Round(removed, removed_rows, kept_rows, entering, leaving, totals))
        return rest

    def _substitution(self, system: Transitions) -> Callable[[Column], Column] | None:
        """For a chain without cycles."""
        from scipy.sparse.linalg import spsolve_triangular

        places, matrix = components(system.matrix), system.matrix
        if places.max() + 1 < system.vertices or (places[matrix.indices] > system.of_entries(places)).any():
            return None
        moved = matrix[np.argsort(places)]
        lower = eye_array(len(places), format="csr") - csr_array(
            (moved.data, places[moved.indices], moved.indptr), matrix.shape
        )

        def solve(b: Column) -> Column:
            ordered = np.empty(len(b))
            ordered[places] = b
            return np.asarray(spsolve_triangular(lower, ordered, unit_diagonal=True, overwrite_b=True)[places])

        return solve

    def _banded(self, system: Transitions, places: Column, width: int) -> Callable[[Column], Column]:
        """Removes the vertices in the order of their places, in which no entry is farther than `width` from its row."""
        size, entries = system.vertices, system.matrix.tocoo()
        watch().reserve(8 * size * (2 * width + 1))
        band, exits, totals = np.zeros(size * (2 * width + 1)), np.empty(size), np.empty(size)
        table = as_strided(band[width:], (size, size), (2 * width * band.itemsize, band.itemsize))
        table[places[entries.row], places[entries.col]], exits[places] = entries.data, system.exits
        for k in range(size):
            watch().poll()
            near = slice(k + 1, k + 1 + width)
            row, column = table[k, near], table[near, k]
            totals[k] = math.fsum([*row.tolist(), exits[k]])
            row /= totals[k]
            table[near, near] += column[:, None] * row
            exits[near] += column * (exits[k] / totals[k])
        self.error += 10 * UNIT * size * (width + 1)

        def solve(b: Column) -> Column:
            x = np.empty(size)
            x[places] = b
            for k in range(size):
                x[k] /= totals[k]
                x[k + 1 : k + 1 + width] += table[k + 1 : k + 1 + width, k] * x[k]
            for k in reversed(range(size)):
                x[k] += table[k, k + 1 : k + 1 + width] @ x[k + 1 : k + 1 + width]
            return np.asarray(x[places])

        return solve


def band_of(chain: Transitions) -> tuple[Column, int]:
    """Places that keep the entries near the diagonal (Cuthill and McKee, 1969), and how near."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    places = np.argsort(reverse_cuthill_mckee(chain.matrix))
    return places, int(np.abs(chain.of_entries(places) - places[chain.matrix.indices]).max(initial=0))


def narrow_band(chain: Transitions, work: float) -> tuple[Column, int] | None:
    """The band, if eliminating within it takes no more work than that."""
    places, width = band_of(chain)
    fits = 16 * chain.vertices * width < watch().memory / 4
    return (places, width) if fits and chain.vertices * (width**2 + _CALL_COST) <= work else None


def removable(system: Transitions, limit: int, share: float) -> Column:
    """Vertices that are cheap to remove, no two of them neighbours; none unless they are a good share and fit."""
    matrix, size = system.matrix, system.vertices
    entering = np.bincount(matrix.indices, minlength=size)
    leaving = np.bincount(system.owners, np.diff(matrix.indptr), size)
    growth = entering * leaving - entering - leaving
    is_single = np.bincount(system.owners, minlength=size) == 1
    cheapest = np.sort(growth[is_single])
    affordable = int(np.count_nonzero(np.cumsum(cheapest) <= 3 * (limit - matrix.nnz)))
    if affordable <= 2 * share * size:
        return np.zeros(size, np.bool_)
    ranks = np.where(is_single, growth + np.random.default_rng(0).random(size), np.inf)
    picked = is_single & (growth <= max(cheapest[(affordable - 1) // 2], 0))
    sources = system.of_entries(system.owners)
    among = np.flatnonzero(picked[sources] & picked[matrix.indices])
    sources, targets = sources[among], matrix.indices[among]
    picked[np.where(ranks[sources] > ranks[targets], sources, targets)] = False
    return np.asarray(picked & (np.count_nonzero(picked) >= share * size))
