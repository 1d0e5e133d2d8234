"""Random runs and the replay of recordings. Each yields its steps as they are made."""

import json
import random
from collections.abc import Iterator
from typing import Any

from verij.errors import Refusal
from verij.limits import watch
from verij.simulation.itf import RecordedStep, Recording, encoded_state
from verij.simulation.simulator import Simulator
from verij.simulation.trace import Step


def random_run(simulator: Simulator, seed: int, steps: int) -> Iterator[Step]:
    chance, trace = random.Random(seed), simulator.trace
    while len(trace.steps) <= steps and not trace.error and simulator.begin():
        watch().begin("simulating", lambda: f"{len(trace.steps):,} steps")
        while simulator.due:
            simulator.answer(simulator.random_answer(chance))
        yield simulator.finish()


def replay(simulator: Simulator, recording: Recording, steps: int | None = None) -> Iterator[Step]:
    trace = simulator.trace
    for number, recorded in enumerate(recording.steps[: None if steps is None else steps + 1]):
        watch().begin("replaying", lambda: f"{len(trace.steps):,} steps")
        step = _replayed(simulator, recorded, number)
        if trace.error and trace.error.exception != (recording.exception if recorded.state is None else None):
            raise _misfit(number, f"the model now throws {trace.error.exception} at {trace.error.at}")
        if step.state and recorded.state is None:
            raise _misfit(number, f"the model no longer throws {recording.exception}")
        if step.state and recorded.state and (difference := _difference(recorded.state, encoded_state(step.state), "")):
            trace.steps.pop()
            raise _misfit(number, difference)
        if recording.loop is not None and recorded is recording.steps[-1]:
            trace.loop, trace.closing = recording.loop, trace.steps.pop()
        yield step
    if trace.steps and not trace.error and trace.loop is None:
        simulator.begin()  # to say so if it ends in a deadlock


def _replayed(simulator: Simulator, recorded: RecordedStep, number: int) -> Step:
    if simulator.begin() == recorded.is_deadlock:
        raise _misfit(
            number,
            "the state before it is no longer a deadlock"
            if recorded.is_deadlock
            else "the state before it is now a deadlock",
        )
    if recorded.is_deadlock:
        return simulator.repeat_deadlock()
    for value in recorded.answers:
        if not (choice := simulator.due):
            if recorded.state is not None and simulator.finish() and simulator.trace.error:
                return simulator.trace.error.step
            raise _misfit(number, f"the model makes fewer choices than the {len(recorded.answers)} recorded")
        is_boolean = bool(choice.question and choice.question.is_boolean)
        if (
            objection := "it is of another type"
            if isinstance(value, bool) != is_boolean
            else simulator.objection(value)
        ):
            raise _misfit(number, f"the choice at {choice.at} cannot be {json.dumps(value)}: {objection}")
        simulator.answer(value)
    if choice := simulator.due:
        raise _misfit(number, f"the model makes a choice at {choice.at} that was not recorded")
    return simulator.finish()


def _misfit(number: int, reason: str) -> Refusal:
    where = f"step {number}" if number else "step 0, the constructor"
    return Refusal(
        "trace-misfit",
        f"the trace no longer fits the model at {where}: {reason}",
        remedy="record it again, or undo the change",
    )


def _difference(recorded: Any, actual: Any, path: str) -> str:
    """The first one, in words."""
    if recorded == actual:
        return ""
    if isinstance(recorded, list) and isinstance(actual, list):
        if len(recorded) != len(actual):
            return f"{path} has {len(actual)} elements, but {len(recorded)} were recorded"
        return next(
            filter(
                None,
                (
                    _difference(*pair, f"{path}[{index}]")
                    for index, pair in enumerate(zip(recorded, actual, strict=True))
                ),
            )
        )
    fields = [_fields(each) if path else each for each in (recorded, actual)]
    if fields[0] is None or fields[1] is None or (path and recorded["tag"] != actual["tag"]):
        return f"{path} is {_brief(actual)}, but {_brief(recorded)} was recorded"
    for name in sorted(fields[0].keys() ^ fields[1].keys()):
        return f"the field {f'{path}.{name}'.lstrip('.')} is {'gone' if name in fields[0] else 'new'}"
    return next(
        filter(
            None, (_difference(fields[0][name], each, f"{path}.{name}".lstrip(".")) for name, each in fields[1].items())
        ),
        f"{path} differs",
    )


def _fields(value: Any) -> dict[str, Any] | None:
    is_object = (
        isinstance(value, dict) and value.get("tag") not in (None, "null") and isinstance(value.get("value"), dict)
    )
    return value["value"] if is_object else None


def _brief(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)[:60]
    detail = value.get("value") if isinstance(value.get("value"), str) else ""
    return str(
        value.get("#bigint") or (detail if value.get("tag") == "double" else f"{value.get('tag')} {detail}".strip())
    )
