"""Traces in the Informal Trace Format of Apalache and Quint, with the additions that docs/formats.md describes."""

from pathlib import Path
from typing import Any, NamedTuple

from verij.errors import Refusal
from verij.files import read_json, require_version, write_json
from verij.model import Model
from verij.program.text import java_text
from verij.program.values import Composite, Constant, Primitive, Same, Value
from verij.simulation.trace import Answer, Choice, Step, Trace

VERSION = 1


class RecordedStep(NamedTuple):
    answers: list[Answer]
    is_deadlock: bool
    state: (
        dict[str, Any] | None
    )  # as `encoded_state` gives it; empty if only choices were recorded, None for a step that fails


class Recording(NamedTuple):
    """A trace as a file has it: it may no longer fit the model."""

    model: str
    defines: dict[str, str]
    steps: list[RecordedStep]  # those that lead to the states, then the one that closes the loop or fails
    loop: int | None
    exception: str | None
    path: Path


def encoded(value: Value) -> Any:
    match value:
        case Primitive(value=bool()):
            return value.value
        case Primitive(value=int()):
            return {"#bigint": str(value.value)}
        case Primitive():
            return {"tag": "double", "value": java_text(value.value, "double")}
        case Constant():
            return value.name
        case Same():
            return {"tag": "same as", "value": value.path}
        case Composite() if value.is_sequence:
            return [encoded(each) for each in value.members.values()]
        case Composite():
            return {"tag": value.class_name, "value": encoded_state(value)}
    return {"tag": "null", "value": {"#tup": []}} if value is None else value


def encoded_state(state: Composite) -> dict[str, Any]:
    return {str(name): encoded(each) for name, each in state.members.items()}


def choice_json(choice: Choice) -> dict[str, Any]:
    found = {"label": choice.label, "value": choice.value, "by": choice.chooser.value}
    return (
        found
        | ({"element": choice.shown} if choice.shown else {})
        | {"file": choice.at.source.name, "line": choice.at.line}
    )


def step_json(step: Step) -> dict[str, Any]:
    rewards = {
        name: amount if abs(amount) < float("inf") else java_text(amount, "double")
        for name, amount in step.rewards.items()
    }
    extras = {"events": step.events, "rewards": rewards, "output": step.output, "deadlock": step.is_deadlock}
    return {"choices": [choice_json(each) for each in step.choices]} | {
        key: each for key, each in extras.items() if each
    }


def save_trace(trace: Trace, model: Model, path: Path) -> None:
    write_json(path, itf_json(trace, model), indent=1 if len(trace.steps) < 1000 else None)


def itf_json(trace: Trace, model: Model) -> dict[str, Any]:
    own: dict[str, Any] = {"version": VERSION, "model": model.checked.symbol.qualified_name, "defines": model.defines}
    if trace.closing:
        own["closing"] = step_json(trace.closing)
    if error := trace.error:
        where = {"file": error.at.source.name, "line": error.at.line}
        own["error"] = {"exception": error.exception, "message": error.message} | where | step_json(error.step)
    states = [encoded_state(step.state) for step in trace.steps if step.state]
    content = {
        "#meta": {"format": "ITF", "source": model.name, "verij": own},
        "vars": list(states[0]) if states else [],
        "states": [
            {"#meta": {"index": index} | step_json(trace.steps[index])} | each for index, each in enumerate(states)
        ],
    }
    return content if trace.loop is None else content | {"loop": trace.loop}


def load_trace(path: Path) -> Recording:
    content = read_json(path, "trace")
    try:
        own = content["#meta"]["verij"]
        version = own["version"]
    except KeyError, TypeError:
        version = None
    require_version(path, "trace", version, VERSION)
    try:
        states = [{name: each for name, each in state.items() if name != "#meta"} for state in content["states"]]
        steps = [_recorded(state["#meta"], fields) for state, fields in zip(content["states"], states, strict=True)]
        loop = content.get("loop")
        if loop is not None:
            steps.append(_recorded(own["closing"], states[range(len(states)).index(loop)]))
        elif "error" in own:
            steps.append(_recorded(own["error"], None))
        defines = {name: str(value) for name, value in own["defines"].items()}
        exception = own["error"]["exception"] if "error" in own else None
        return Recording(str(own["model"]), defines, steps, loop, exception, path)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise Refusal("file", f"{path} is damaged: {detail}", remedy="record the trace again") from None


def _recorded(step: dict[str, Any], state: dict[str, Any] | None) -> RecordedStep:
    answers = [choice["value"] for choice in step["choices"]]
    if not all(isinstance(each, Answer) for each in answers):
        raise ValueError("the value of a choice is neither a number nor a boolean")
    return RecordedStep(answers, bool(step.get("deadlock")), state)
