"""Processes whose states are those of another, with some memory."""

import numpy as np
from scipy.sparse import csr_array

from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.digraph import sorted_set
from verij.sparse.transitions import Transitions


def product_of(base: Transitions, onward: Column, starts: Column) -> tuple[Transitions, Column, Column, Column]:
    """With an automaton that goes from phase q to `onward[q, s]` as state s is left.

    Also gives the base's row for each row, and each state's base state and phase. The starts come first.
    """
    size = base.vertices
    watch().reserve(12 * len(onward) * size)

    def successors(pairs: Column) -> tuple[Column, Column, Column | None]:
        phases, vertices = np.divmod(pairs, size)
        is_state = vertices < base.states
        phases[is_state] = onward[phases[is_state], vertices[is_state]]
        rows, firsts = base.rows_of(vertices)
        counts = base.matrix.indptr[rows + 1] - base.matrix.indptr[rows]
        phases = np.repeat(phases if firsts is None else np.repeat(phases, np.diff(firsts)), counts)
        return phases * size + base.matrix.indices[_entries(base, rows)], rows, firsts

    numbers = np.full(len(onward) * size, -1, np.int32)
    waves = [starts.astype(np.int64)]
    while len(waves[-1]):
        watch().poll()
        numbers[waves[-1]] = 0
        found = successors(waves[-1])[0]
        waves.append(sorted_set(found[numbers[found] < 0]))
    pairs = np.concatenate(waves)
    depths = np.searchsorted(base.layers, pairs % size, "right")
    pairs = pairs[np.argsort(depths, kind="stable")]
    numbers[pairs] = np.arange(len(pairs))
    targets, rows, firsts = successors(pairs)
    kept = base.matrix[rows]
    matrix = csr_array((kept.data, numbers[targets], kept.indptr), (len(rows), len(pairs)))
    layers = tuple(dict.fromkeys(np.cumsum(np.bincount(depths)).tolist()))
    phases, states = np.divmod(pairs[: layers[0]], size)
    return Transitions(matrix, firsts, layers, base.exits[rows], base.error), rows, states, phases


def rearranged(base: Transitions, states: Column) -> tuple[Transitions, Column]:
    """With the rows of these states in place of the first layer; the columns must fit that already."""
    rows, starts = base.rows_of(np.concatenate((states, np.arange(base.states, base.vertices))))
    layers = tuple(end + len(states) - base.states for end in base.layers)
    return Transitions(base.matrix[rows], starts, layers, base.exits[rows], base.error), rows


def _entries(base: Transitions, rows: Column) -> Column:
    firsts = base.matrix.indptr[rows]
    counts = base.matrix.indptr[rows + 1] - firsts
    ends = np.cumsum(counts)
    return np.asarray(np.arange(counts.sum()) + np.repeat(firsts - ends + counts, counts))
