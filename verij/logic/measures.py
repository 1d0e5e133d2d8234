"""Evaluates the parts of formulas that are about numbers."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Protocol, cast

from verij.errors import Refusal
from verij.logic.formulas import (
    Arithmetic,
    Comparison,
    Constant,
    Expectation,
    Filter,
    Formula,
    Measured,
    Probability,
    Quantity,
    is_number,
    is_qualitative,
    is_share,
    negated,
)
from verij.logic.goals import Goal, goal_of, whole_steps
from verij.markov import queries
from verij.markov.arithmetic import combined, compared
from verij.markov.bounds import Bounds, Interval, Undecided, Vector
from verij.markov.process import Lumped, Numerics, Process, Reward, not_finite
from verij.markov.qualitative import Reaching, certain, possible
from verij.space import Extension, Force, StateSet

FINEST = 1e-14
_REFINEMENT = 1e-4


class _States[S: StateSet](Protocol):
    def __call__(self, formula: Formula, within: S | None = None) -> S: ...


class Measures[S: StateSet, V: Vector]:
    def __init__(self, numerics: Numerics[S], states: _States[S]) -> None:
        self.process: Process[S, V] = numerics.process
        self.precision, self.states, self._quantity = numerics.precision, states, numerics.quantity
        self._slots = numerics.slots
        self.last: dict[Formula, Bounds[V]] = {}  # the bounds of each number, when it was last asked for

    def precisions(self) -> Iterator[float]:
        """Ever finer. The first leaves room for some arithmetic."""
        precision = self.precision / 4
        while precision > FINEST:
            yield precision
            precision *= _REFINEMENT
        yield FINEST

    def refined(self, attempt: Callable[[float], S]) -> S:
        for precision in self.precisions():
            try:
                return attempt(precision)
            except Undecided:
                if precision == FINEST:
                    raise
        raise AssertionError

    def holding(self, formula: Measured, within: S) -> S:
        if isinstance(formula, Filter):
            return within & self._selecting(formula)
        assert isinstance(formula, Comparison)
        if is_qualitative(formula):
            return within & self._by_graph(formula, within)

        def attempt(precision: float) -> S:
            sides = [self.values(each, within, precision) for each in formula.parts]
            holds, unsettled = compared(self.process, formula.operator, sides[0], sides[1], within)
            if unsettled:
                state = self.first(unsettled)
                left, right = (self.extreme(each, state, False) for each in sides)
                raise Undecided(f"{_shown(left)} {formula.operator} {_shown(right)} is too close to call")
            return holds

        return self.refined(attempt)

    def _by_graph(self, formula: Comparison, within: S) -> S:
        query, threshold, process = formula.left, cast(Constant, formula.right).value, self.process
        graph = process.graph
        if isinstance(query, Probability):
            goal = self.goal(query, within)
            lumped, runs = _lumped(goal)
            found = lumped.members((certain if threshold else possible)(lumped.process, runs, self.is_max(query)))
            if goal.process is not process:
                product = cast(Extension[S], goal.process.graph)
                found = product.lowered(found & product.initial)
        else:
            assert isinstance(query, Expectation) and isinstance(query.reward, Formula)
            rest = replace(query, reward=negated(query.reward), is_max=not self.is_max(query))
            found = graph.states - self._having_share(rest) if threshold else self._having_share(query)
        is_equal = found if threshold else graph.states - found
        when_equal, when_not = (
            "=" in formula.operator and formula.operator != "!=",
            formula.operator[0] in ("!", "<" if threshold else ">"),
        )
        return (is_equal if when_equal else is_equal - is_equal) | (
            graph.states - is_equal if when_not else is_equal - is_equal
        )

    def _having_share(self, query: Expectation) -> S:
        """Where a share of the long run is above 0."""
        process, graph = self.process, self.process.graph
        if process.has_choices:  # the upper bound is 0 just where the end components show that the value is
            return process.below(0, self.values(query, graph.states, self.precision).high)
        found = self.states(cast(Formula, query.reward))
        for _ in range(3):  # EF AG EF: a bottom component with such a state can be reached
            found = graph.states - graph.attractor(found, graph.states, Force.ANYONE)
        return graph.states - found

    def goal(self, query: Probability, starts: S) -> Goal[S]:
        return goal_of(self.process, query.path, self.states, starts, query.at)

    def is_max(self, query: Probability | Expectation) -> bool:
        if query.is_max is None and self.process.has_choices:
            name = "P" if isinstance(query, Probability) else "S" if is_share(query) else "R{...}"
            message = "the model has free choices, so this value depends on how they are made"
            raise Refusal("logic", message, query.at, f"write {name}min=? or {name}max=?")
        return bool(query.is_max)

    def values(self, formula: Formula, wanted: S, precision: float) -> Bounds[V]:
        """They may mean nothing outside the wanted states."""
        self.last[formula] = found = self._values(formula, wanted, precision)
        return found

    def _values(self, formula: Formula, wanted: S, precision: float) -> Bounds[V]:
        process = self.process
        match formula:
            case Constant() | Quantity():
                exact = (
                    process.constant(formula.value)
                    if isinstance(formula, Constant)
                    else self._quantity(process, formula.routine, wanted)
                )
                if wanted - process.below(-math.inf, exact) - process.below(exact, math.inf):
                    raise Refusal("undefined", "this is NaN in some state", formula.at, "guard it with ?:")
                return Bounds(exact, exact)
            case Arithmetic():
                left, right = (self.values(each, wanted, precision) for each in formula.parts)
                return combined(process, formula.operator, left, right, wanted, formula.at)
            case Filter():
                low, high, size = self.filtered(formula, precision)
                return Bounds(process.constant(low), process.constant(high), process.constant(size))
            case Probability():
                goal = self.goal(formula, wanted)
                (lumped, runs), is_product = _lumped(goal), goal.process is not process
                starts = lumped.classes(goal.process.graph.initial if is_product else wanted)
                found = queries.probability(lumped.process, runs, self.is_max(formula), starts, precision)
                return found.mapped(lumped.of_members).mapped(
                    goal.process.at_start if is_product else lambda each: each
                )
        assert isinstance(formula, Expectation)
        return self._expectation(formula, wanted, precision)

    def _expectation(self, query: Expectation, wanted: S, precision: float) -> Bounds[V]:
        (name, amounts), is_max, target = self.reward(query), self.is_max(query), self.states(query.target)
        if query.time % 1 and not self.process.is_continuous:
            raise whole_steps(query.at)
        process, classes, _, of_classes, of_members = self.process.lumped([target], amounts)
        reward = Reward(name, None if amounts is None else of_classes(amounts))
        if query.operator == "F":
            found = queries.reward_until(process, reward, classes(target), is_max, precision)
        elif query.operator == "S":
            found = process.average(reward, is_max, precision)
            found = found._replace(high=process.least(found.high, process.constant(1))) if is_share(query) else found
        else:
            is_total = query.operator == "C"
            found = queries.reward_in_time(process, reward, query.time, is_total, is_max, classes(wanted), precision)
        return found.mapped(of_members)

    def reward(self, query: Expectation) -> Reward[V]:
        process, everywhere = self.process, self.process.graph.states
        if isinstance(query.reward, str):
            return Reward(query.reward)
        if not is_number(query.reward):
            return Reward(amounts=process.where(self.states(query.reward), 1, 0))
        amounts = self.values(query.reward, everywhere, FINEST).low
        if not all(map(math.isfinite, process.span(amounts, everywhere))):
            raise not_finite("the reward", query.at)
        return Reward(amounts=amounts)

    def domain(self, formula: Filter) -> S:
        """The states that a filter is about."""
        states, operator = self.states(formula.right), formula.operator
        if not states and operator not in ("count", "sum", "forall", "exists"):
            raise Refusal(
                "filter", f"no state satisfies the filter, so it has no {operator}", formula.at, "widen its condition"
            )
        if operator == "state" and (count := self.process.graph.count(self.process.distinct(states))) != 1:
            message = f"the filter state needs exactly one state, but has {count:,}"
            raise Refusal("filter", message, formula.at, "narrow its condition, or use range, avg or first")
        return self.first(states) if operator in ("first", "state") else states

    def first(self, states: S) -> S:
        """By the values of the fields, so that it is the same in every engine."""
        for slot in self._slots:
            states = self.process.lowest(states, slot)
        return states

    def varying(self, states: S) -> set[str]:
        return {slot.name for slot in self._slots if states - self.process.lowest(states, slot)}

    def count(self, formula: Filter) -> int:
        return self.process.graph.count(self.process.distinct(self.states(formula.left, self.domain(formula))))

    def filtered(self, formula: Filter, precision: float) -> Interval:
        process, operator = self.process, formula.operator
        if operator == "count":
            return Interval(count := float(min(self.count(formula), 2**1023)), count)
        if not (states := self.domain(formula)):
            return Interval(0, 0)
        found = self.values(formula.left, states, precision)
        if operator not in ("sum", "avg"):
            return self.extreme(found, states, operator == "max")
        states = process.distinct(states)
        count, zero = process.graph.count(states) if operator == "avg" else 1, process.constant(0)
        (least, _), (_, greatest) = process.span(found.low, states), process.span(found.high, states)
        if least == -math.inf and greatest == math.inf:
            raise Undecided("the sum has infinite terms of both signs")
        low, high = process.total(found.low, states) / count, process.total(found.high, states) / count
        sizes = process.greatest(
            process.greatest(found.high, zero - found.low), zero if found.size is None else found.size
        )
        size = process.total(sizes, states) / count
        error = 0 if low == high or size == math.inf else size * 2.0**-46
        return Interval(low - error, high + error, size if size < math.inf else 0)

    def extreme(self, found: Bounds[V], states: S, is_max: bool) -> Interval:
        low, high = (self.process.span(each, states)[is_max] for each in (found.low, found.high))
        if found.size is None:
            return Interval(low, high)
        return Interval(low, high, self.process.span(found.size, self.attaining(found, states, is_max))[1])

    def attaining(self, found: Bounds[V], states: S, is_max: bool) -> S:
        """Those whose value cannot be told from the extreme."""
        process = self.process
        if is_max:
            return states - process.below(found.high, process.span(found.low, states)[1])
        return states - process.below(process.span(found.high, states)[0], found.low)

    def _selecting(self, formula: Filter) -> S:
        states, everywhere = self.domain(formula), self.process.graph.states
        if formula.operator in ("argmin", "argmax"):
            return self.attaining(
                self.values(formula.left, states, self.precision / 4), states, formula.operator == "argmax"
            )
        holding = self.states(formula.left, states)
        holds = bool(holding) if formula.operator == "exists" else not states - holding
        return everywhere if holds else everywhere - everywhere


def _lumped[S: StateSet](goal: Goal[S]) -> tuple[Lumped[S, Any], Reaching[S]]:
    process, runs = goal
    lumped = process.lumped([runs.left, runs.right], None)
    return lumped, runs._replace(left=lumped.classes(runs.left), right=lumped.classes(runs.right))


def _shown(found: Interval) -> str:
    return f"{found.low:.15g}" if found.low == found.high else f"[{found.low:.16g}, {found.high:.16g}]"
