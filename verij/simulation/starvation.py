"""Spots a loop that only goes on because it never gives some process a turn."""

from collections.abc import Sequence

from verij.program.graph import Chooser, State
from verij.simulation.execution import Execution
from verij.simulation.playback import Playback
from verij.simulation.trace import Choice, Step

_MAX_OPTIONS = 4096


def neglected_choice(playback: Playback, states: Sequence[State], steps: Sequence[Step]) -> Choice | None:
    """A value of the steps' first choice that is available in each of the states, and that no step from them takes."""
    firsts = [step.choices[0] for step in steps if step.choices]
    if len(firsts) < len(steps) or any(c.at != firsts[0].at or c.chooser is not Chooser.ENVIRONMENT for c in firsts):
        return None
    taken = {int(each.value) for each in firsts}
    waiting: list[int] | None = None
    for state in states:
        execution = Execution(playback, state)
        stepper, point = execution.stepper, execution.point
        options = stepper.options(point)
        waiting = [
            value
            for value in (options[:_MAX_OPTIONS] if waiting is None else waiting)
            if value not in taken and value in options
            if not stepper.is_dropped(stepper.take(point, value))
        ]
        if not waiting:
            return None
    return execution.described(waiting[0]) if waiting else None
