"""What a player at the keyboard is told of a game."""

from verij.reports.style import bad, counted, good, plain
from verij.reports.synthesis import loss_text
from verij.reports.traces import answer_text, choice_title
from verij.simulation.simulator import Simulator
from verij.simulation.trace import Answer
from verij.strategies.supervisor import Supervisor
from verij.synthesis.defeat import Loss, loss_at
from verij.synthesis.goals import Goal


class Referee:
    def __init__(self, simulator: Simulator, strategy: Supervisor) -> None:
        self._simulator, self._strategy = simulator, strategy
        self._goal = Goal(simulator.model, strategy.goal, is_whole=True)

    def standing(self) -> tuple[str, bool]:
        """After a step: what there is to say, and whether the game is over."""
        simulator, goal = self._simulator, self._goal
        if simulator.trace.error:
            return "", False
        if goal.reach and simulator.holds(goal.reach):
            return f"{good('reached')}: {plain(goal.texts['reach'])}", True
        if not self._strategy.is_environments or (rank := simulator.rank()) is None:
            return "", False
        if loss := loss_at(self._strategy, rank):
            return f"{bad('lost')}: {loss_text(loss, goal.texts)}", loss is Loss.UNSAFE
        is_first_round = rank < min(self._strategy.traps, default=rank + 1)
        return "the environment can now force a win" + (
            f" within {counted(rank, 'step')}" if is_first_round else ""
        ), False

    def explanation(self, value: Answer) -> str:
        """Why the supervisor forbids the value."""
        simulator, goal = self._simulator, self._goal
        found = simulator.refutation(value)
        if found.error:
            end = f"the step throws {found.error.exception} at {found.error.at}"
        elif not (goal.reach and simulator.holds(goal.reach, found.state)) and not simulator.holds(
            goal.safe, found.state
        ):
            end = f"the step ends where {plain(goal.texts['safe'])} is false"
        elif goal.reach:
            soon = f"within {counted(found.steps_needed, 'more step')}" if found.steps_needed else "in this step"
            end = f"the goal is no longer sure {soon}"
        else:
            aims = [f"make {goal.texts['safe']} false"] if "safe" in goal.texts else []
            aims += [f"put {goal.texts['marked']} out of reach"] if goal.marked else []
            aims += ["cause an error"] if simulator.can_fail else []
            end = f"the step ends where the environment can {plain(' or '.join(aims))}"
        replies = " and ".join(f"{choice_title(each)} = {answer_text(each)}" for each in found.replies)
        if found.has_more_choices:
            return (
                "no later choice of the controller makes up for it; for one, "
                + (f"after {replies}, " if replies else "")
                + end
            )
        return f"after {replies}, {end}" if replies else end
