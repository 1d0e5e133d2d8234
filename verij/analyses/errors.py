"""The trace to an error of the model."""

from verij.engines import Explored
from verij.simulation.playback import Playback
from verij.simulation.replay import replayed
from verij.simulation.trace import Trace


def error_trace(explored: Explored) -> Trace | None:
    space, failure = explored.space, explored.failure
    if failure is None:
        return None
    states = [] if failure.state is None else space.path(space.initial, space.states, space.only(failure.state))
    assert states is not None
    return replayed(Playback(explored.model), space, states, failure=failure)
