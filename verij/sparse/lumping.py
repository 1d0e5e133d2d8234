"""Guesses which vertices are bisimilar, as when several like processes change places.

Signatures are refined as hashes (Blom and Orzan, STTT 7, 2005). Whatever follows from the guess must be checked.
"""

import numpy as np
from scipy.sparse import csr_array

from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.transitions import Transitions

_ROUNDS = 6  # between two counts of the classes
_MAX_ROUNDS = 600
_GAIN = 3  # how many times smaller the process must get


def alike(system: Transitions, earned: Column) -> Column | None:
    """A class for each vertex, or None if there are too many."""
    matrix = system.matrix
    weights = csr_array((_hashed(matrix.data) | np.uint64(1), matrix.indices, matrix.indptr), matrix.shape)
    own, signatures, count = _hashed(earned), np.ones(system.vertices, np.uint64), 1
    for _ in range(0, _MAX_ROUNDS, _ROUNDS):
        for _ in range(_ROUNDS):
            watch().poll()
            rows = weights @ signatures
            rows += own
            rows = _mixed(rows)
            signatures += rows if system.starts is None else np.add.reduceat(rows, system.starts[:-1])
            signatures = _mixed(signatures)
        ordered = np.sort(signatures)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        if len(distinct) * _GAIN > system.vertices:
            return None
        if len(distinct) == count:
            return np.searchsorted(distinct, signatures)
        count = len(distinct)
    return None


def _hashed(numbers: Column) -> Column:
    """The last bits depend on the order of adding, so they are rounded away."""
    return _mixed(_mixed(numbers.view(np.uint64) + np.uint64(11) >> np.uint64(4)))


def _mixed(words: Column) -> Column:
    words *= np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(29)
    return words
