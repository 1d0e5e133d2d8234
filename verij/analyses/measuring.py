"""The answer to a formula that asks for a number."""

import math
from dataclasses import dataclass, field
from typing import Any

from verij.logic.formulas import Comparison, Constant, Filter, Formula, is_qualitative
from verij.logic.measures import FINEST, Measures
from verij.markov.bounds import Bounds, Interval, Undecided
from verij.program.values import leaves
from verij.simulation.playback import Playback

MAX_LISTED = 100
# The fields of a state, by their paths.
Fields = dict[str, Any]


@dataclass
class Extreme:
    value: Interval
    state: Fields | None = None  # one that gives it, by the fields that tell the states in question apart


@dataclass
class Measurement:
    """Over the initial states, or the states of a filter."""

    least: Extreme
    greatest: Extreme
    precision: float
    is_range: bool = False  # whether both ends were asked for
    count: int | None = None  # the exact result of the filter count
    infinite_states: int = 0
    finite: tuple[Interval, Interval] | None = None  # the extremes of the other states, if there are both kinds
    listed: list[tuple[Fields, Interval | bool]] = field(default_factory=list)
    unlisted: int = 0

    @property
    def overall(self) -> Interval:
        return Interval(
            self.least.value.low, self.greatest.value.high, max(self.least.value.size, self.greatest.value.size)
        )

    def is_precise(self, may_cancel: bool = True) -> bool:
        ends = self.least.value, self.greatest.value, *(self.finite or ())
        ends += tuple(value for _, value in self.listed if isinstance(value, Interval))
        return all(each.is_within(self.precision, each.size * may_cancel) for each in ends)

    @property
    def value(self) -> float | None:
        """If all the states agree on it."""
        agree = self.overall.is_within(self.precision, self.overall.size) and not self.is_range
        return self.overall.value if agree else None


class Measurer:
    def __init__(self, measures: Measures[Any, Any], playback: Playback) -> None:
        self._measures, self._process, self._playback = measures, measures.process, playback

    def measured(self, formula: Formula) -> Measurement:
        """Refines it until it is precise, or cannot get better."""
        found = None
        for precision in self._measures.precisions():
            try:
                before, found = found, self._attempt(formula, precision)
            except Undecided:
                if precision == FINEST:
                    raise
                continue
            if found.is_precise(may_cancel=before is not None):
                break
        assert found is not None
        return found

    def behind(self, formula: Formula) -> Measurement | None:
        """What a formula that has been checked compares with a constant, or what it prints."""
        measures, initial = self._measures, self._process.graph.initial
        if isinstance(formula, Filter) and formula.operator == "print":
            states, nothing = measures.domain(formula), Extreme(Interval(0, 0))
            listed, unlisted = self.listed(states, states, measures.states(formula.left, states))
            return Measurement(nothing, nothing, 0, listed=listed, unlisted=unlisted)
        is_threshold = (
            isinstance(formula, Comparison) and isinstance(formula.right, Constant) and not is_qualitative(formula)
        )
        return (
            self.over(measures.last[formula.parts[0]], initial)
            if is_threshold and formula.parts[0] in measures.last
            else None
        )

    def _attempt(self, formula: Formula, precision: float) -> Measurement:
        measures, graph, wanted = self._measures, self._process.graph, self._measures.precision
        operator = formula.operator if isinstance(formula, Filter) else ""
        if not isinstance(formula, Filter):
            return self.over(measures.values(formula, graph.initial, precision), graph.initial)
        if operator in ("count", "sum", "avg"):
            result = Extreme(measures.filtered(formula, precision))
            return Measurement(result, result, wanted, count=measures.count(formula) if operator == "count" else None)
        states = measures.domain(formula)
        bounds = measures.values(formula.left, states, precision)
        found = self.over(bounds, states)
        found.is_range = operator == "range"
        if operator.endswith(("min", "max")):
            is_max = operator.endswith("max")
            found.least = found.greatest = found.greatest if is_max else found.least
            found.finite = found.finite if found.least.value.is_infinite else None
        if operator in ("print", "argmin", "argmax"):
            shown = states if operator == "print" else measures.attaining(bounds, states, operator == "argmax")
            found.listed, found.unlisted = self.listed(shown, states, bounds)
        return found

    def over(self, bounds: Bounds[Any], states: Any) -> Measurement:
        measures, process = self._measures, self._process
        least, greatest = (Extreme(measures.extreme(bounds, states, is_max)) for is_max in (False, True))
        found = Measurement(least, greatest, measures.precision)
        if found.value is None and least.value.high < greatest.value.low:
            names = measures.varying(states)
            for extreme, is_max in ((least, False), (greatest, True)):
                extreme.state = self._fields(measures.first(measures.attaining(bounds, states, is_max)), names)
        finite = states & process.below(-math.inf, bounds.high) & process.below(bounds.low, math.inf)
        if finite and states - finite:
            found.infinite_states = process.graph.count(process.distinct(states - finite))
            found.finite = measures.extreme(bounds, finite, False), measures.extreme(bounds, finite, True)
        return found

    def listed(
        self, shown: Any, among: Any, values: Bounds[Any] | Any
    ) -> tuple[list[tuple[Fields, Interval | bool]], int]:
        """The first states with their bounds, or with whether they are in a set; and how many more there are."""
        measures, process, names = self._measures, self._process, self._measures.varying(among)
        rows: list[tuple[Fields, Interval | bool]] = []
        while shown and len(rows) < MAX_LISTED:
            state = measures.first(shown)
            value = measures.extreme(values, state, False) if isinstance(values, Bounds) else bool(values & state)
            rows.append((self._fields(state, names), value))
            shown -= state
        return rows, process.graph.count(process.distinct(shown))

    def _fields(self, states: Any, names: set[str]) -> Fields:
        state = self._process.graph.pick(states)[: len(self._playback.compilation.step.state)]
        fields = dict(leaves(self._playback.snapshot(state).root))
        return (
            {path: value for path, value in fields.items() if path in names}
            if names and names <= fields.keys()
            else fields
        )
