"""Counterexamples and witnesses, after Clarke, Grumberg, McMillan and Zhao (DAC 1995)."""

from collections.abc import Sequence
from typing import NamedTuple

from verij.limits import watch
from verij.logic.formulas import And, Exists, Formula, Next, Not, Possibly, Until, is_simple, negated
from verij.logic.labeller import Labeller, reachability_goal
from verij.program.graph import State
from verij.space import Graph, StateSet

_PATIENT_ATTEMPTS = 3  # at closing a loop nearby, before going as far as possible first


class Evidence(NamedTuple):
    states: list[State]
    loop: int | None = None  # the state that follows the last

    def then(self, rest: Evidence) -> Evidence:
        """`rest` starts in the last state."""
        offset = len(self.states) - 1
        return Evidence(self.states + rest.states[1:], None if rest.loop is None else offset + rest.loop)


def has_evidence(formula: Formula, truth: bool) -> bool:
    """Whether a run can show that the formula has this value."""
    if isinstance(formula, Not):
        return has_evidence(formula.operand, not truth)
    if isinstance(formula, And):
        return has_evidence(formula.left, truth) or has_evidence(formula.right, truth)
    return truth and isinstance(formula, Exists | Possibly)


def is_invariant(formula: Formula) -> bool:
    """Whether it only says that conditions on a state, or on the run so far, always hold."""
    if isinstance(formula, And):
        return all(map(is_invariant, formula.parts))
    goal = reachability_goal(negated(formula))
    return not has_evidence(goal, True) if goal else not has_evidence(formula, False)


class Explainer[S: StateSet]:
    def __init__(self, labeller: Labeller[S], is_shortest: bool) -> None:
        """`is_shortest` is about the ways to a state; a lasso never need be."""
        self._is_shortest = is_shortest
        self._labeller, self._graph = labeller, labeller.graph

    def explain(self, formula: Formula, truth: bool, sources: S) -> Evidence:
        """A run from one of the states, in all of which the formula has this value."""
        if not has_evidence(formula, truth):
            return Evidence([self._graph.pick(sources)])
        if isinstance(formula, Not):
            return self.explain(formula.operand, not truth, sources)
        if isinstance(formula, Exists):
            return self._witness(formula.operand, sources)
        if isinstance(formula, Possibly):
            return self._step(sources, formula.operand, self._graph.states)
        assert isinstance(formula, And)
        if truth:
            return self.explain(formula.right if has_evidence(formula.right, True) else formula.left, True, sources)
        holding = self._labeller.states(formula.left, sources)
        return self.explain(formula.right, False, holding) if holding else self.explain(formula.left, False, sources)

    def _continued(self, start: Evidence, formula: Formula) -> Evidence:
        """With the reason why the formula holds in the last state."""
        return start.then(self.explain(formula, True, self._graph.only(start.states[-1])))

    def _witness(self, path: Formula, sources: S) -> Evidence:
        graph, labeller = self._graph, self._labeller
        core = path.operand if isinstance(path, Not) else path
        if path.is_state_formula:
            return self.explain(path, True, sources)
        if not is_simple(path):
            return self._accepted_run(path, sources)
        if isinstance(core, Next):
            return self._step(sources, core.operand if core is path else negated(core.operand), labeller.fair)
        assert isinstance(core, Until)
        left, right = labeller.states(core.left), labeller.states(core.right)
        start = Evidence([])
        if core.low or (core is not path and core.high is not None):
            start = Evidence(self._bounded(core, core is not path, sources))
            sources = graph.only(start.states[-1])
            if core is not path and (core.high is not None or len(start.states) <= core.low):
                return self._continued(start, negated(core.left if sources - left else core.right))
        if core is path:
            rest = self._continued(_path(graph, sources, left, right & labeller.fair, self._is_shortest), core.right)
        elif broken := graph.path(sources, graph.states - right, (labeller.fair - right) - left, self._is_shortest):
            rest = self._continued(Evidence(broken), And(negated(core.right), negated(core.left)))
        else:
            rest = _lasso(graph, sources, labeller.staying(labeller.fair - right), labeller.constraints)
        return start.then(rest) if start.states else rest

    def _bounded(self, until: Until, is_negated: bool, sources: S) -> list[State]:
        """The steps that the bound dictates; a violation may end early."""
        graph, phases = self._graph, self._labeller.phases(until, is_negated)
        left = self._labeller.states(until.left)
        states = [graph.pick(sources)]
        for step in range(until.high if is_negated and until.high is not None else until.low):
            watch().poll()
            if not (here := graph.only(states[-1])) & left:
                break
            states.append(graph.pick(graph.post(here) & phases.at(step + 1)))
        return states

    def _step(self, sources: S, operand: Formula, allowed: S) -> Evidence:
        graph = self._graph
        first = graph.pick(sources)
        second = graph.pick(graph.post(graph.only(first)) & self._labeller.states(operand) & allowed)
        return self._continued(Evidence([first, second]), operand)

    def _accepted_run(self, path: Formula, sources: S) -> Evidence:
        """A finite one if some start of a run decides the formula."""
        product, constraints, accepted, satisfied = self._labeller.runs(path)
        starts = product.lifted(sources) & product.initial
        finite = product.path(starts, accepted, satisfied, self._is_shortest) if satisfied else None
        # The automaton moves as the model leaves a state, so the last state has played no part.
        found = Evidence(finite[:-1]) if finite else _lasso(product, starts, accepted, constraints)
        return found._replace(states=[state[:-1] for state in found.states])


def _path[S: StateSet](graph: Graph[S], sources: S, within: S, targets: S, is_shortest: bool = False) -> Evidence:
    states = graph.path(sources, within, targets, is_shortest)
    assert states is not None
    return Evidence(states)


def _lasso[S: StateSet](graph: Graph[S], sources: S, inside: S, constraints: Sequence[S]) -> Evidence:
    """A fair run that stays inside for ever, as every state there has."""
    first = entry = graph.pick(sources & inside)
    attempts = 0
    while True:
        cycle, here = Evidence([entry]), graph.only(entry)
        visited = here
        for constraint in constraints:
            if not visited & constraint:
                leg = _path(graph, graph.only(cycle.states[-1]), inside, inside & constraint)
                cycle, visited = cycle.then(leg), visited | graph.only(leg.states[-1])
        onward = graph.post(graph.only(cycle.states[-1])) & inside
        if back := graph.path(onward, inside, here, is_shortest=False):
            break
        attempts += 1
        entry = graph.pick(onward if attempts < _PATIENT_ATTEMPTS else graph.farthest(onward, inside))
    return _path(graph, graph.only(first), inside, here).then(Evidence(cycle.states + back[:-1], loop=0))


def shortest_form(evidence: Evidence, width: int, labels: int) -> Evidence:
    """The same run with only the model's states and labels, and for a lasso with the closing step's end added."""
    states, loop = [state[: width + labels] for state in evidence.states], evidence.loop
    if loop is None:
        return Evidence(states)
    cycle = states[loop:]
    period = next(n for n in range(1, len(cycle) + 1) if len(cycle) % n == 0 and cycle[n:] == cycle[:-n])
    states[loop + period :] = [cycle[0]]
    while loop and states[loop] == states[-1] and states[loop - 1][:width] == states[-2][:width]:
        loop -= 1
        states.pop()
    return Evidence(states, loop)
