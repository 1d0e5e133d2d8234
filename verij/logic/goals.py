"""Turns a path formula into reaching a set, if need be in the product with an automaton.

The automaton is deterministic, and tells what the run still owes. In a finite chain a run almost surely comes to where
that has probability 0 or 1, and the graph shows where that is (Courcoubetis and Yannakakis, JACM 42(4), 1995).
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, NamedTuple, cast

from verij.errors import Position, Refusal
from verij.limits import watch
from verij.logic.formulas import And, Formula, Next, Not, Until, is_simple, negated
from verij.logic.tableau import MAX_PHASES, Duty, Owed, deterministic, duty_of, too_many_phases
from verij.markov.process import Process
from verij.markov.qualitative import Reaching
from verij.space import Extension, Force, Graph, StateSet

type States[S] = Callable[[Formula], S]


class Goal[S: StateSet](NamedTuple):
    process: Process[S, Any]  # the given one, or a product
    runs: Reaching[S]


def goal_of[S: StateSet](
    process: Process[S, Any], path: Formula, states: States[S], starts: S, at: Position
) -> Goal[S]:
    """A product is only good for the starts."""
    everywhere, core = process.graph.states, path.operand if isinstance(path, Not) else path
    untils = [each for each, _ in _temporal_parts(path, True) if isinstance(each, Until)]
    if not process.is_continuous and any(bound % 1 for each in untils for bound in (each.low, each.high or 0)):
        raise whole_steps(at)
    if path.is_state_formula:
        return Goal(process, Reaching(everywhere, states(path), 0, 0))
    if is_simple(path) and isinstance(core, Until):
        return Goal(process, Reaching(states(core.left), states(core.right), core.low, core.high, core is not path))
    if is_simple(path):
        return Goal(process, Reaching(everywhere, states(core.parts[0]), 1, 1, core is not path, is_next=True))
    if process.is_continuous and any(each.low or each.high is not None for each in untils):
        remedy = "put the inner operator into a P of its own, or drop the bound"
        raise Refusal(
            "logic", "in continuous time, a path with a bound must have no other temporal operator", at, remedy
        )
    is_negated = not _is_finite(path) and _is_finite(negated(path))
    path = negated(path) if is_negated else path
    if process.has_choices and not _is_finite(path):
        message = (
            "with free choices, P needs a formula that a finite run can prove, or one that a finite run can refute"
        )
        raise Refusal("logic", message, at, "nest the operators, as in P>=1 [G P>=1 [F a]], or give them bounds")
    moves, phases = deterministic(path, everywhere, states)
    product = process.product(moves, starts)
    graph = cast(Extension[S], product.graph)
    if _is_finite(path):
        sure = graph.remembering(number for number, owed in enumerate(phases) if frozenset() in owed)
    else:
        futures = _Futures(process.graph, path, states)
        parts = (graph.remembering([number]) & graph.lifted(futures.sure(owed)) for number, owed in enumerate(phases))
        sure = reduce(lambda a, b: a | b, parts)
    return Goal(product, Reaching(graph.states, sure, is_negated=is_negated))


def whole_steps(at: Position) -> Refusal:
    return Refusal("logic", "this model counts time in steps, so a bound must be whole", at, "round it")


def _temporal_parts(path: Formula, truth: bool) -> Iterator[tuple[Next | Until, bool]]:
    """Each after its own parts, with whether it is asserted or denied."""
    if not path.is_state_formula:
        for part in path.parts:
            yield from _temporal_parts(part, truth != isinstance(path, Not))
        if isinstance(path, Next | Until):
            yield path, truth


def _is_finite(path: Formula) -> bool:
    """Whether every run that satisfies it has a start that proves so: co-safety."""
    return all(truth or isinstance(each, Next) or each.high is not None for each, truth in _temporal_parts(path, True))


# For some duties, whether the run meets each from the next state on.
_Future = frozenset[Duty]


class _Futures[S: StateSet]:
    """Which futures have a probability above 0 in each state. They are refined one duty at a time."""

    def __init__(self, graph: Graph[S], path: Formula, states: States[S]) -> None:
        self._graph, self._states = graph, states
        self._nowhere = graph.states - graph.states
        self._possible: dict[_Future, S] = {frozenset(): graph.states}
        # Where a state's future shows the state before it a certain other one.
        self._links: list[tuple[_Future, _Future, S]] = [(frozenset(), frozenset(), graph.states)]
        for duty in dict.fromkeys(each for part, _ in _temporal_parts(path, True) for each in _asked_of_next(part)):
            self._refine(duty)

    def sure(self, owed: Owed) -> S:
        found = self._graph.states
        for future, failing in self._possible.items():
            for way in owed:
                failing -= reduce(lambda where, duty: where & self._meeting(duty, future), way, failing)
            found -= failing
        return found

    def _meeting(self, duty: Duty, future: _Future) -> S:
        formula, truth, low, high = duty
        everywhere = self._graph.states
        if not truth:
            return everywhere - self._meeting(duty._replace(truth=True), future)
        if formula.is_state_formula:
            return self._states(formula)
        if isinstance(formula, Next):
            later = duty_of(formula.operand, True)
            return everywhere if (later._replace(truth=True) in future) == later.truth else self._nowhere
        left, right = (self._meeting(duty_of(part, True), future) for part in formula.parts)
        if isinstance(formula, And):
            return left & right
        goes_on = high != 0 and Duty(formula, True, max(low - 1, 0), high and high - 1) in future
        return (self._nowhere if low else right) | (left if goes_on else self._nowhere)

    def _before(self, sets: dict[_Future, S]) -> dict[_Future, S]:
        shown = dict.fromkeys(self._possible, self._nowhere)
        for future, earlier, where in self._links:
            shown[earlier] |= where & sets[future]
        return {future: self._graph.pre(where) & self._possible[future] for future, where in shown.items()}

    def _closure(self, sets: dict[_Future, S], within: dict[_Future, S]) -> dict[_Future, S]:
        while True:
            watch().poll()
            for future, earlier, where in self._links:
                if future == earlier:  # the whole way at once, while the future stays the same
                    sets[future] |= self._graph.attractor(sets[future] & where, within[future] & where, Force.ANYONE)
            new = {future: (where & within[future]) - sets[future] for future, where in self._before(sets).items()}
            if not any(new.values()):
                return sets
            sets = {future: where | new[future] for future, where in sets.items()}

    def _refine(self, duty: Duty) -> None:
        possible = self._possible
        # An until without a bound looks at itself in the next state: where that matters, it is open.
        met = {future: where & self._meeting(duty, future) for future, where in possible.items()}
        is_open = {
            future: (where & self._meeting(duty, future | {duty})) - met[future] for future, where in possible.items()
        }
        met = self._closure(met, is_open) if any(is_open.values()) else met
        broken = {future: where - met[future] for future, where in possible.items()}
        broken = self._closure(broken, is_open) if any(is_open.values()) else broken
        refined = {future | {duty}: where for future, where in self._before(met).items()} | self._before(broken)
        self._possible = {future: where for future, where in refined.items() if where}
        links = []
        for shorter, earlier, where in self._links:
            for future in {shorter, shorter | {duty}} & self._possible.keys():
                here, meeting = where & self._possible[future], self._meeting(duty, future)
                links += [(future, earlier | {duty}, here & meeting), (future, earlier, here - meeting)]
        self._links = [link for link in links if link[2] and link[1] in self._possible]
        if len(self._links) > MAX_PHASES:
            raise too_many_phases()


def _asked_of_next(part: Next | Until) -> Iterator[Duty]:
    """Each after those that it needs."""
    if isinstance(part, Next):
        yield duty_of(part.operand, True)._replace(truth=True)
    elif part.high is None:
        yield from (Duty(part, True, low) for low in range(max(part.low, 1)))
    else:
        yield from (Duty(part, True, max(part.low - gone, 0), part.high - gone) for gone in range(part.high, 0, -1))
