"""Synthesises a supervisor, or shows why there is none."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from verij.analyses.errors import error_trace
from verij.engines import explore
from verij.errors import Refusal
from verij.limits import watch
from verij.model import Model
from verij.program.graph import Choose, Chooser
from verij.simulation.trace import Trace
from verij.strategies.supervisor import Supervisor, supervised_set, supervisor_of
from verij.synthesis.defeat import Defeat, defeat_of, opponent_of
from verij.synthesis.game import Game
from verij.synthesis.goals import Goal

if TYPE_CHECKING:
    from verij.synthesis.guards import Description, Effort, Guards


@dataclass
class Wishes:
    """What is wanted beyond the verdict."""

    supervisor: bool = False
    partial: bool = False  # a supervisor for the winning initial states, even if some others lose
    guards: Effort | None = None
    java_class: str = ""
    verification: bool = False


@dataclass
class SynthesisResult:
    engine: str
    goal: dict[str, str]
    error: Trace | None = None  # in the constructor, which no controller can prevent
    realizable: bool = False
    initial_states: int = 0
    winning_initial_states: int = 0
    has_controller: bool = True  # whether any step lets the controller choose
    defeat: Defeat | None = None
    winning_starts: Description | None = None  # if only some initial states win
    # The rest is about the supervisor, if there is one.
    is_supervised: bool = False
    supervised_states: int | None = None  # unless the goal is to reach something
    steps_needed: int | None = None  # if it is
    remarks: list[str] = field(default_factory=list)  # "forbids_nothing", "idles", "ends_unsafe"
    supervisor: Supervisor | None = None
    guards: Guards | None = None
    java: str = ""
    verified: list[str] = field(default_factory=list)  # the claims that another route has confirmed

    @property
    def play(self) -> Trace | None:
        return self.defeat.trace if self.defeat else self.error


def synthesize(model: Model, goal: Goal, engine: str = "auto", wishes: Wishes | None = None) -> SynthesisResult:
    wanted = wishes or Wishes()

    def work() -> SynthesisResult:
        explored = explore(model, engine, within=goal.undecided())
        space, result = explored.space, SynthesisResult(explored.engine, goal.texts)
        if explored.failure:
            result.error = error_trace(explored)
            return result
        game = Game(explored, goal)
        result.has_controller = any(
            isinstance(each, Choose) and each.chooser is Chooser.CONTROLLER for each in model.compilation().step.nodes
        )
        result.initial_states, result.winning_initial_states = map(space.count, (space.initial, game.winning_initial))
        result.realizable = result.initial_states == result.winning_initial_states
        if result.realizable or (wanted.partial and game.winning_initial):
            _describe_supervisor(model, goal, game, wanted, result)
        if not result.realizable:
            result.defeat = defeat_of(model, goal.texts, game)
            if game.winning_initial and wanted.guards:
                from verij.synthesis.guards import described

                losing = space.initial - game.winning_initial
                result.winning_starts = described(model, space, game.winning_initial, losing, wanted.guards)
        return result

    found = model.attempt(work)
    if wanted.verification and found.supervisor:
        found.verified = _verified(model, found.supervisor, engine)
    return found


def _verified(model: Model, supervisor: Supervisor, engine: str) -> list[str]:
    from verij.synthesis.verification import verify

    verification = verify(model, supervisor, engine)
    if not verification.holds:
        refuted = "; ".join(claim for claim, holds in verification.claims.items() if not holds)
        raise AssertionError(f"the supervisor fails its verification, and is not written: {refuted}")
    return list(verification.claims)


def _describe_supervisor(model: Model, goal: Goal, game: Game, wanted: Wishes, result: SynthesisResult) -> None:
    space, result.is_supervised = game.space, True
    if game.is_reaching:
        result.steps_needed = game.steps_needed
        result.remarks += ["ends_unsafe"] * game.may_end_unsafe()
        size = space.count(space.states)
    else:
        result.supervised_states = size = space.count(game.closed.states)
        result.remarks += ["forbids_nothing"] if game.forbids_nothing() else ["idles"] * (size == 1)
    effort = (
        wanted.guards if wanted.guards and wanted.guards.admits(size, len(model.compilation().step.state)) else None
    )
    if not (wanted.supervisor or wanted.verification or wanted.java_class or effort):
        return
    result.supervisor = supervisor = supervisor_of(model, goal.texts, space, game.controllers_ranks())
    strategy, sources = supervised_set(model, supervisor), game.closed.states - game.reached
    if effort:
        from verij.synthesis.guards import guards_of

        result.guards = guards = guards_of(model, strategy, space, sources, effort)
        if guards and not (guards.is_sample or "forbids_nothing" in result.remarks or "idles" in result.remarks):
            result.remarks += ["idles"] * (guards.leave_one_value and not game.is_reaching)
            result.remarks += ["forbids_nothing"] * (not any(each.restricted for each in guards.choices))
    if wanted.java_class:
        from verij.synthesis.java import java_source

        watch().begin("writing Java")
        result.java = java_source(model, supervisor, space.decisions(strategy, sources), wanted.java_class)


def opponent(model: Model, goal: Goal) -> Supervisor:
    """The environment's strategy, for every state from which it can win."""

    def work() -> Supervisor:
        explored = explore(model, "auto", within=goal.undecided())
        if failure := explored.failure:
            message = "the constructor can fail, so the game is lost before it starts"
            raise Refusal("goal", message, failure.node.at, "verij check shows how")
        return opponent_of(model, goal.texts, Game(explored, goal), is_complete=True)[0]

    return model.attempt(work)
