"""Turns a formula's text into a formula whose atoms are checked Java."""

from verij.checker import types
from verij.checker.model import CheckedModel
from verij.checker.tree import Routine
from verij.errors import Refusal, Source
from verij.logic.formulas import (
    TRUE,
    And,
    Atom,
    Builtin,
    Exists,
    Formula,
    Next,
    Not,
    Until,
    always,
    either,
    is_state_formula,
    negated,
)
from verij.logic.parser import Keyword, Temporal, contains, parse_formula
from verij.syntax import nodes


def read_formula(model: CheckedModel, source: Source) -> Formula:
    syntax = parse_formula(source)
    formula = _Reader(model).formula(syntax)
    return formula if is_state_formula(formula) else _quantified("A", formula, syntax)


def read_condition(model: CheckedModel, source: Source) -> Routine:
    """A condition on one state."""
    syntax = parse_formula(source)
    if contains(syntax, (Temporal, Keyword)):
        remedy = "write a Java expression over the model's fields; for AG a, just a"
        raise Refusal("logic", "this must be a condition on one state", syntax.at, remedy)
    return model.atom(syntax)


def _quantified(quantifier: str, path: Formula, syntax: nodes.Expression) -> Formula:
    core = path.operand if isinstance(path, Not) else path
    if not is_state_formula(core) and not (isinstance(core, Next | Until) and all(map(is_state_formula, core.parts()))):
        remedy = "put A or E before each temporal operator, as in AG (a => AF b)"
        raise Refusal("logic", "nested path operators (LTL) are not supported", syntax.at, remedy)
    return Exists(path) if quantifier == "E" else always(path)


class _Reader:
    def __init__(self, model: CheckedModel) -> None:
        self._model = model

    def formula(self, syntax: nodes.Expression) -> Formula:
        if not contains(syntax, (Temporal, Keyword)):
            return Atom(self._model.atom(syntax))
        match syntax:
            case Keyword():
                return Builtin(syntax.name)
            case Temporal():
                return self._temporal(syntax)
            case nodes.Parenthesised():
                return self.formula(syntax.inner)
            case nodes.Unary(operator="!"):
                return negated(self.formula(syntax.operand))
            case nodes.Binary(operator="&&" | "&"):
                return And(self.formula(syntax.left), self.formula(syntax.right))
            case nodes.Binary(operator="||" | "|"):
                return either(self.formula(syntax.left), self.formula(syntax.right))
            case nodes.Binary(operator="==" | "!=" | "^"):
                left, right = self.formula(syntax.left), self.formula(syntax.right)
                same = either(And(left, right), And(negated(left), negated(right)))
                return same if syntax.operator == "==" else negated(same)
        remedy = "join formulas with !, &&, ||, => or <=>; for a field named like an operator, write this.name"
        raise Refusal("logic", "this operator cannot take a formula", syntax.at, remedy)

    def _temporal(self, syntax: Temporal) -> Formula:
        first, last = (operands := [self.formula(each) for each in syntax.operands])[0], operands[-1]
        low, high = self._steps(syntax.low) or 0, self._steps(syntax.high)
        if high is not None and low > high:
            raise Refusal("logic", f"the interval [{low}, {high}] is empty", syntax.at, "put the smaller end first")
        match syntax.operator:
            case "A" | "E":
                return _quantified(syntax.operator, first, syntax)
            case "X":
                return Next(first)
            case "F":
                return Until(TRUE, first, low, high)
            case "G":
                return Not(Until(TRUE, negated(first), low, high))
            case "U":
                return Until(first, last, low, high)
            case "R":
                return Not(Until(negated(first), negated(last), low, high))
        if syntax.low or syntax.high:
            raise Refusal("logic", "W takes no bound", syntax.at, "use a bounded U or G")
        return Not(Until(negated(last), And(negated(last), negated(first))))

    def _steps(self, bound: nodes.Expression | None) -> int | None:
        if bound is None:
            return None
        value = self._model.constant(bound, self._model.symbol, types.LONG).value
        if isinstance(value, str) or value.value < 0:
            raise Refusal("logic", "a bound cannot be negative", bound.at, "count steps from 0")
        return int(value.value)
