"""Why a supervisor forbids a value: how the step could go on from it."""

from typing import NamedTuple

from verij.program.graph import Chooser, State
from verij.simulation.execution import Execution
from verij.simulation.stepper import Prospect
from verij.simulation.trace import Answer, Choice, ModelError


class Refutation(NamedTuple):
    replies: list[Choice]  # the environment's
    has_more_choices: bool  # of the controller, none of which helps
    error: ModelError | None
    state: State | None
    steps_needed: int  # to what must be reached, after the step, with an allowed value


def refutation(execution: Execution, value: Answer) -> Refutation:
    """Plays the execution to its end."""
    stepper, made = execution.stepper, len(execution.step.choices) + 1
    bound = stepper.distance(execution.point)
    assert bound is not None
    execution.take(value)
    while execution.choice and not execution.error():
        point = execution.point
        options = stepper.options(point)
        execution.take(next(v for v in options if stepper.prospect(stepper.take(point, v), bound) is Prospect.LOSES))
    later = execution.step.choices[made:]
    replies = [each for each in later if each.chooser is not Chooser.CONTROLLER]
    return Refutation(replies, len(replies) < len(later), execution.error(), execution.finish(is_drawn=False), bound)
