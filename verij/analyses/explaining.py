"""What lies behind a probability or an expected reward: the likeliest path, and an optimal scheduler."""

from typing import Any, NamedTuple, cast

import numpy as np

from verij.diagrams.portable import Plan
from verij.errors import Refusal
from verij.explicit.graphs import ExplicitExtension
from verij.explicit.process import ListedProcess
from verij.logic.formulas import Comparison, Expectation, Filter, Formula, Probability
from verij.logic.goals import Goal
from verij.logic.measures import Measures
from verij.markov.qualitative import Reaching
from verij.program.graph import State
from verij.sparse.graphs import Mask
from verij.sparse.likeliest import likeliest
from verij.sparse.policies import missing, optimal_rows
from verij.sparse.structure import Structure

Query = Probability | Expectation


class Path(NamedTuple):
    states: list[State]
    logarithm: float  # decimal, of its probability
    refutes: bool  # whether it shows how the path formula fails


def query_of(formula: Formula) -> Query | None:
    """The one that a threshold or a filter is about."""
    while isinstance(formula, Comparison | Filter):
        formula = formula.left
    return formula if isinstance(formula, Probability | Expectation) else None


def _goal(measures: Measures[Mask, Any], query: Query, starts: Mask) -> Goal[Mask] | None:
    if isinstance(query, Probability):
        return measures.goal(query, starts)
    runs = Reaching(measures.process.graph.states, measures.states(query.target))
    return Goal(measures.process, runs) if query.operator == "F" else None


def likeliest_path(measures: Measures[Mask, Any], formula: Formula) -> Path | None:
    """To the query's target, from any initial state."""
    query, graph = query_of(formula), measures.process.graph
    if query is None or not (goal := _goal(measures, query, graph.initial)):
        return None
    process, runs = cast(ListedProcess, goal.process), goal.runs
    is_timed = process.is_continuous and not runs.is_next
    low, high = (0, None) if is_timed else (int(runs.low), None if runs.high is None else int(runs.high))
    found = likeliest(process.transitions, process.graph.initial.numbers, runs.left.flags, runs.right.flags, low, high)
    return found and Path([process.graph.state(each) for each in found[0]], found[1], runs.is_negated)


def optimal_plans(measures: Measures[Mask, Any], query: Query, precision: float) -> dict[int, Plan]:
    """For the states that the scheduler can come to."""
    process = cast(ListedProcess, measures.process)
    goal, is_max = _goal(measures, query, process.graph.initial), measures.is_max(query)
    is_plain = goal and goal.process is process and not isinstance(process.graph, ExplicitExtension)
    if not (goal and is_plain and not goal.runs.low and goal.runs.high is None):
        message = "a scheduler can only be saved for one F, U, W, R or G without bounds, past operators or events"
        raise Refusal("scheduler", message, query.at, "count the steps or remember the event in a field of the model")
    steps, targets, trails = process.transitions, process.vertices(goal.runs.right, False), process.steps.trails
    bounds = measures.values(query, process.graph.states, precision)
    is_reward = isinstance(query, Expectation)
    earned = process.earnings(measures.reward(query)).net if isinstance(query, Expectation) else None
    seeks_target = is_max != (is_reward or goal.runs.is_negated)
    with np.errstate(all="ignore"):
        policy = optimal_rows(steps, bounds.high, earned, is_max, 4 * precision, targets if seeks_target else None)
    if is_reward and is_max:
        missing(steps, targets, policy)
    assert trails is not None
    vertices = np.flatnonzero(Structure(steps.under(policy)).graph.reached(process.graph.initial.numbers))
    plans: dict[int, Plan] = dict.fromkeys(vertices[vertices < steps.states].tolist(), ())
    for trail in filter(None, [trails[row] for row in policy[vertices].tolist()]):
        plans[trail.state] += (trail.values,)
    return plans
