"""Expressions on columns of values."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from verij.program.expressions import Expr, Slot, postorder
from verij.program.operators import DTYPE, OPERATORS, Column

_MAX_TABLE = 2**16


class Evaluator:
    """A result that is the same in all rows may come as a single number."""

    def __init__(self, roots: Sequence[Expr]) -> None:
        order = postorder(roots)
        place = {expr: index for index, expr in enumerate(order)}
        self._start: list[Any] = [DTYPE[expr.sort](expr.value) if expr.is_const else None for expr in order]
        self._inputs = [(place[expr], expr) for expr in order if isinstance(expr, Slot)]
        self._results = [place[root] for root in roots]
        last_reader = {arg: expr for expr in order for arg in expr.args} | dict.fromkeys(roots)
        self._steps = [
            (
                place[expr],
                _function(expr),
                [place[arg] for arg in expr.args],
                [place[arg] for arg in expr.args if last_reader[arg] is expr],
            )
            for expr in order
            if expr.args
        ]

    def __call__(self, read: Callable[[Slot], Column]) -> list[Column]:
        values = self._start.copy()
        for index, slot in self._inputs:
            values[index] = read(slot)
        for index, function, args, finished in self._steps:
            values[index] = function(*[values[arg] for arg in args])
            for arg in finished:
                values[arg] = None
        return [values[index] for index in self._results]


def _function(expr: Expr) -> Callable[..., Any]:
    match expr.op:
        case "ite":
            return np.where
        case "narrow":
            return lambda value: value
        case "tally":
            return lambda *flags: sum(flags[1:], flags[0].astype(np.int32))
        case "case":
            return partial(_case, key_places(expr.value), DTYPE[expr.sort])
    return OPERATORS[expr.op, expr.args[0].sort].batch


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


def places_by_value(values: Column, count: int) -> list[Column]:
    """For each number below `count`, where it stands."""
    small = values.astype(np.uint16) if count <= 2**16 else values  # which numpy sorts by radix
    return np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(values, minlength=count))[:-1])


def _case(places_of: Callable[[Column], Column], dtype: Any, selector: Column, *options: Column) -> Column:
    places = places_of(selector)
    if not np.ndim(places):
        return options[places]
    result = np.array([0 if np.ndim(each) else each for each in options], dtype).take(places)
    varying = [place for place, each in enumerate(options) if np.ndim(each)]
    if len(varying) > 3:
        return np.asarray(np.stack(np.broadcast_arrays(selector, *options)[1:])[places, np.arange(len(places))])
    for place in varying:
        np.copyto(result, options[place], where=places == place)
    return result
