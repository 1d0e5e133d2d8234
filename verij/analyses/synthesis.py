"""Synthesises a supervisor."""

from dataclasses import dataclass

from verij.analyses.errors import error_trace
from verij.engines import explore
from verij.model import Model
from verij.program.graph import Choose, Chooser
from verij.simulation.trace import Trace
from verij.synthesis.game import Game
from verij.synthesis.goals import Goal
from verij.synthesis.supervisor import Supervisor, supervisor_of


@dataclass
class SynthesisResult:
    engine: str
    goal: dict[str, str]
    error: Trace | None = None  # in the constructor, which no controller can prevent
    realizable: bool = False
    initial_states: int = 0
    winning_initial_states: int = 0
    supervised_states: int | None = None  # unless the goal is to reach something
    steps_needed: int | None = None  # if it is
    has_controller: bool = True  # whether any step lets the controller choose
    supervisor: Supervisor | None = None


def synthesize(model: Model, goal: Goal, engine: str = "auto", keeps_supervisor: bool = True) -> SynthesisResult:
    def work() -> SynthesisResult:
        explored = explore(model, engine, within=goal.undecided())
        space, result = explored.space, SynthesisResult(explored.engine, goal.texts)
        if explored.failure:
            result.error = error_trace(explored)
            return result
        game = Game(explored, goal)
        result.has_controller = any(
            isinstance(each, Choose) and each.chooser is Chooser.CONTROLLER for each in explored.reached
        )
        result.initial_states, result.winning_initial_states = map(space.count, (space.initial, game.winning_initial))
        result.realizable = result.initial_states == result.winning_initial_states
        if result.realizable:
            if game.is_reaching:
                result.steps_needed = game.steps_needed
            else:
                result.supervised_states = space.count(game.closed.states)
            if keeps_supervisor:
                result.supervisor = supervisor_of(model, goal.texts, space, game.controllers_ranks())
        return result

    return model.attempt(work)
