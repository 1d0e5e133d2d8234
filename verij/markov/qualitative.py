"""Probabilities 0 and 1, decided on the graph (Baier and Katoen, Principles of Model Checking, 2008, 10.6.1)."""

from collections.abc import Callable
from typing import Any, NamedTuple

from verij.limits import watch
from verij.markov.process import Process
from verij.space import Force, StateSet


class Reaching[S: StateSet](NamedTuple):
    """The runs that are in `right` at some time from `low` to `high`, and in `left` until then; or all others."""

    left: S
    right: S
    low: float = 0
    high: float | None = None
    is_negated: bool = False
    is_next: bool = False  # then the time is one step, even if time is continuous


def possible[S: StateSet](process: Process[S, Any], runs: Reaching[S], is_max: bool) -> S:
    """Where the greatest or least probability is above 0."""
    if runs.is_negated:
        return process.graph.states - certain(process, runs._replace(is_negated=False), not is_max)
    graph, (left, right, low, high, _, is_next) = process.graph, runs
    is_helped = is_max or not process.has_choices
    if process.is_continuous and not is_next:
        if low:
            return left & graph.attractor(right & left if low == high else right, left, Force.ANYONE)
        return right if high == 0 else graph.attractor(right, left, Force.ANYONE)
    if high is None:
        right = graph.attractor(right, left, Force.ANYONE) if is_helped else process.unavoidable(right, left)
    return _in_steps(runs._replace(right=right), graph.pre if is_helped else process.cornered)


def certain[S: StateSet](process: Process[S, Any], runs: Reaching[S], is_max: bool) -> S:
    """Where it is 1."""
    graph, (left, right, low, high, is_negated, is_next) = process.graph, runs
    if is_negated:
        return graph.states - possible(process, runs._replace(is_negated=False), not is_max)
    is_helped = is_max and process.has_choices
    if high is None and is_helped:
        right = process.ensurable(right, left)
    elif high is None:
        _, right = possible_and_certain(process, Reaching(left, right), False)
    if process.is_continuous and not is_next:  # any state may last any time, and any series of jumps may be quick
        return (
            graph.states - graph.attractor(graph.states - (left & right), graph.states, Force.ANYONE) if low else right
        )
    spoiling = process.cornered if is_helped else graph.pre
    return _in_steps(runs._replace(right=right), lambda later: graph.states - spoiling(graph.states - later))


def possible_and_certain[S: StateSet](process: Process[S, Any], runs: Reaching[S], is_max: bool) -> tuple[S, S]:
    """For runs without bounds in time, where the first saves a search for the second."""
    graph = process.graph
    if runs.is_negated:
        able, sure = possible_and_certain(process, runs._replace(is_negated=False), not is_max)
        return graph.states - sure, graph.states - able
    able = possible(process, runs, is_max)
    if is_max and process.has_choices:
        return able, process.ensurable(runs.right, able)
    return able, graph.states - graph.attractor(graph.states - able, runs.left - runs.right, Force.ANYONE)


def _in_steps[S: StateSet](runs: Reaching[S], before: Callable[[S], S]) -> S:
    found = runs.right
    for steps, meanwhile in (((runs.high or runs.low) - runs.low, runs.right), (runs.low, found - found)):
        for _ in range(int(steps)):
            watch().poll()
            later, found = found, meanwhile | (runs.left & before(found))
            if not (found - later or later - found):
                break
    return found
