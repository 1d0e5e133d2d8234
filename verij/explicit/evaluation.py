"""Expressions on columns of values. Integers stay in the narrowest type that holds them, where numpy is fastest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from verij.explicit.columns import Case, narrowest, picked, span_of
from verij.program.expressions import Expr, Slot, postorder
from verij.program.intervals import Span, interval
from verij.program.operators import BOOL, DOUBLE, DTYPE, OPERATORS, Column

# These give the same in any type that holds their operands and their result.
_ARITHMETIC = frozenset(("add", "sub", "mul", "div", "rem", "min", "max", "and", "or", "xor"))
_COMPARISONS = ("eq", "lt")


class Evaluator:
    """An input may come in a narrower type than its sort's. A result that is the same in all rows may be one number."""

    def __init__(self, roots: Sequence[Expr], widens: bool = True) -> None:
        """Unless it `widens`, the results may be narrow too."""
        self._roots, self._widens, self._order = roots, widens, postorder(roots)
        self._slots = [expr for expr in self._order if isinstance(expr, Slot)]
        self._plans: dict[tuple[Any, ...], _Plan] = {}

    def __call__(self, read: Callable[[Slot], Column]) -> list[Column]:
        inputs = list(map(read, self._slots))
        types = tuple([each.dtype.type for each in inputs])
        if (plan := self._plans.get(types)) is None:
            typed = dict(zip(self._slots, types, strict=True))
            plan = self._plans[types] = _Plan(self._order, typed, self._roots, self._widens)
        values = inputs + plan.constants
        for index, function, args, finished in plan.steps:
            values[index] = function(*[values[arg] for arg in args])
            for arg in finished:
                values[arg] = None
        return [values[index] for index in plan.results]


class _Plan:
    """Calls of numpy. Each value has a place in a list that starts with the inputs."""

    def __init__(self, order: list[Expr], inputs: dict[Slot, Any], roots: Sequence[Expr], widens: bool) -> None:
        self.constants: list[Any] = []  # None where a step puts its result
        self.steps: list[tuple[int, Callable[..., Any], list[int], list[int]]] = []
        self._first = len(inputs)
        self._types: dict[Expr, Any] = dict(inputs.items())
        self._places: dict[tuple[Expr, Any], int] = {each: place for place, each in enumerate(inputs.items())}
        self._spans: dict[Expr, Span] = {}
        for expr in order:
            self._add(expr)
        self.results = [self._place(root, DTYPE[root.sort] if widens else self._types[root]) for root in roots]
        needed = set(self.results)
        for _, _, args, finished in reversed(self.steps):
            finished += set(args) - needed
            needed.update(args)

    def _add(self, expr: Expr) -> None:
        own = DTYPE[expr.sort]
        if expr.sort is not BOOL and expr.sort is not DOUBLE:
            span = self._spans[expr] = self._span(expr)
            own = narrowest(*span)
        if not expr.args:
            self._types.setdefault(expr, own)
        elif expr.op in ("ite", "case"):
            selector, *options = expr.args
            common = self._common(options)
            args = [self._place(selector, self._types[selector]), *(self._place(each, common) for each in options)]
            self._compute(expr, common, picked if expr.op == "ite" else Case(expr.value), args)
        elif expr.op == "narrow":
            same = self._types[expr] = self._types[expr.args[0]]
            self._places[expr, same] = self._place(expr.args[0], same)
        elif expr.op == "tally":
            self._compute(expr, own, partial(_tally, own), [self._place(each, np.bool_) for each in expr.args])
        else:
            operator = OPERATORS[expr.op, expr.args[0].sort]
            if expr.op in _ARITHMETIC or expr.op in _COMPARISONS:
                common = self._common(expr.args, own)
                own, args = own if expr.sort is BOOL else common, [self._place(each, common) for each in expr.args]
            else:
                own, args = DTYPE[expr.sort], [self._place(each, DTYPE[each.sort]) for each in expr.args]
            self._compute(expr, own, operator.batch, args)

    def _span(self, expr: Expr) -> Span:
        """From the types of the inputs alone: a slot that means nothing at the moment may be outside its own span."""
        if expr.is_const:
            return Span(expr.value, expr.value)
        if not expr.args:
            return span_of(self._types[expr])
        if expr.op in ("ite", "case", "narrow"):
            options = [self._spans[each] for each in expr.args[expr.op != "narrow" :]]
            return Span(min([each.low for each in options]), max([each.high for each in options]))
        if expr.op == "tally":
            return Span(0, len(expr.args))
        whole = span_of(DTYPE[expr.sort])
        exact = (
            interval(expr.op, expr.sort, *map(self._spans.__getitem__, expr.args)) if expr.op in _ARITHMETIC else None
        )
        return Span(*exact) if exact and whole.low <= exact[0] and exact[1] <= whole.high else whole

    def _common(self, exprs: Sequence[Expr], least: Any = np.bool_) -> Any:
        types = {least, *[self._types[each] for each in exprs]}
        return next(each for each in (np.float64, np.int64, np.int32, np.int16, np.int8, np.bool_) if each in types)

    def _place(self, expr: Expr, dtype: Any) -> int:
        if (expr, dtype) not in self._places:
            if expr.is_const:
                self._places[expr, dtype] = self._new(dtype(expr.value))
            else:
                self._places[expr, dtype] = self._step(partial(_cast, dtype), [self._places[expr, self._types[expr]]])
        return self._places[expr, dtype]

    def _compute(self, expr: Expr, dtype: Any, function: Callable[..., Any], args: list[int]) -> None:
        self._types[expr], self._places[expr, dtype] = dtype, self._step(function, args)

    def _step(self, function: Callable[..., Any], args: list[int]) -> int:
        self.steps.append((place := self._new(None), function, args, []))
        return place

    def _new(self, value: object) -> int:
        self.constants.append(value)
        return self._first + len(self.constants) - 1


def _cast(dtype: Any, values: Column) -> Column:
    return values.astype(dtype)


def _tally(dtype: Any, first: Column, *rest: Column) -> Column:
    return sum(rest, first.astype(dtype))
