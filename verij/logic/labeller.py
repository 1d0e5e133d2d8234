"""Finds the states in which formulas hold.

CTL by fixed points (Clarke, Emerson and Sistla, TOPLAS 1986), fairness and CTL* as by Emerson and Lei (Science of
Computer Programming 8, 1987).
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from verij.limits import watch
from verij.logic.formulas import (
    DEADLOCK,
    TRUE,
    And,
    Exists,
    Formula,
    Least,
    Measured,
    Next,
    Not,
    Possibly,
    Until,
    is_simple,
    negated,
)
from verij.logic.mu import least_fixed_point
from verij.logic.tableau import automaton, eventual_goal
from verij.markov.process import Numerics, Process
from verij.space import Extension, Force, Graph, StateSet

if TYPE_CHECKING:
    from verij.logic.measures import Measures

# Gives those of some states in which a formula without structure holds: an atom, or what an extension remembers.
type Leaves[S] = Callable[[Formula, S], S]


class Phases[S: StateSet]:
    """For each step of a bounded until, the states from which a fair run can go on to satisfy it (or to violate it).

    Both lists go back in time from the end of their phase, and stop where they no longer change.
    """

    def __init__(self, until: Until, before: list[S], during: list[S]) -> None:
        self._until, self._before, self._during = until, before, during

    def at(self, step: int) -> S:
        low, high = self._until.low, self._until.high
        sets, remaining = (
            (self._before, low - step) if step < low else (self._during, 0 if high is None else high - step)
        )
        return sets[min(remaining, len(sets) - 1)]


class Runs[S: StateSet](NamedTuple):
    """The model beside the automaton of a path formula."""

    product: Extension[S]
    constraints: Sequence[S]
    accepted: S  # where a fair run starts that the automaton accepts
    satisfied: S  # where it is accepted however it goes on


class Labeller[S: StateSet]:
    def __init__(
        self, graph: Graph[S], leaves: Leaves[S], constraints: Sequence[S] = (), numerics: Numerics[S] | None = None
    ) -> None:
        """A fair run is in each of the constraints infinitely often. `numerics` has the process of this graph."""
        self.graph, self.leaves, self.constraints, self.numerics = graph, leaves, constraints, numerics
        self._known: dict[Formula, S] = {}
        self._runs: dict[Formula, Runs[S]] = {}

    @cached_property
    def measures(self) -> Measures[S, Any]:
        from verij.logic.measures import Measures

        assert self.numerics is not None
        return Measures(self.numerics, self.states)

    def under(self, constraints: Sequence[S]) -> Labeller[S]:
        return Labeller(self.graph, self.leaves, constraints, self.numerics)

    def extended(
        self, extension: Extension[S], own: Callable[[Formula], S | None], process: Process[S, Any] | None
    ) -> Labeller[S]:
        """`own` knows the leaves that the extension adds."""

        def leaves(formula: Formula, within: S) -> S:
            found = own(formula)
            return within & (
                extension.lifted(self.leaves(formula, extension.lowered(within))) if found is None else found
            )

        numerics = self.numerics._replace(process=process) if self.numerics and process else None
        return Labeller(extension, leaves, [extension.lifted(each) for each in self.constraints], numerics)

    @cached_property
    def fair(self) -> S:
        """The states from which a fair run starts."""
        return self.staying(self.graph.states) if self.constraints else self.graph.states

    def failing_initial(self, formula: Formula) -> S:
        graph = self.graph
        if goal := reachability_goal(formula.operand if isinstance(formula, Not) else formula):
            # Every state is reachable from some initial one, which often settles this without a fixed point.
            if not self.states(goal) & self.fair:
                return graph.initial - graph.initial if isinstance(formula, Not) else graph.initial
            if graph.count(graph.initial) == 1:
                return graph.initial if isinstance(formula, Not) else graph.initial - graph.initial
        return graph.initial - self.states(formula, graph.initial)

    def holds_initially_somewhere(self, formula: Formula) -> bool:
        goal = reachability_goal(formula)
        return bool(self.states(goal) & self.fair if goal else self.states(formula, self.graph.initial))

    def states(self, formula: Formula, within: S | None = None, given: Mapping[Formula, S] = {}) -> S:
        """Atoms outside temporal operators are evaluated only `within` these states, since elsewhere they may throw.

        `given` holds the values of the free variables.
        """
        graph = self.graph
        everywhere = graph.states if within is None else within
        if formula in given or formula in self._known:
            found = given[formula] if formula in given else self._known[formula]
            return found if within is None else found & within
        match formula:
            case Not():
                found = everywhere - self.states(formula.operand, within, given)
            case And():
                found = self.states(formula.right, self.states(formula.left, within, given), given)
            case Exists() if formula.operand.is_state_formula:
                found = self.states(formula.operand, within) & self.fair
            case Exists() | Possibly() | Least() if within is not None:
                return self.states(formula, None, given) & within
            case Exists():
                found = self._exists(formula.operand)
            case Possibly():
                found = graph.pre(self.states(formula.operand, None, given)) - self.states(DEADLOCK)
            case Least():
                found = least_fixed_point(graph, formula, lambda part, more: self.states(part, None, {**given, **more}))
            case Measured():
                found = self.measures.holding(formula, everywhere) if everywhere else everywhere
            case _:
                found = everywhere if formula is TRUE else self.leaves(formula, everywhere)
        if within is None and not formula.free_variables:
            self._known[formula] = found
        return found

    def _exists(self, path: Formula) -> S:
        core = path.operand if isinstance(path, Not) else path
        if not is_simple(path):
            runs = self.runs(path)
            return runs.product.lowered(runs.accepted & runs.product.initial)
        if isinstance(core, Next):
            return self.graph.pre(self.states(core.operand if core is path else negated(core.operand)) & self.fair)
        assert isinstance(core, Until)
        return self.phases(core, is_negated=core is not path).at(0)

    def runs(self, path: Formula) -> Runs[S]:
        if path not in self._runs:
            moves, accepting, recurring, satisfied = automaton(path, self.graph.states, self.states)
            product = self.graph.product(moves, self.graph.states)
            constraints = [*map(product.lifted, (*self.constraints, *recurring)), *map(product.remembering, accepting)]
            accepted = _staying(product, product.pre(product.states), constraints)
            finished = product.remembering([] if satisfied is None else [satisfied])
            self._runs[path] = Runs(product, constraints, accepted, accepted & finished)
        return self._runs[path]

    def phases(self, until: Until, is_negated: bool) -> Phases[S]:
        graph, left, right = self.graph, self.states(until.left), self.states(until.right)
        if is_negated:
            avoiding, broken = self.fair - right, self.fair - left
            last = avoiding
            if until.high is None:
                last = graph.attractor(avoiding & broken, avoiding, Force.ANYONE) | self.staying(avoiding)
            during = _iterated(last, lambda later: avoiding & (broken | graph.pre(later)), until.low, until.high)
            return Phases(until, _iterated(during[-1], lambda later: broken | graph.pre(later), 0, until.low), during)
        last = right & self.fair
        if until.high is None:
            last = graph.attractor(last, left, Force.ANYONE)
        during = _iterated(last, lambda later: later | (left & graph.pre(later)), until.low, until.high)
        return Phases(until, _iterated(during[-1], lambda later: left & graph.pre(later), 0, until.low), during)

    def staying(self, inside: S) -> S:
        """The states with a fair run that never leaves the set."""
        return _staying(self.graph, inside, self.constraints)


def _iterated[S: StateSet](last: S, earlier: Callable[[S], S], start: int, end: int | None) -> list[S]:
    sets = [last]
    for _ in range(start, start if end is None else end):
        watch().poll()
        new = earlier(sets[-1])
        if not (new - sets[-1] or sets[-1] - new):
            break
        sets.append(new)
    return sets


def _staying[S: StateSet](graph: Graph[S], inside: S, constraints: Sequence[S]) -> S:
    while True:
        kept = inside = graph.states - graph.attractor(graph.states - inside, inside, Force.NOBODY)
        for constraint in constraints:
            kept &= graph.pre(graph.attractor(kept & constraint, kept, Force.ANYONE))
        if not inside - kept:
            return inside
        inside = kept


def reachability_goal(formula: Formula) -> Formula | None:
    """For `EF goal`."""
    goal = eventual_goal(formula.operand) if isinstance(formula, Exists) else None
    return goal if goal and goal.is_state_formula else None
