"""Which formulas random runs can answer, and the queries in them."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple, cast

from verij.errors import Position, Refusal
from verij.logic.formulas import (
    DEADLOCK,
    INIT,
    TRUE,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Constant,
    Expectation,
    Filter,
    Formula,
    Happened,
    Measured,
    Next,
    Not,
    Previous,
    Probability,
    Quantity,
    Since,
    Until,
    subformulas,
)

_ON_ONE_RUN = (Atom, Happened, Not, And, Next, Until, Previous, Since)
_USE_CHECK = "verij check can compute it"


class Query(NamedTuple):
    formula: Probability | Expectation
    start: Filter | None  # it picks the initial states; without one the constructor runs

    @property
    def key(self) -> Formula:
        return self.start or self.formula


def queries_in(formula: Formula, at: Position) -> list[Query]:
    """Refuses a formula that runs cannot answer."""
    found = [
        each for part in (formula.parts if isinstance(formula, Comparison) else [formula]) for each in _of(part, at)
    ]
    if not found:
        raise _not_a_query(at)
    return found


def start_condition(start: Filter) -> Formula:
    conjuncts = list(_conjuncts(start.right))
    condition: Formula = reduce(And, (each for each in conjuncts if each is not INIT), cast(Formula, TRUE))
    is_plain = all(isinstance(each, Atom | Not | And) or each is TRUE for each in subformulas(condition))
    if start.operator not in ("avg", "state") or INIT not in conjuncts or not is_plain:
        remedy = "write filter(avg, QUERY, init) or filter(state, QUERY, init && condition), or use verij check"
        raise Refusal("estimate", "runs can only give the average over some initial states", start.at, remedy)
    return condition


def _conjuncts(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, And):
        yield from (each for part in formula.parts for each in _conjuncts(part))
    else:
        yield formula


def _of(formula: Formula, at: Position, start: Filter | None = None) -> Iterator[Query]:
    if isinstance(formula, Probability | Expectation):
        _require_one_run(formula)
        yield Query(formula, start)
    elif start:
        raise Refusal("estimate", "a filter here must hold just one P=? or R=?", start.at, _USE_CHECK)
    elif isinstance(formula, Filter):
        start_condition(formula)
        yield from _of(formula.left, at, formula)
    elif isinstance(formula, Arithmetic):
        yield from (each for part in formula.parts for each in _of(part, at))
    elif isinstance(formula, Quantity):
        raise Refusal("estimate", "only constants can stand beside a query", formula.at, "write R{expression}=? [I=0]")
    elif not isinstance(formula, Constant):
        raise _not_a_query(at)


def _not_a_query(at: Position) -> Refusal:
    remedy = "write P=? [path], P>=0.9 [path] or R{reward}=? [...], or use verij check"
    return Refusal("estimate", "runs can only estimate a probability or a reward", at, remedy)


def _require_one_run(query: Probability | Expectation) -> None:
    if isinstance(query, Expectation) and query.operator == "S":
        remedy = "ask for R{reward}=? [C<=t] / t with a late t, or use verij check"
        raise Refusal("estimate", "no run that ends can tell the long run", query.at, remedy)
    for part in subformulas(query):
        if part is INIT:
            raise Refusal(
                "estimate", "a run cannot tell which states are initial", query.at, "describe them by their fields"
            )
        is_amount = isinstance(part, Constant | Quantity) and part in query.parts
        if not (part in (query, TRUE, DEADLOCK) or is_amount or isinstance(part, _ON_ONE_RUN)):
            at = part.at if isinstance(part, Measured) else query.at
            raise Refusal("estimate", "one run cannot tell a nested P, R, S, A, E or fixed point", at, _USE_CHECK)
