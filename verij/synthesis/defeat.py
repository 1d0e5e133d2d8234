"""The environment's winning strategy, and a play that shows it."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum

from verij.limits import watch
from verij.model import Model
from verij.program.graph import State
from verij.simulation.execution import Execution
from verij.simulation.playback import Playback
from verij.simulation.replay import replayed
from verij.simulation.stepper import Prospect, SearchTooLong, Stepper
from verij.simulation.trace import Trace
from verij.strategies.supervisor import Supervisor, supervised_set, supervisor_of
from verij.synthesis.game import Game

_PATIENCE = 400_000  # values tried, over the whole play


class Loss(Enum):
    ERROR = "error"
    UNSAFE = "unsafe"
    BLOCKED = "blocked"  # no marked state can be reached
    TRAPPED = "trapped"  # none can be without risking another loss
    NEVER = "never"  # the environment can keep the play from what must be reached


@dataclass
class Defeat:
    trace: Trace
    loss: Loss
    is_best_play: bool = True  # otherwise it is just a run through states that the environment wins


def opponent_of(model: Model, goal: dict[str, str], game: Game, is_complete: bool) -> tuple[Supervisor, State | None]:
    """And an initial state from which it wins, if there is one."""
    watch().begin("finding the environment's strategy")
    ranks, traps = game.environments_ranks(is_complete)
    starts = game.space.initial & ranks.states
    strategy = replace(
        supervisor_of(model, goal, game.space, ranks), is_partial=True, is_environments=True, traps=traps
    )
    return strategy, game.space.pick(starts) if starts else None


def loss_at(opponent: Supervisor, rank: int | None) -> Loss | None:
    """What has been settled in a state of this rank."""
    if rank in opponent.traps:
        return Loss.NEVER if "reach" in opponent.goal else Loss.TRAPPED
    return Loss.UNSAFE if rank == 0 else None


def defeat_of(model: Model, goal: dict[str, str], game: Game) -> Defeat | None:
    """The controller holds out as long as it can. None if not even a run can be shown."""
    opponent, state = opponent_of(model, goal, game, is_complete=False)
    assert state is not None
    playback = Playback(model, replace(supervised_set(model, opponent), limits_start=False))
    trace, stepper = replayed(playback, game.space, [state]), playback.stepper(state)
    stepper.patience, visited = _PATIENCE, {state: 0}
    unopposed, plan = Stepper(stepper.program), deque[State]()
    while True:
        rank = stepper.rank(state)
        assert rank is not None
        loss = loss_at(opponent, rank)
        if loss is Loss.TRAPPED and (not plan or plan[0] != state):
            plan = deque(game.way_to_marked(state))
            loss = loss if plan else Loss.BLOCKED
        try:
            trace.ends_in_deadlock = loss is not Loss.UNSAFE and playback.is_deadlock(state)
            if loss in (Loss.UNSAFE, Loss.BLOCKED) or (loss and trace.ends_in_deadlock):
                return Defeat(trace, loss)
            if loss is Loss.TRAPPED:
                values = unopposed.search(plan.popleft(), plan[0], _PATIENCE)
                execution = _attempt(Execution(playback, state), values or [], rank)
            else:
                execution = _best_play(Execution(playback, state), rank if loss else rank - 1)
        except SearchTooLong:
            return _losing_run(model, game)
        if (following := execution.finish()) is None:
            trace.error = execution.error()
            return Defeat(trace, Loss.ERROR)
        if following in visited:
            trace.loop, trace.closing = visited[following], execution.step
            return Defeat(trace, Loss.NEVER)
        state, visited[following] = following, len(trace.steps)
        trace.steps.append(execution.step)


def _losing_run(model: Model, game: Game) -> Defeat | None:
    """For steps with too many executions to play one by one: a shortest run to a loss, which the engine finds."""
    space, losing = game.space, game.losing
    for targets, loss in ((game.unsafe, Loss.UNSAFE), *((each, Loss.TRAPPED) for each in game.blocking)):
        if targets and (states := space.path(space.initial & losing, losing, targets)):
            return Defeat(replayed(Playback(model), space, states), loss, is_best_play=False)
    return None


def _attempt(execution: Execution, values: list[int], trap: int) -> Execution:
    """The controller makes for a marked state, and the environment goes along until it can punish a move."""
    stepper = execution.stepper
    for value in values:
        execution.take(value)
        if stepper.prospect(execution.point, trap - 1) is Prospect.WINS:
            return _best_play(execution, stepper.distance(execution.point) or 0)
    return execution


def _best_play(execution: Execution, bound: int) -> Execution:
    """The environment can end the step in a rank up to the bound, and the controller tries to allow no better."""
    stepper = execution.stepper

    def first(wanted: Prospect, within: int | None) -> int | None:
        values = reversed(stepper.options(execution.point))
        return next(
            (each for each in values if stepper.prospect(stepper.take(execution.point, each), within) is wanted), None
        )

    while execution.choice and not execution.error():
        value = None if stepper.is_players(execution.choice) else first(Prospect.LOSES, bound - 1)
        value = first(Prospect.WINS, bound) if value is None else value
        assert value is not None
        execution.take(value)
    return execution
