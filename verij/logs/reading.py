"""Formulas over a log. A log is one run, so A and E add nothing, and the past needs no guesses."""

from collections.abc import Iterator

from verij.errors import Refusal
from verij.logic.formulas import (
    DEADLOCK,
    TRUE,
    And,
    Atom,
    Constant,
    Filter,
    Formula,
    Happened,
    Least,
    Measured,
    Next,
    Not,
    Possibly,
    Previous,
    Quantity,
    Since,
    Until,
    either,
    negated,
    subformulas,
)
from verij.logic.parser import Logical, contains
from verij.logic.reading import Reader
from verij.model import Model
from verij.program.graph import Fail
from verij.syntax import nodes

FILTERS = ("min", "max", "range", "avg", "sum", "count")
_MAX_UNBOUNDED = 6  # in one temporal formula; each doubles the work


def is_unbounded(formula: Formula) -> bool:
    return isinstance(formula, Until) and formula.high is None


def read_formula(model: Model, syntax: nodes.Expression, has_events: bool) -> Formula:
    formula = _distributed(_LogReader(model).numbers.whole(syntax))
    for message, remedy in _objections(formula, has_events):
        raise Refusal("logic", message, syntax.at, remedy)
    return formula


def _distributed(formula: Formula) -> Formula:
    """`G (a && b)` becomes `(G a) && (G b)` where that parts unbounded operators, whose costs would multiply."""
    match formula:
        case Not():
            return negated(_distributed(formula.operand))
        case And():
            return And(*map(_distributed, formula.parts))
        case Until(right=Not(operand=And() as both)) if formula.left is TRUE and _count_unbounded(both) > 1:
            return either(*(_distributed(Until(TRUE, negated(f), formula.low, formula.high)) for f in both.parts))
    return formula


def _count_unbounded(formula: Formula) -> int:
    return sum(map(is_unbounded, subformulas(formula)))


def _objections(formula: Formula, has_events: bool) -> Iterator[tuple[str, str]]:
    for part in subformulas(formula):
        is_filtered = isinstance(formula, Filter) and (part is formula or part is formula.left)
        if isinstance(part, Least | Possibly) or part is DEADLOCK:
            yield "a monitor cannot take the mu-calculus or deadlock", "use verij check on what verij logs model writes"
        if isinstance(part, Happened) and not has_events:
            yield "a log has no events", "compare a column, or give --model"
        if isinstance(part, Measured) and not (is_filtered and isinstance(part, Filter | Quantity | Constant)):
            yield "on a log, a number must be one filter of a Java expression", "write, say, filter(min, gap)"
        if isinstance(part, Filter) and (part is not formula or part.operator not in FILTERS):
            yield f"a monitor cannot take the filter {part.operator} here", f"use one of {', '.join(FILTERS)} alone"
        if isinstance(part, Filter) and any(isinstance(each, Until | Next) for each in subformulas(part)):
            yield "on a log, a filter cannot look ahead", "use past operators: Y, O, H and since"
        if isinstance(part, Previous | Since) and _count_unbounded(part):
            yield "a past operator cannot hold a future one that has no upper bound", "bound it, as in F<=100"
        if isinstance(part, Until | Next) and _count_unbounded(part) > _MAX_UNBOUNDED:
            message = f"more than {_MAX_UNBOUNDED} future operators without a bound are nested here"
            yield message, "bound some of them, or split the formula"


class _LogReader(Reader):
    def __init__(self, model: Model) -> None:
        super().__init__(model.checked)
        self._compiled = model

    def _formula(self, syntax: nodes.Expression) -> Formula:
        """Java's connectives are taken apart, so that `false && unknown` is false, unless they guard an exception."""
        whole = super()._formula(syntax)
        if contains(syntax, Logical):
            return whole
        assert isinstance(whole, Atom)
        if self._compiled.condition(whole.routine).has(Fail):
            return whole
        match syntax:
            case nodes.Parenthesised():
                return self.formula(syntax.inner)
            case nodes.Unary(operator="!"):
                return negated(self.formula(syntax.operand))
            case nodes.Binary(operator="&&" | "&" | "||" | "|"):
                parts = self.formula(syntax.left), self.formula(syntax.right)
                atoms = [each for part in parts for each in subformulas(part) if isinstance(each, Atom)]
                if not any(self._compiled.condition(each.routine).has(Fail) for each in atoms):
                    return And(*parts) if syntax.operator[0] == "&" else either(*parts)
        return whole

    def _steps(self, bound: nodes.Expression | None, may_be_time: bool) -> int | None:
        try:
            return super()._steps(bound, may_be_time)
        except Refusal as refusal:
            if bound is None or refusal.diagnostics[0].code != "type":
                raise
            remedy = "for 0.5 s at ten rows a second, write 5"
            raise Refusal("logic", "a bound counts rows, so it must be a whole number", bound.at, remedy) from None

    def quantified(self, quantifier: str, path: Formula) -> Formula:
        return path

    def _since(self, left: Formula, right: Formula, high: int | None) -> Formula:
        return Since(left, right, high)

    def _previous(self, operand: Formula) -> Formula:
        return Previous(operand)
