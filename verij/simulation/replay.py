"""Turns the states that an engine found into a trace, by running every step again on its own."""

from collections.abc import Callable
from typing import Any

from verij.program.graph import Choose, Fail, State, Stop
from verij.simulation.execution import Execution
from verij.simulation.playback import Playback
from verij.simulation.stepper import Point, SearchTooLong
from verij.simulation.trace import Step, Trace
from verij.space import Failure, Space

_QUICK_SEARCH = 20_000  # values tried before the engine is asked which to take
_MAX_DRAWN = 1000


class ReplayMismatch(AssertionError):
    """An engine claimed a step that the model cannot make: a fault in verij, never to be shown as a verdict."""


def replayed(
    playback: Playback, space: Space[Any], states: list[State], loop: int | None = None, failure: Failure | None = None
) -> Trace:
    """A state may be followed by the labels of the step to it. With a loop, the last is the one that closes it."""
    trace, width = Trace(loop=loop), len(playback.compilation.step.state)
    sources = [None, *(state[:width] for state in states)]
    for source, target in zip(sources, [*sources[1:2], *states[1:]], strict=False):
        assert target is not None
        trace.steps.append(_step(playback, space, source, target, is_drawn=len(states) <= _MAX_DRAWN))
    if loop is not None:
        trace.closing = trace.steps.pop()
        trace.closing.picture = []
    elif failure:
        execution = _execution(playback, space, sources[-1], failure)
        trace.error = execution.error() if execution else None
        if trace.error is None:
            raise ReplayMismatch(f"no execution reaches the error at {failure.node.at}")
    else:
        trace.ends_in_deadlock = playback.is_deadlock(states[-1][:width])
    return trace


def _step(playback: Playback, space: Space[Any], source: State | None, target: State, is_drawn: bool) -> Step:
    plain = target[: len(playback.compilation.step.state)]
    if source == plain and playback.is_deadlock(plain) and not any(target[len(plain) :]):
        return Step(is_deadlock=True, state=playback.snapshot(plain).root)
    execution = _execution(playback, space, source, target)
    if execution is None or execution.finish(is_drawn) is None or execution.stepper.outcome(execution.point) != target:
        raise ReplayMismatch(f"no execution leads from {source} to {target}")
    return execution.step


def _execution(
    playback: Playback, space: Space[Any], source: State | None, target: State | Failure
) -> Execution | None:
    stepper, before = playback.stepper(source), playback.values_before(source)
    goal = _reaches(target.node, stepper.is_torn) if isinstance(target, Failure) else target
    values: list[Any] | None
    try:
        values = stepper.search(before, goal, _QUICK_SEARCH)
    except SearchTooLong:
        values = space.choices(source, target.node if isinstance(target, Failure) else target, stepper.program)
        values = stepper.search(before, goal, None) if values is None else values
    if values is None:
        return None
    execution = Execution(playback, source)
    execution.take_all(values)
    return execution


def _reaches(wanted: Fail | Choose, is_torn: Callable[[Point], bool]) -> Callable[[Point], bool]:
    def test(point: Point) -> bool:
        node = point.node
        if not (isinstance(node, Stop | Choose) and node.at == wanted.at):
            return False
        return (
            isinstance(node, Fail) and node.exception == wanted.exception
            if isinstance(wanted, Fail)
            else is_torn(point)
        )

    return test
