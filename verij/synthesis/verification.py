"""Checks a supervisor as it is stored, on states that are explored anew, without the fixed points that made it.

The supervised states and their ranks are a certificate. One image shows that no allowed step leaves them or fails; for
reach, one for each rank shows that every allowed step lowers it. Only nonblocking needs a search.
"""

from dataclasses import dataclass
from typing import Any

from verij.engines import explore
from verij.limits import watch
from verij.model import Model
from verij.space import Ranks, Space
from verij.strategies.supervisor import Supervisor, supervised_set
from verij.synthesis.closing import loaded_ranks
from verij.synthesis.goals import Goal


@dataclass
class Verification:
    states: int
    claims: dict[str, bool]

    @property
    def holds(self) -> bool:
        return all(self.claims.values())


def verify(model: Model, supervisor: Supervisor, engine: str = "auto") -> Verification:
    goal = Goal(model, supervisor.goal, is_whole=True)

    def work() -> Verification:
        strategy = supervised_set(model, supervisor)
        # What lies past a goal that has been reached is no part of it, and may be endless.
        explored = explore(model, engine, goal.undecided() if goal.reach else strategy)
        watch().begin("verifying")
        space = explored.space
        ranks = loaded_ranks(space, strategy)
        closed = space.steered(ranks)
        playing = ranks.states - explored.satisfying(goal.reach, ranks.states) if goal.reach else ranks.states
        starts = bool(space.initial & ranks.states) if supervisor.is_partial else not space.initial - ranks.states
        claims = {
            "runs start in supervised states": starts and not explored.failure,
            "no allowed step leaves the supervised states": not closed.post(playing) - ranks.states,
            "no allowed step fails": not closed.failing & playing,
        }
        if "safe" in goal.texts:
            claims["the supervised states are safe"] = not playing - explored.satisfying(goal.safe, playing)
        if goal.marked:
            marked = explored.satisfying(goal.marked, closed.states)
            claims["a marked state can always be reached"] = _can_all_reach(closed, marked)
        if goal.reach:
            claims["every allowed step lowers the rank"] = _always_lowers(closed, ranks.among(closed.states), playing)
        return Verification(space.count(ranks.states), claims)

    return model.attempt(work)


def _can_all_reach(closed: Space[Any], targets: Any) -> bool:
    left = closed.states - targets
    while left and (targets := closed.pre(targets) & left):
        left -= targets
    return not left


def _always_lowers(closed: Space[Any], ranks: Ranks[Any], playing: Any) -> bool:
    """Splits the states by their ranks, the highest first: no step may lead to a state that has been seen by then."""
    seen, waiting = playing - playing, [(ranks.states, len(ranks.bits))]
    while waiting:
        states, undecided = waiting.pop()
        if states and undecided:
            bit = ranks.bits[undecided - 1]
            waiting += [(states - bit, undecided - 1), (states & bit, undecided - 1)]
        elif states and closed.post(states & playing) & (seen := seen | states):
            return False
    return True
