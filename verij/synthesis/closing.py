"""Explores a model under a stored supervisor."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from verij.diagrams.portable import StoredRanks
from verij.engines import Explored, explore
from verij.errors import stale
from verij.limits import watch
from verij.model import Model
from verij.program.graph import Choose, Done, Fail
from verij.program.passes import assemble
from verij.simulation.stepper import Point, Stepper
from verij.space import Failure, Force, Ranks, Space
from verij.strategies.supervisor import Supervisor, supervised_set


class PartialSupervisor(UserWarning):
    def __init__(self) -> None:
        super().__init__("this supervisor is for some of the initial states only, and runs start in those")


def loaded_ranks(space: Space[Any], strategy: StoredRanks) -> Ranks[Any]:
    inside = space.satisfying(strategy, space.states)
    return Ranks(inside, [space.satisfying(each, inside) for each in strategy.bit_sets()], strategy.greatest)


def closed_loop(
    model: Model, supervisor: Supervisor, engine: str, notes: Collection[str] = ()
) -> tuple[Explored, StoredRanks]:
    """Past a goal that has been reached, the closed loop may hold any state, and may have an error."""
    strategy = supervised_set(model, supervisor)
    if strategy.plans is not None:  # the matrix leaves out what a scheduler does not choose
        return explore(model, engine, strategy, notes), strategy
    return close(model, strategy, "reach" in supervisor.goal, engine, notes), strategy


def close(model: Model, strategy: StoredRanks, is_reaching: bool, engine: str, notes: Collection[str]) -> Explored:
    if strategy.limits_start:
        warnings.warn(PartialSupervisor(), stacklevel=1)
    explored = explore(model, engine, strategy, notes)
    space = explored.space
    watch().begin("closing the loop")
    ranks = loaded_ranks(space, strategy)
    is_broken = explored.failure or (space.initial - ranks.states and not strategy.limits_start)
    if not (is_broken or is_reaching):
        is_broken = space.attractor(space.states - ranks.states, space.states, Force.ENVIRONMENT) & ranks.states
    if is_broken:
        raise stale("the controller cannot keep this model within its states")
    if not is_reaching:
        return replace(explored, space=space.supervised(ranks.states, space.initial & ranks.states))
    closed = space.steered(ranks)
    if closed.states - ranks.states:  # runs go on past the goal
        explored = explore(model, engine, assemble({0: Done(())}, 0, model.compilation().step.state), notes)
        watch().begin("closing the loop")
        closed = explored.space.steered(loaded_ranks(explored.space, strategy))
    return replace(explored, space=closed, failure=_failure(model, closed, strategy))


def _failure(model: Model, closed: Space[Any], strategy: StoredRanks) -> Failure | None:
    """One of the shallowest."""
    failing = closed.failing
    path = closed.path(closed.initial, closed.states, failing) if failing else None
    if not path:
        return None
    stepper = Stepper(model.compilation().step, strategy)
    found: list[Fail | Choose] = []

    def fails(point: Point) -> bool:
        if isinstance(point.node, Fail | Choose) and (isinstance(point.node, Fail) or stepper.is_torn(point)):
            found.append(point.node)
        return bool(found)

    stepper.search(path[-1], fails, None)
    return Failure(found[0], path[-1])
