"""Reads the parts of a formula that are about numbers: P, R, S, filters and arithmetic."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from verij.checker import types
from verij.checker.model import CheckedModel
from verij.errors import Refusal
from verij.logic.formulas import (
    TRUE,
    Arithmetic,
    Comparison,
    Constant,
    Expectation,
    Filter,
    Formula,
    Probability,
    Quantity,
    is_number,
)
from verij.logic.parser import Filtering, Logical, Query, contains, operands
from verij.syntax import nodes

_ARITHMETIC = ("+", "-", "*", "/")
_OF_NUMBERS = ("min", "max", "avg", "sum", "range", "argmin", "argmax")
_OF_TRUTHS = ("count", "forall", "exists")


class NumberReader:
    def __init__(self, model: CheckedModel, formula: Callable[[nodes.Expression], Formula]) -> None:
        """`formula` reads what is true or false."""
        self._model, self._formula = model, formula
        self._whole: nodes.Expression | None = None
        self.is_timed = False  # whether the bounds being read are those of a probability's path

    @contextmanager
    def timing(self, is_timed: bool) -> Iterator[None]:
        outer, self.is_timed = self.is_timed, is_timed
        yield
        self.is_timed = outer

    def whole(self, syntax: nodes.Expression) -> Formula:
        self._whole = _unwrapped(syntax)
        return self._number(syntax) if self._is_number(syntax, is_java_too=False) else self._formula(syntax)

    def truth(self, syntax: nodes.Expression) -> Formula | None:
        """None if it is not about numbers at its top."""
        if self._is_number(syntax, is_java_too=False):
            remedy = "compare it with something, as in P>=0.5 [...]"
            raise Refusal("logic", "this is a number, where true or false is needed", syntax.at, remedy)
        if isinstance(syntax, Filtering):
            return self._filter(syntax)
        if isinstance(syntax, Query):
            assert syntax.threshold is not None
            self._refuse_truncation(syntax.threshold, is_strict=True)
            threshold = self._constant(syntax.threshold)
            if syntax.letter != "R" and not 0 <= threshold <= 1:
                raise Refusal("logic", f"{threshold:g} is not a probability", syntax.threshold.at, "write 0.9 for 90%")
            is_max = syntax.relation[0] == "<" if syntax.is_max is None else syntax.is_max
            return Comparison(syntax.at, syntax.relation, self._query(syntax, is_max), Constant(syntax.at, threshold))
        if isinstance(syntax, nodes.Binary) and syntax.operator in ("<", "<=", ">", ">=", "==", "!="):
            sides = syntax.left, syntax.right
            if any(self._is_number(each, is_java_too=False) for each in sides):
                return Comparison(syntax.at, syntax.operator, *map(self._number, sides))
        return None

    def time(self, bound: nodes.Expression, may_be_real: bool) -> float:
        if may_be_real:
            self._refuse_truncation(bound, is_strict=False)
        value = self._constant(bound) if may_be_real else self._constant(bound, types.LONG)
        if not 0 <= value < math.inf:
            raise Refusal("logic", f"a bound cannot be {'negative' if value < 0 else value}", bound.at, "count from 0")
        return int(value) if value == int(value) else value

    def _refuse_truncation(self, syntax: nodes.Expression, is_strict: bool) -> None:
        """Nobody means 0 by 1/2, as Java does. Unless strict, a division with names in it may well be meant so."""
        for part in operands(syntax):
            self._refuse_truncation(part, is_strict)
        if not (isinstance(syntax, nodes.Binary) and syntax.operator == "/"):
            return
        if is_strict or not contains(syntax, (nodes.Name, nodes.Select)):
            try:
                a, b = (int(self._constant(each, types.LONG)) for each in (syntax.left, syntax.right))
            except Refusal:
                return
            if b and a % b:
                message = f"Java divides whole numbers without a fraction, so this is {int(a / b)}"
                raise Refusal("logic", message, syntax.at, f"write {a}.0 / {b}")

    def _constant(self, syntax: nodes.Expression, type_: types.Type = types.DOUBLE) -> float:
        value = self._model.constant(syntax, self._model.symbol, type_).value
        assert not isinstance(value, str)
        number: float = value.value
        return number

    def _is_number(self, syntax: nodes.Expression, is_java_too: bool) -> bool:
        match syntax := _unwrapped(syntax):
            case Query():
                return syntax.threshold is None
            case Filtering(operator="first" | "state" | "print"):
                return self._is_number(syntax.operand, is_java_too=True)
            case Filtering():
                return syntax.operator in ("count", *_OF_NUMBERS) and not syntax.operator.startswith("arg")
            case nodes.Binary() | nodes.Unary() if contains(syntax, Logical):
                return syntax.operator in _ARITHMETIC
        return is_java_too and not contains(syntax, Logical) and self._has_type(syntax, types.DOUBLE)

    def _has_type(self, syntax: nodes.Expression, type_: types.Type) -> bool:
        with suppress(Refusal):
            return bool(self._model.atom(syntax, type_))
        return False

    def _number(self, syntax: nodes.Expression) -> Formula:
        if not contains(syntax, Logical):
            self._refuse_truncation(syntax, is_strict=False)
            with suppress(Refusal):
                return Constant(syntax.at, self._constant(syntax))
            if self._has_type(syntax, types.BOOLEAN):
                raise Refusal("logic", "a number is needed here", syntax.at, "write condition ? 1 : 0")
            return Quantity(syntax.at, self._model.atom(syntax, types.DOUBLE))
        if not self._is_number(syntax, is_java_too=False):
            remedy = "join numbers with + - * /, and ask for a probability with P=? [...]"
            raise Refusal("logic", "a number is needed here", syntax.at, remedy)
        match syntax := _unwrapped(syntax):
            case Query():
                return self._query(syntax, syntax.is_max)
            case Filtering():
                return self._filter(syntax)
            case nodes.Unary():
                return Arithmetic(syntax.at, syntax.operator, Constant(syntax.at, 0), self._number(syntax.operand))
        assert isinstance(syntax, nodes.Binary)
        return Arithmetic(syntax.at, syntax.operator, self._number(syntax.left), self._number(syntax.right))

    def _closed(self, syntax: nodes.Expression, is_path: bool = False) -> Formula:
        with self.timing(is_path):
            formula = self._formula(syntax)
        if formula.free_variables:
            message = "a variable of mu or nu cannot stand inside P, R, S or a filter"
            raise Refusal("logic", message, syntax.at, "use a path formula instead")
        if not (is_path or formula.is_state_formula):
            remedy = "put it inside P>=1 [...], A[...] or E[...]"
            raise Refusal("logic", "this must be true or false in each state, but is about a run", syntax.at, remedy)
        return formula

    def _query(self, syntax: Query, is_max: bool | None) -> Formula:
        at, operand = syntax.at, syntax.operand
        if syntax.reward is None:
            assert operand is not None
            formula = self._closed(operand, is_path=syntax.letter == "P")
            return (
                Probability(at, formula, is_max)
                if syntax.letter == "P"
                else Expectation(at, formula, "S", TRUE, 0, is_max)
            )
        reward = self._reward(syntax.reward)
        if syntax.operator == "I" and isinstance(reward, str):
            remedy = "use C<= for a reward of steps, or put an expression over the fields between the braces"
            raise Refusal("logic", f'I= asks about a state, but "{reward}" is earned by steps', at, remedy)
        target = self._closed(operand) if operand and syntax.operator == "F" else TRUE
        time = self.time(operand, may_be_real=True) if operand and syntax.operator != "F" else 0
        return Expectation(at, reward, syntax.operator, target, time, is_max)

    def _reward(self, syntax: nodes.Expression) -> str | Formula:
        symbol = self._model.symbol
        with suppress(Refusal):
            return str(self._model.constant(syntax, symbol, symbol.names.library_type("java.lang.String")).value)
        return self._number(syntax)

    def _filter(self, syntax: Filtering) -> Formula:
        operator = syntax.operator
        if operator in ("range", "print") and syntax is not self._whole:
            raise Refusal("logic", f"the filter {operator} must be the whole formula", syntax.at, "use min or max")
        is_numeric = operator in _OF_NUMBERS or (operator not in _OF_TRUTHS and self._is_number(syntax, False))
        operand = self._number(syntax.operand) if is_numeric else self._closed(syntax.operand)
        assert is_number(operand) == is_numeric
        return Filter(syntax.at, operator, operand, self._closed(syntax.states) if syntax.states else TRUE)


def _unwrapped(syntax: nodes.Expression) -> nodes.Expression:
    return _unwrapped(syntax.inner) if isinstance(syntax, nodes.Parenthesised) else syntax
