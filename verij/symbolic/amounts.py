"""Expressions of type double as multi-terminal diagrams."""

import math

from verij.diagrams.cudd import Bdd
from verij.diagrams.mtbdd import Algebra, Mtbdd
from verij.program.expressions import Expr, Slot, slots_of
from verij.program.operators import DOUBLE, from_bits
from verij.symbolic.encoding import Encoding
from verij.symbolic.evaluation import Evaluation
from verij.symbolic.tables import Table
from verij.symbolic.words import Word

_OPERATORS = {"add": "Plus", "sub": "Minus", "mul": "Times", "div": "Divide", "min": "Minimum", "max": "Maximum"}
_EXACT_BITS = 52


class Amounts:
    """They are right within a set over the live slots. What CUDD cannot compute is tabulated on that set."""

    def __init__(self, algebra: Algebra, encoding: Encoding, within: Bdd, live: list[Slot]) -> None:
        self._algebra, self._encoding, self._within, self._live = algebra, encoding, within, live
        self._evaluation = Evaluation(encoding, self._tabulated)
        self._known: dict[Expr, Mtbdd] = {}

    def of(self, expr: Expr) -> Mtbdd:
        if expr not in self._known:
            self._known[expr] = self._amount(expr)
        return self._known[expr]

    def _amount(self, expr: Expr) -> Mtbdd:
        algebra, evaluation, args = self._algebra, self._evaluation, expr.args
        if expr.op == "ite":
            return algebra.where(evaluation.truth(args[0]), self.of(args[1]), self.of(args[2]))
        if expr.op == "case":
            found = self.of(args[-1])
            for key, option in zip(expr.value[:-1], args[1:], strict=False):
                found = algebra.where(evaluation.is_key(args[0], key), self.of(option), found)
            return found
        if expr.op == "double" and args[0].sort is not DOUBLE and len(word := evaluation.word(args[0])) < _EXACT_BITS:
            terms = (algebra.where(bit, 2**place, 0) for place, bit in enumerate(word[:-1]))
            return sum(terms, algebra.where(word[-1], -(2 ** (len(word) - 1)), 0))
        if expr.op in _OPERATORS:
            a, b = map(self.of, args)
            is_defined = self._within <= self.finite(a) & self.finite(b)
            if is_defined and (expr.op != "div" or self._within <= algebra.below(b, 0) | algebra.below(0, b)):
                return algebra.apply(_OPERATORS[expr.op], a, b)
        return algebra.of(expr.value) if expr.is_const else self._decoded(evaluation.word(expr)[:-1], 0, self._within)

    def finite(self, values: Mtbdd) -> Bdd:
        return self._algebra.below(-math.inf, values) & self._algebra.below(values, math.inf)

    def _decoded(self, word: Word, code: int, where: Bdd) -> Mtbdd:
        """The double whose code has these bits below those already given."""
        if not (where and word):
            return self._algebra.of(from_bits(self._encoding.doubles[code]) if where else 0)
        *rest, bit = word
        high, low = self._decoded(rest, code | 1 << len(rest), where & bit), self._decoded(rest, code, where - bit)
        return self._algebra.where(bit, high, low)

    def _tabulated(self, expr: Expr) -> Word:
        table = Table(self._encoding, [expr], slots_of(expr))
        table.learn(self._encoding.project(self._within, table.inputs, self._live))
        return table.words[expr]
