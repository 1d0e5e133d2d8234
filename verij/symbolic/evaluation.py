"""Expressions as diagrams over the slots' bits."""

from collections.abc import Callable
from functools import reduce

from verij.diagrams.cudd import Bdd
from verij.program.expressions import Expr, Slot
from verij.program.operators import BOOL, DOUBLE, REF, WIDTH, to_bits
from verij.symbolic import words
from verij.symbolic.encoding import Encoding
from verij.symbolic.words import Word

_SELECTING = ("const", "slot", "ite", "case")


class Evaluation:
    """Every value is a word: 0 or 1 for a boolean, the cell's number for a reference, a code for a double."""

    def __init__(
        self, encoding: Encoding, tabulated: Callable[[Expr], Word] | None = None, care: Bdd | None = None
    ) -> None:
        """Results are right within `care`. What reads the value of a double is asked of `tabulated`."""
        self._encoding, self._tabulated = encoding, tabulated
        self._manager = encoding.manager
        self._care = self._manager.true if care is None else care
        self.given: dict[Expr, Word] = {}
        self.undecided: list[Bdd] = []  # for each selection between slots, the condition that it depends on
        self._cases: dict[Expr, dict[int, Bdd]] = {}

    def truth(self, expr: Expr) -> Bdd:
        return self.word(expr)[0]

    def word(self, expr: Expr) -> Word:
        if expr not in self.given:
            self.given[expr] = self._word(expr)
            if not len(self.given) & 31:
                self._manager.poll()
        return self.given[expr]

    def code(self, expr: Expr, slot: Slot) -> Word:
        """The value as that slot holds it."""
        return self._ranked(expr, sorted(slot.targets)) if slot.sort is REF else self.word(expr)

    def _ranked(self, expr: Expr, targets: list[int]) -> Word:
        if isinstance(expr, Slot) and sorted(expr.targets) == targets:
            return self._encoding.word(expr)
        if expr.op == "ite" and expr not in self.given:
            return self._ite(expr, lambda arm: self._ranked(arm, targets))
        ranks = {target: rank for rank, target in enumerate(targets)}
        return self._selected({ranks[cell]: where for cell, where in self.cases(expr).items() if cell in ranks})

    def cases(self, expr: Expr) -> dict[int, Bdd]:
        """Where a reference names each cell."""
        if expr not in self._cases:
            if isinstance(expr, Slot):
                code = self._encoding.word(expr)
                found = {cell: self._is(code, rank) for rank, cell in enumerate(sorted(expr.targets))}
            else:
                found = {cell: self._is(self.word(expr), cell) for cell in sorted(expr.targets)}
            self._cases[expr] = found
        return self._cases[expr]

    def is_key(self, expr: Expr, key: int) -> Bdd:
        if expr.sort is REF and isinstance(expr, Slot):
            return (
                self._is(self._encoding.word(expr), sorted(expr.targets).index(key))
                if key in expr.targets
                else self._manager.false
            )
        return self._is(self.word(expr), key)

    def _is(self, word: Word, value: int) -> Bdd:
        return words.equal(word, words.constant(self._manager, value))

    def _selected(self, options: dict[int, Bdd]) -> Word:
        """From conditions that exclude each other."""
        false = self._manager.false
        width = max(options, default=0).bit_length()
        return [
            *(
                reduce(Bdd.__or__, [where for value, where in options.items() if value >> bit & 1], false)
                for bit in range(width)
            ),
            false,
        ]

    def _decided(self, condition: Bdd) -> Bdd:
        if self._care == self._manager.true:
            return condition
        return (
            self._manager.true
            if self._care <= condition
            else condition
            if self._care.meets(condition)
            else self._manager.false
        )

    def _ite(self, expr: Expr, value: Callable[[Expr], Word]) -> Word:
        condition = self._decided(self.truth(expr.args[0]))
        if not condition or not ~condition:
            return value(expr.args[1 if condition else 2])
        if not (expr.args[1].is_const and expr.args[2].is_const):
            self.undecided.append(condition)
        return words.choose(condition, value(expr.args[1]), value(expr.args[2]))

    def _case(self, expr: Expr) -> Word:
        selector, *options = expr.args
        conditions = [self._decided(self.is_key(selector, key)) for key in expr.value[:-1]]
        if self._manager.true in conditions:
            return self.word(options[conditions.index(self._manager.true)])
        result = self.word(options[-1])
        for condition, option in zip(conditions, options, strict=False):
            if condition:
                self.undecided += [] if option.is_const else [condition]
                result = words.choose(condition, self.word(option), result)
        return result

    def _word(self, expr: Expr) -> Word:
        manager, op, args = self._manager, expr.op, expr.args
        if op not in _SELECTING and DOUBLE in (expr.sort, args[0].sort):
            assert self._tabulated is not None
            return self._tabulated(expr)
        match op:
            case "const":
                value = self._encoding.double_code(to_bits(expr.value)) if expr.sort is DOUBLE else int(expr.value)
                return words.constant(manager, value)
            case "slot":
                assert isinstance(expr, Slot)
                return self._selected(self.cases(expr)) if expr.sort is REF else self._encoding.word(expr)
            case "ite":
                return self._ite(expr, self.word)
            case "case":
                return self._case(expr)
            case "narrow":
                return self.word(args[0])
            case "tally":
                flags = [self.truth(arg) for arg in args]
                count = words.constant(manager, len(flags))
                for index, flag in reversed(list(enumerate(flags))):
                    count = words.choose(flag, count, words.constant(manager, index))
                return count
        if expr.sort is BOOL:
            return [self._condition(op, args), manager.false]
        if len(args) == 1:
            return words.convert(op, self.word(args[0]))
        return words.operate(op, self.word(args[0]), self.word(args[1]), WIDTH[expr.sort])

    def _condition(self, op: str, args: tuple[Expr, ...]) -> Bdd:
        if op == "not":
            return ~self.truth(args[0])
        if op in ("and", "or"):
            first = self._decided(self.truth(args[0]))
            if first == (self._manager.false if op == "and" else self._manager.true):
                return first
            second = self._decided(self.truth(args[1]))
            self.undecided += [first] if isinstance(args[1], Slot) and first and ~first else []
            return first & second if op == "and" else first | second
        if op == "lt":
            return words.less(self.word(args[0]), self.word(args[1]))
        if not args[1].is_const:
            return words.equal(self.word(args[0]), self.word(args[1]))
        if args[0].op == "doubleToLongBits":
            return self._is(self.word(args[0].args[0]), self._encoding.double_code(args[1].value))
        return self.is_key(args[0], args[1].value)
