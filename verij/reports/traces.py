"""Traces in the model's own terms: each choice with its label and line, and only what changes."""

from collections.abc import Iterator
from typing import Any

from verij.program.graph import Chooser
from verij.program.text import java_text
from verij.program.values import Composite, Constant, Primitive, Same, Value, leaves, member_path, value_text
from verij.reports.columns import watch_lines
from verij.reports.diagnostics import excerpt
from verij.reports.pictures import picture_lines
from verij.reports.style import bad, faint, plain, strong
from verij.simulation.itf import step_json
from verij.simulation.trace import Choice, ModelError, Step, Thrown, Trace, Watched

_INLINE_WIDTH = 90
_FIRST_SHOWN, _LAST_SHOWN = 20, 30  # steps of a long trace
_CHOOSERS = {
    Chooser.CONTROLLER: "controller chooses",
    Chooser.ENVIRONMENT: "choice",
    Chooser.CHANCE: "chance",
    Chooser.RACE: "race",
}


def answer_text(choice: Choice) -> str:
    kind = "boolean" if isinstance(choice.value, bool) else "double" if isinstance(choice.value, float) else "int"
    return java_text(choice.value, kind) + (f" ({plain(choice.shown)})" if choice.shown else "")


def choice_title(choice: Choice) -> str:
    return _CHOOSERS[choice.chooser] + (f' "{plain(choice.label)}"' if choice.label else "")


def choice_line(choice: Choice) -> str:
    return f"  {choice_title(choice)} = {strong(answer_text(choice))}  {faint(f'[{choice.at}]')}"


def state_lines(value: Value, path: str = "") -> Iterator[str]:
    text = value_text(value)
    is_flat = not isinstance(value, Composite) or not any(
        isinstance(each, Composite) for each in value.members.values()
    )
    if isinstance(value, Composite) and not (path and is_flat and (value.is_sequence or len(text) <= _INLINE_WIDTH)):
        for key, member in value.members.items():
            yield from () if key in value.fixed else state_lines(member, member_path(path, key))
    else:
        yield plain(f"  {path} = {text}")


def change_lines(old: Value, new: Value, path: str = "") -> Iterator[str]:
    if not (isinstance(old, Composite) and isinstance(new, Composite) and old.class_name == new.class_name):
        if (before := value_text(old)) != (after := value_text(new)):
            yield plain(f"  {path}: {before} -> {after}")
        return
    pairs, removed, added = _aligned(old, new)
    yield from (plain(f"  {member_path(path, key)} removed: {value_text(old.members[key])}") for key in removed)
    yield from (plain(f"  {member_path(path, key)} added: {value_text(new.members[key])}") for key in added)
    for old_key, new_key in pairs:
        yield from change_lines(old.members[old_key], new.members[new_key], member_path(path, new_key))


def _aligned(old: Composite, new: Composite) -> tuple[list[tuple[Any, Any]], list[Any], list[Any]]:
    """Which members correspond. Where a list's length changes, the gap goes where it leaves the fewest changes."""
    if len(old.members) == len(new.members) or not old.is_sequence:
        return [(key, key) for key in new.members if key in old.members], [], []
    before, after = ([dict(leaves(each, "element")) for each in side.members.values()] for side in (old, new))
    short, long = sorted((before, after), key=len)
    gap = len(long) - len(short)

    def distance(a: dict[str, Value], b: dict[str, Value]) -> int:
        return sum(a.get(path) != value for path, value in b.items())

    costs = [sum(distance(each, long[index + gap]) for index, each in enumerate(short))]
    for index, each in enumerate(short):
        costs.append(costs[-1] - distance(each, long[index + gap]) + distance(each, long[index]))
    start = max(index for index, cost in enumerate(costs) if cost == min(costs))
    pairs = [(index, index + gap * (index >= start)) for index in range(len(short))]
    extra = list(range(start, start + gap))
    return (pairs, [], extra) if short is before else ([(b, a) for a, b in pairs], extra, [])


