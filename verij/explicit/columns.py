"""Choosing among columns, and grouping their rows.

numpy's `where` and its sorts branch on each element. On narrow integers, arithmetic does the same many times faster.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from verij.program.intervals import Span
from verij.program.operators import Column

_MAX_TABLE = 2**16
_FEW_ROWS = 1000  # below which the number of calls counts, and not their work
_FEW_KEYS = 16


def narrowest(low: int, high: int) -> Any:
    bits = max(high, ~low).bit_length()
    return np.int8 if bits < 8 else np.int16 if bits < 16 else np.int32 if bits < 32 else np.int64


@cache
def span_of(dtype: Any) -> Span:
    return Span(int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def picked(condition: Column, then: Column, otherwise: Column) -> Column:
    """Both are of one type."""
    if condition.size < _FEW_ROWS or then.itemsize > 4:
        return np.where(condition, then, otherwise)
    return np.asarray(
        otherwise ^ (then ^ otherwise) * (condition.view(np.int8) if then.dtype.kind == "i" else condition)
    )


class Case:
    """Picks the option at the selector's key, or the last. The options are of one type."""

    def __init__(self, keys: Sequence[int]) -> None:
        self._keys = keys

    @cached_property
    def _places(self) -> Callable[[Column], Column]:
        return key_places(self._keys)

    def __call__(self, selector: Column, *options: Column) -> Column:
        if selector.size >= _FEW_ROWS and len(options) * options[0].itemsize <= _FEW_KEYS:
            result = options[-1]
            for key, option in zip(self._keys[:-1], options, strict=False):
                result = picked(selector == key, option, result)
            return result
        places = self._places(selector)
        if not places.ndim:
            return options[places]
        varying = [place for place, each in enumerate(options) if each.ndim]
        if len(varying) > 3:
            return np.asarray(np.stack(np.broadcast_arrays(selector, *options)[1:])[places, np.arange(len(places))])
        result = np.array([0 if each.ndim else each for each in options], options[0].dtype).take(places)
        for place in varying:
            np.copyto(result, options[place], where=places == place)
        return np.asarray(result)


class Splitter:
    """Tells which rows go each way of a branch: those with each key, and then the rest."""

    def __init__(self, keys: Sequence[int]) -> None:
        self._keys = keys

    @cached_property
    def _places(self) -> Callable[[Column], Column]:
        return key_places(self._keys, len(self._keys))

    def __call__(self, selector: Column) -> list[tuple[int, Column | None]]:
        """The ways that are taken, each with its rows, or with None if all take it."""
        if selector.dtype == np.bool_:
            if (holding := np.count_nonzero(selector)) in (0, selector.size):
                return [(0 if holding else 1, None)]
            return [(0, selector.nonzero()[0]), (1, (~selector).nonzero()[0])]
        if not selector.ndim:
            return [(int(self._places(selector)), None)]
        if 0 < len(self._keys) <= _FEW_KEYS:
            matches = [selector == key for key in self._keys]
            groups = [each.nonzero()[0] for each in (*matches, ~np.logical_or.reduce(matches))]
        else:
            places = self._places(selector)
            small = places.astype(np.min_scalar_type(len(self._keys)))  # which numpy sorts by radix
            groups = np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(places))[:-1])
        return [(way, rows if len(rows) < len(selector) else None) for way, rows in enumerate(groups) if len(rows)]


def key_places(keys: Sequence[int], other: int | None = None) -> Callable[[Column], Column]:
    """A function that gives each value's place among the keys; for a value that is none, `other` or the last."""
    other = len(keys) - 1 if other is None else other
    low = min(keys, default=0) - 1
    if not keys or max(keys) - low < _MAX_TABLE:
        table = np.full(max(keys, default=0) - low + 2, other, np.intp)
        table[[key - low for key in keys]] = range(len(keys))
        return lambda values: table.take(values.astype(np.intp) - low, mode="clip")
    order = np.argsort(keys)
    ordered = np.array(keys)[order]

    def search(values: Column) -> Column:
        found = np.minimum(np.searchsorted(ordered, values), len(keys) - 1)
        return np.where(ordered[found] == values, order[found], other)

    return search
