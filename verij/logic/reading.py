"""Turns a formula's text into a formula whose atoms are checked Java."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple, cast

from verij.checker.model import CheckedModel
from verij.checker.tree import Routine
from verij.errors import Position, Refusal, Source
from verij.logic.formulas import (
    DEADLOCK,
    INIT,
    TRUE,
    And,
    Atom,
    Formula,
    Guess,
    Happened,
    Least,
    Measured,
    Next,
    Not,
    Possibly,
    Previous,
    Since,
    Until,
    Variable,
    either,
    exists,
    globally,
    negated,
    same,
    subformulas,
)
from verij.logic.mu import occurrences
from verij.logic.numbers import NumberReader
from verij.logic.parser import (
    Binder,
    Connective,
    Keyword,
    Logical,
    Modality,
    Temporal,
    contains,
    has_implication,
    operands,
    parse_formula,
)
from verij.syntax import nodes

_MAX_DELAY = 100  # each step of a past operator's lower bound is an automaton of its own


class Premise(NamedTuple):
    """The left side of an implication."""

    text: str
    possibility: Formula  # true in some initial state unless the premise never holds


class Property(NamedTuple):
    formula: Formula
    premises: list[Premise]


def read_property(model: CheckedModel, source: Source) -> Property:
    syntax, reader = parse_formula(source), Reader(model)
    formula = reader.numbers.whole(syntax)
    formula = formula if formula.is_state_formula else reader.quantified("A", formula)
    if reader.guesses:
        raise _future_in_past(syntax.at)
    if reader.has_guessed and any(isinstance(part, Measured) for part in subformulas(formula)):
        message = "a formula with numbers cannot have a future operator inside a past one"
        raise Refusal("logic", message, syntax.at, "put A or E directly before the future operator")
    return Property(formula, list(reader.premises(syntax, TRUE, is_nested=False)))


def read_fairness(model: CheckedModel, source: Source) -> Formula:
    syntax, reader = parse_formula(source), Reader(model)
    formula = reader.formula(syntax)
    if any(isinstance(part, Measured) for part in subformulas(formula)):
        raise Refusal("logic", "a fairness condition cannot have P, R, S or a filter", syntax.at, "use CTL instead")
    if not formula.is_state_formula or reader.has_guessed:
        remedy = "for G F a, write just a: it must hold infinitely often"
        raise Refusal("logic", "a fairness condition must be true or false in each state", syntax.at, remedy)
    return formula


def read_condition(model: CheckedModel, source: Source) -> Routine:
    """A condition on one state."""
    syntax = parse_formula(source)
    if contains(syntax, Logical):
        remedy = "write a Java expression over the model's fields; for AG a, just a"
        raise Refusal("logic", "this must be a condition on one state", syntax.at, remedy)
    return model.atom(syntax)


def _future_in_past(at: Position) -> Refusal:
    message = "a future operator inside a past one can only stand under the outermost A or E"
    return Refusal("logic", message, at, "put A or E directly before the future operator")


class Reader:
    def __init__(self, model: CheckedModel) -> None:
        self._model = model
        self.numbers = NumberReader(model, self.formula)
        self._read: dict[nodes.Expression, Formula] = {}
        self._variables: dict[str, Formula] = {}
        self.guesses: list[Formula] = []  # what a run must satisfy for the guesses so far to be right
        self.has_guessed = False
        self._depth = 0  # of operators around what is being read

    def formula(self, syntax: nodes.Expression) -> Formula:
        if syntax not in self._read:
            self._read[syntax] = self._formula(syntax)
        return self._read[syntax]

    def _formula(self, syntax: nodes.Expression) -> Formula:
        if not contains(syntax, Logical):
            return Atom(self._model.atom(syntax))
        if truth := self.numbers.truth(syntax):
            return truth
        match syntax:
            case Keyword(event=None):
                return self._variables.get(syntax.name) or {"init": INIT, "deadlock": DEADLOCK}[syntax.name]
            case Keyword(event=nodes.Expression() as event):
                return self._happened(event)
            case Temporal() | Modality() | Binder():
                self._depth += 1
                found = self._temporal(syntax) if isinstance(syntax, Temporal) else self._modal(syntax)
                self._depth -= 1
                return found
            case nodes.Parenthesised():
                return self.formula(syntax.inner)
            case nodes.Unary(operator="!"):
                return negated(self.formula(syntax.operand))
            case nodes.Binary(operator="&&" | "&"):
                return And(self.formula(syntax.left), self.formula(syntax.right))
            case nodes.Binary(operator="||" | "|"):
                return either(self.formula(syntax.left), self.formula(syntax.right))
            case nodes.Binary(operator="==" | "!=" | "^"):
                found = same(self.formula(syntax.left), self.formula(syntax.right))
                return found if syntax.operator == "==" else negated(found)
        remedy = "join formulas with !, &&, ||, => or <=>; for a field named like an operator, write this.name"
        raise Refusal("logic", "this operator cannot take a formula", syntax.at, remedy)

    def _happened(self, event: nodes.Expression) -> Formula:
        symbol = self._model.symbol
        name = self._model.constant(event, symbol, symbol.names.library_type("java.lang.String")).value
        return Happened(str(name))

    def quantified(self, quantifier: str, path: Formula) -> Formula:
        found = exists(reduce(And, self.guesses, path if quantifier == "E" else negated(path)))
        self.guesses = []
        return found if quantifier == "E" else negated(found)

    def _temporal(self, syntax: Temporal) -> Formula:
        is_quantifier, outer = syntax.operator in ("A", "E"), self.guesses
        self.guesses = [] if is_quantifier else outer
        with self.numbers.timing(self.numbers.is_timed and not is_quantifier):
            first, last = (parts := [self.formula(each) for each in syntax.operands])[0], parts[-1]
        if first.free_variables or last.free_variables:
            message = "a variable of mu or nu cannot stand under a temporal operator"
            raise Refusal("logic", message, syntax.at, "write <->Z for EX Z, and [-]Z for AX Z")
        if is_quantifier:
            if self.guesses and self._depth > 1:
                raise _future_in_past(syntax.at)
            found, self.guesses = self.quantified(syntax.operator, first), outer
            return found
        may_be_time = self.numbers.is_timed and syntax.operator in ("F", "G", "U", "R")
        low, high = self._steps(syntax.low, may_be_time) or 0, self._steps(syntax.high, may_be_time)
        if high is not None and low > high:
            raise Refusal("logic", f"the interval [{low}, {high}] is empty", syntax.at, "put the smaller end first")
        match syntax.operator:
            case "X":
                return Next(first)
            case "F":
                return Until(TRUE, first, low, high)
            case "G":
                return globally(first, low, high)
            case "U":
                return Until(first, last, low, high)
            case "R":
                return Not(Until(negated(first), negated(last), low, high))
            case "W" if syntax.low or syntax.high:
                raise Refusal("logic", "W takes no bound", syntax.at, "use a bounded U or G")
            case "W":
                return Not(Until(negated(last), And(negated(last), negated(first))))
        if low > _MAX_DELAY:
            remedy = "count the steps in the model"
            raise Refusal("logic", f"a past operator's lower bound can be at most {_MAX_DELAY}", syntax.at, remedy)
        return self._past(syntax.operator, first, last, low, high)

    def _past(self, operator: str, first: Formula, last: Formula, low: int, high: int | None) -> Formula:
        if operator == "Y":
            return self._previous(first)
        if low:
            earlier = self._previous(self._past(operator, first, last, low - 1, high and high - 1))
            return And(first, earlier) if operator == "since" else earlier
        if high == 0:
            return last
        if operator != "H":
            return self._since(first if operator == "since" else TRUE, last, high)
        if high is None:
            return negated(self._since(TRUE, negated(first), None))
        return And(first, negated(Since(TRUE, negated(self._previous(first)), high - 1)))

    def _since(self, left: Formula, right: Formula, high: int | None) -> Formula:
        if left.is_state_formula and right.is_state_formula:
            return Since(left, right, high)
        earlier = Since(TRUE if left is TRUE else self._previous(left), self._previous(right), high and high - 1)
        return either(right, And(left, earlier))

    def _previous(self, operand: Formula) -> Formula:
        if operand.is_state_formula:
            return Previous(operand)
        guess, self.has_guessed = Guess(), True
        self.guesses.append(globally(same(operand, Next(guess))))
        return guess

    def _modal(self, syntax: Modality | Binder) -> Formula:
        """A greatest fixed point is the negation of a least one, and a box that of a diamond."""
        outer, is_dual = self._variables, syntax.is_dual
        if isinstance(syntax, Binder):
            variable = Variable(syntax.name)
            self._variables = outer | {syntax.name: Not(variable) if is_dual else variable}
        guesses, operand = len(self.guesses), self.formula(syntax.operand)
        self._variables = outer
        if not operand.is_state_formula or len(self.guesses) > guesses:
            remedy = "put A or E before it"
            raise Refusal("logic", "the mu-calculus cannot take a path formula", syntax.operand.at, remedy)
        operand = negated(operand) if is_dual else operand
        if isinstance(syntax, Binder):
            if (variable, True) in occurrences(operand, variable):
                message = f"{syntax.name} stands under a negation, so there may be no fixed point"
                raise Refusal("logic", message, syntax.at, "keep it out of !, <=> and the left side of =>")
            found: Formula = Least(operand, variable)
        elif syntax.events:
            labelled = reduce(either, map(self._happened, syntax.events))
            found = Possibly(And(negated(labelled) if syntax.is_without else labelled, operand))
        else:
            found = Possibly(operand)
        return negated(found) if is_dual else found

    def _steps(self, bound: nodes.Expression | None, may_be_time: bool) -> int | None:
        # A time that is not whole only ever reaches the code for continuous time.
        return None if bound is None else cast(int, self.numbers.time(bound, may_be_time))

    def premises(self, syntax: nodes.Expression, guard: Formula, is_nested: bool) -> Iterator[Premise]:
        """Of the implications that the formula asserts. `guard` holds where short-circuiting evaluates it."""
        if self.has_guessed:
            return
        if isinstance(syntax, Connective) and syntax.operator != "==" and has_implication(syntax):
            if not syntax.premise:
                yield from self.premises(syntax.left, guard, is_nested)
                if not has_implication(syntax.right):
                    return
            left = self.formula(syntax.left)
            if not left.free_variables:
                passed = And(guard, left if syntax.operator[0] == "&" else negated(left))
                if syntax.premise:
                    yield Premise(syntax.premise, exists(Until(TRUE, passed) if is_nested else passed))
                yield from self.premises(syntax.right, passed if passed.is_state_formula else guard, is_nested)
        elif isinstance(syntax, nodes.Parenthesised) or (isinstance(syntax, Temporal) and syntax.operator in "AE"):
            yield from self.premises(operands(syntax)[0], guard, is_nested)
        elif isinstance(syntax, Temporal | Modality | Binder):
            for each in operands(syntax):
                yield from self.premises(each, TRUE, True)