def note_lines(step: Step) -> Iterator[str]:
    yield from (f"  event {plain(name)}" for name in step.events)
    yield from (f"  reward {plain(name)} {amount:+g}" for name, amount in step.rewards.items())
    yield from (f"  | {line}" for line in plain(step.output, keeps_lines=True).splitlines())


def happening_lines(step: Step, previous: Step | None) -> Iterator[str]:
    yield from note_lines(step)
    if step.state and previous:
        yield from list(change_lines(previous.state, step.state)) or [
            faint("  deadlock: the state repeats" if step.is_deadlock else "  nothing changes")
        ]
    elif step.state:
        yield from state_lines(step.state)


def effect_lines(step: Step, previous: Step | None, has_colour: bool) -> Iterator[str]:
    """All of a step but its choices."""
    yield from happening_lines(step, previous)
    if not previous or step.picture != previous.picture:
        yield from (f"    {line}" for line in picture_lines(step.picture, has_colour))


def step_title(number: int, remark: str = "") -> str:
    return strong(f"step {number}" if number else "initial state") + (f" ({remark})" if remark else "")


def step_remark(trace: Trace, step: Step, number: int) -> str:
    if number == trace.loop:
        return "the loop starts here"
    if step is trace.closing:
        return f"back to step {trace.loop}, and so on for ever"
    return "fails" if step.state is None else ""


def step_lines(trace: Trace, step: Step, number: int, has_colour: bool) -> Iterator[str]:
    """`number` is the step's place; that of a closing or failing step is one past the last."""
    yield step_title(number, step_remark(trace, step, number))
    yield from map(choice_line, step.choices)
    yield from effect_lines(step, trace.steps[number - 1] if number else None, has_colour)


def ending_lines(trace: Trace) -> Iterator[str]:
    if trace.error:
        yield from model_error_lines(trace.error)
    elif trace.ends_in_deadlock and trace.loop is None:
        yield bad("deadlock") + ": every execution from this state fails an assume"


def model_error_lines(error: ModelError) -> Iterator[str]:
    at, message = error.at, f": {plain(error.message)}" if error.message else ""
    yield f"{strong(f'{plain(at.source.path)}:{at.line}:{at.column}:')} {bad(error.exception)}{message}"
    yield from excerpt(at)


def skipped_steps(trace: Trace) -> range:
    count = len(trace.all_steps)
    return range(_FIRST_SHOWN, count - _LAST_SHOWN) if count > 2 * (_FIRST_SHOWN + _LAST_SHOWN) else range(0)


def trace_lines(trace: Trace, has_colour: bool) -> Iterator[str]:
    steps, skipped = trace.all_steps, skipped_steps(trace)
    for number, step in enumerate(steps):
        if number not in skipped:
            yield from step_lines(trace, step, number, has_colour)
        elif number == skipped[-1] and step.state:
            loop = f", where the loop starts at {trace.loop}" if trace.loop in skipped else ""
            yield faint(
                f"... steps {skipped[0]:,} to {number:,} are left out{loop}; --trace-out keeps them. They lead to:"
            )
            yield from state_lines(step.state)
    yield from watch_lines(trace, skipped)
    yield from ending_lines(trace)


def value_json(value: Watched) -> Any:
    match value:
        case Thrown():
            return {"throws": value.exception}
        case Primitive():
            return value.value if abs(value.value) < float("inf") else value_text(value)
        case Constant():
            return value.name
        case Same():
            return {"same as": value.path}
        case Composite():
            return [] if value.is_sequence else {}
    return value


def trace_json(trace: Trace) -> dict[str, Any]:
    states = [{path: value_json(value) for path, value in leaves(step.state)} for step in trace.steps]
    watches = {name: [value_json(step.watched[name]) for step in trace.steps] for name in trace.watches}
    return {
        "states": states,
        "loop": trace.loop,
        "steps": [step_json(each) for each in trace.all_steps],
    } | ({"watches": watches} if watches else {})


def model_error_json(trace: Trace) -> dict[str, Any]:
    error = trace.error
    assert error is not None
    where = {"file": error.at.source.name, "line": error.at.line}
    return {"exception": error.exception, "message": error.message, **where, "trace": trace_json(trace)}
