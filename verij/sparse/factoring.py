"""Sparse LU factors, for chains like a walk on a grid: runs are long, so iteration is slow, but small cuts divide them.

Iteration goes first, and is given a share of the time that factoring should take. Callers check the results of both.
"""

import math
import weakref
from contextlib import suppress
from functools import cached_property
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

import numpy as np
from scipy.sparse import eye_array

from verij.limits import watch
from verij.program.operators import Column
from verij.sparse.digraph import sorted_set
from verij.sparse.elimination import band_of
from verij.sparse.transitions import Matrix, Transitions

_FREE_STEPS = 160  # before which not even the price is asked
_SHARE = 0.15
# In the time that a step takes for one entry. The widest cut ends up as a full matrix (George, SINUM 10(2), 1973).
_VERTEX_COST, _CUT_COST = 8, 8
_BYTES_AN_ENTRY = 12
_MAX_RADIUS, _MAX_NEAR = 32, 200_000
_POLL_SECONDS = 0.02


class Factoring:
    def __init__(self, system: Transitions) -> None:
        self._system, self._steps, self._has_failed = system, 0, False
        self._factors: list[Any] = []

    def is_due(self, steps: int = 0) -> bool:
        """After so many more steps of iteration."""
        self._steps += steps
        if self._has_failed or self._steps < _FREE_STEPS:
            return False
        return self._steps > self._least and self._steps > self._price

    @cached_property
    def _least(self) -> float:
        """A quick bound below the price: within r steps of a vertex lie at most 2 r widths of any band."""
        is_far, rim, near = np.ones(self._system.vertices, np.bool_), np.array([self._system.states // 2]), 1
        for radius in range(1, _MAX_RADIUS):
            is_far[rim] = False
            onward = self._system.matrix[rim].indices
            rim = sorted_set(onward[is_far[onward]])
            near += len(rim)
            if (price := self._price_at(near // (2 * radius))) == math.inf or near > _MAX_NEAR:
                break
        return price

    @cached_property
    def _price(self) -> float:
        return self._price_at(band_of(self._system)[1])

    def _price_at(self, width: int) -> float:
        """In steps. The factors are taken to fit if a band would, though they mostly need far less."""
        size, entries = self._system.vertices, int(self._system.matrix.nnz)
        if _BYTES_AN_ENTRY * size * width > watch().memory:
            return math.inf
        return _SHARE * _CUT_COST * width * max(width**2, size) / (entries + _VERTEX_COST * size)

    def solution(self, b: Column) -> Column | None:
        """Of x = b + A x, for the states. None if factoring fails, as when rounding leaves a pivot of 0."""
        if not self._factors:
            self._factor()
        if not self._factors:
            self._has_failed = True
            return None
        return np.asarray(self._factors[0].solve(np.pad(b, (0, self._system.vertices - len(b))))[: len(b)])

    def _factor(self) -> None:
        """In a thread, so that limits are kept meanwhile."""
        matrix, is_done, unwanted = self._system.matrix, Event(), SimpleQueue[None]()
        weakref.finalize(self, unwanted.put, None)
        left_side = (eye_array(matrix.shape[0], format="csr") - matrix).tocsc()
        Thread(target=_hold_factors, args=(left_side, self._factors, is_done, unwanted), daemon=True).start()
        while not is_done.wait(_POLL_SECONDS):
            watch().poll()


def _hold_factors(matrix: Matrix, factors: list[Any], is_done: Event, unwanted: SimpleQueue[None]) -> None:
    """SuperLU frees memory only in the thread that has taken it. The diagonal dominates, so nothing needs pivoting."""
    try:
        from scipy.sparse.linalg import splu

        with suppress(RuntimeError, MemoryError):
            factors.append(splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}))
    finally:
        is_done.set()
    unwanted.get()
    factors.clear()
