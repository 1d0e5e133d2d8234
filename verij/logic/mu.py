"""Fixed points of the modal mu-calculus (Kozen, Theoretical Computer Science 27, 1983)."""

from collections.abc import Callable, Mapping

from verij.limits import watch
from verij.logic.formulas import DEADLOCK, Formula, Least, Not, Possibly, Variable
from verij.space import Force, Graph, StateSet

# The states of a formula, given those of some of its parts.
type Evaluate[S] = Callable[[Formula, Mapping[Formula, S]], S]


def occurrences(formula: Formula, variable: Variable, ends: type | tuple[type, ...] = ()) -> set[tuple[Formula, bool]]:
    """The variable, and the parts of the kinds `ends` that contain it, each with whether it stands under negation."""
    found: set[tuple[Formula, bool]] = set()
    seen, stack = set(), [(formula, False)]
    while stack:
        part, is_negated = entry = stack.pop()
        if entry not in seen and variable in part.free_variables:
            seen.add(entry)
            if part is variable or isinstance(part, ends):
                found.add(entry)
            else:
                stack += [(each, is_negated != isinstance(part, Not)) for each in part.parts]
    return found


def least_fixed_point[S: StateSet](graph: Graph[S], formula: Least, evaluate: Evaluate[S]) -> S:
    body, variable = formula.operand, formula.variable
    found = graph.states - graph.states
    if len(outer := occurrences(body, variable, (Possibly, Least))) == 1:
        ((step, is_box),) = outer
        if isinstance(step, Possibly) and occurrences(step.operand, variable, (Possibly, Least)) == {
            (variable, is_box)
        }:
            return _by_attractor(graph, formula, step, is_box, evaluate)
    while True:
        watch().poll()
        if not (new := evaluate(body, {variable: found})) - found:
            return found
        found = new


def _by_attractor[S: StateSet](
    graph: Graph[S], formula: Least, step: Possibly, is_box: bool, evaluate: Evaluate[S]
) -> S:
    """With one modality between the binder and its variable, all else acts state by state: one search is enough."""
    everything, nothing, deadlocks = graph.states, graph.states - graph.states, evaluate(DEADLOCK, {})

    def body(leading: S) -> S:
        """Given the states with a successor in the goal, or for a box with all their successors there."""
        return evaluate(formula.operand, {step: (everything - leading if is_box else leading) - deadlocks})

    def goal(value: S) -> S:
        found = evaluate(step.operand, {formula.variable: value})
        return everything - found if is_box else found

    found = graph.attractor(goal(body(nothing)), goal(body(everything)), Force.NOBODY if is_box else Force.ANYONE)
    return body(everything - graph.pre(everything - found) if is_box else graph.pre(found))
