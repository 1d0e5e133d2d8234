"""Counterexamples and witnesses for CTL, after Clarke, Grumberg, McMillan and Zhao (DAC 1995)."""

from typing import Generic, NamedTuple

from verij.limits import watch
from verij.logic.ctl import Labeller
from verij.logic.formulas import And, Exists, Formula, Next, Not, Until, is_state_formula, negated
from verij.program.graph import State
from verij.space import S

_PATIENT_ATTEMPTS = 3  # at closing a loop nearby, before going as far as possible first


class Evidence(NamedTuple):
    states: list[State]
    loop: int | None = None  # the state that follows the last

    def then(self, rest: "Evidence") -> "Evidence":
        """`rest` starts in the last state."""
        offset = len(self.states) - 1
        return Evidence(self.states + rest.states[1:], None if rest.loop is None else offset + rest.loop)


def has_evidence(formula: Formula, truth: bool) -> bool:
    """Whether a run can show that the formula has this value."""
    if isinstance(formula, Not):
        return has_evidence(formula.operand, not truth)
    if isinstance(formula, And):
        return has_evidence(formula.left, truth) or has_evidence(formula.right, truth)
    return truth and isinstance(formula, Exists)


class Explainer(Generic[S]):
    def __init__(self, labeller: Labeller[S]) -> None:
        self._labeller, self._space = labeller, labeller.space

    def explain(self, formula: Formula, truth: bool, sources: S) -> Evidence:
        """A run from one of the states, in all of which the formula has this value."""
        if not has_evidence(formula, truth):
            return Evidence([self._space.pick(sources)])
        if isinstance(formula, Not):
            return self.explain(formula.operand, not truth, sources)
        if isinstance(formula, Exists):
            return self._witness(formula.path, sources)
        assert isinstance(formula, And)
        if truth:
            return self.explain(formula.right if has_evidence(formula.right, True) else formula.left, True, sources)
        holding = self._labeller.states(formula.left, sources)
        return self.explain(formula.right, False, holding) if holding else self.explain(formula.left, False, sources)

    def _continued(self, start: Evidence, formula: Formula) -> Evidence:
        """With the reason why the formula holds in the last state."""
        return start.then(self.explain(formula, True, self._space.only(start.states[-1])))

    def _witness(self, path: Formula, sources: S) -> Evidence:
        space, labeller = self._space, self._labeller
        core = path.operand if isinstance(path, Not) else path
        if is_state_formula(path):
            return self.explain(path, True, sources)
        if isinstance(core, Next):
            operand = core.operand if core is path else negated(core.operand)
            first = space.pick(sources)
            second = space.pick(space.post(space.only(first)) & labeller.states(operand) & labeller.fair)
            return self._continued(Evidence([first, second]), operand)
        assert isinstance(core, Until)
        left, right = labeller.states(core.left), labeller.states(core.right)
        start = Evidence([])
        if core.low or (core is not path and core.high is not None):
            start = Evidence(self._bounded(core, core is not path, sources))
            sources = space.only(start.states[-1])
            if core is not path and (core.high is not None or len(start.states) <= core.low):
                return self._continued(start, negated(core.left if sources - left else core.right))
        if core is path:
            rest = self._continued(self._path(sources, left, right & labeller.fair), core.right)
        elif broken := space.path(sources, space.states - right, (labeller.fair - right) - left):
            rest = self._continued(Evidence(broken), And(negated(core.right), negated(core.left)))
        else:
            rest = self._lasso(sources, labeller.staying(labeller.fair - right))
        return start.then(rest) if start.states else rest

    def _bounded(self, until: Until, is_negated: bool, sources: S) -> list[State]:
        """The steps that the bound dictates; a violation may end early."""
        space, phases = self._space, self._labeller.phases(until, is_negated)
        left = self._labeller.states(until.left)
        states = [space.pick(sources)]
        for step in range(until.high if is_negated and until.high is not None else until.low):
            watch().poll()
            if not (here := space.only(states[-1])) & left:
                break
            states.append(space.pick(space.post(here) & phases.at(step + 1)))
        return states

    def _path(self, sources: S, within: S, targets: S) -> Evidence:
        states = self._space.path(sources, within, targets)
        assert states is not None
        return Evidence(states)

    def _lasso(self, sources: S, inside: S) -> Evidence:
        """A fair run that stays inside for ever, as every state there has."""
        space = self._space
        first = entry = space.pick(sources & inside)
        attempts = 0
        while True:
            cycle, here = Evidence([entry]), space.only(entry)
            for constraint in self._labeller.constraints:
                cycle = cycle.then(self._path(space.only(cycle.states[-1]), inside, inside & constraint))
            last = space.only(cycle.states[-1])
            onward = space.post(last) & inside
            if back := space.path(onward, inside, here):
                break
            attempts += 1
            entry = space.pick(onward if attempts < _PATIENT_ATTEMPTS else space.farthest(onward, inside))
        stem = self._path(space.only(first), inside, here)
        return stem.then(Evidence(cycle.states + back[:-1], loop=0))
