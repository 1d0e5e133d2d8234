"""The result of synth, and what a player is told of a game."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from verij.analyses.synthesis import SynthesisResult
from verij.reports.style import bad, counted, faint, good, plain, strong
from verij.reports.traces import model_error_json, trace_json, trace_lines
from verij.synthesis.defeat import Loss

if TYPE_CHECKING:
    from verij.synthesis.guards import Guard, Guards

_MAX_VALUES = 8
_REMARKS = {
    "forbids_nothing": "the supervisor forbids nothing: the model meets the goal whatever the controller does",
    "idles": "the supervisor meets the goal only by never letting the controller do anything new;"
    " ask for progress with --marked or --reach",
    "ends_unsafe": "safe need not hold once the goal is reached, and here it may not; to require it, add it to reach",
}


def loss_text(loss: Loss, goal: dict[str, str]) -> str:
    match loss:
        case Loss.ERROR:
            return "the step ends in an error"
        case Loss.UNSAFE:
            return f"{plain(goal['safe'])} is false"
        case Loss.BLOCKED:
            safely = " through safe states" if "safe" in goal else ""
            return f"no run from here{safely} reaches {plain(goal['marked'])}"
        case Loss.TRAPPED:
            return f"from here {plain(goal['marked'])} cannot be reached, unless by a move that risks losing"
    return f"the environment can keep {plain(goal['reach'])} false for ever"


def synthesis_lines(result: SynthesisResult, has_colour: bool) -> Iterator[str]:
    if result.defeat:
        if result.defeat.is_best_play:
            yield strong("How the environment wins") + ", against a controller that holds out as long as it can"
        else:
            yield (
                strong("A run that is lost from its start")
                + "; the steps have too many executions to find the best play"
            )
        yield from trace_lines(result.defeat.trace, has_colour)
        yield f"{bad('lost')}: {loss_text(result.defeat.loss, result.goal)}"
        yield ""
    yield from outcome_lines(result)


def outcome_lines(result: SynthesisResult) -> Iterator[str]:
    yield from (f"{part}: {plain(text)}" for part, text in result.goal.items())
    if result.realizable:
        yield f"{good('realizable')}: {_size(result)}"
    else:
        yield from _unrealizable_lines(result)
    if not result.has_controller:
        yield "note: no step lets the controller choose; put @Controller on the method that makes its choices"
    else:
        yield from (f"note: {_REMARKS[each]}" for each in result.remarks)
    if result.is_supervised and "forbids_nothing" not in result.remarks:
        yield from _guards_lines(result.guards) if result.guards else ()


def _size(result: SynthesisResult) -> str:
    if result.steps_needed is not None:
        return f"the supervisor reaches the goal within {counted(result.steps_needed, 'step')}"
    return f"the most permissive supervisor keeps {counted(result.supervised_states or 0, 'state')}"


def _unrealizable_lines(result: SynthesisResult) -> Iterator[str]:
    winning, count = result.winning_initial_states, result.initial_states
    where = "the initial state" if count == 1 else f"{count - winning:,} of the {count:,} initial states"
    yield f"{bad('unrealizable')}: from {where}, no controller can meet the goal"
    if not result.defeat:
        yield "note: the steps have too many executions to search for the environment's winning play"
    if winning:
        offer = _size(result) if result.is_supervised else "--partial makes a supervisor"
        yield f"from the other {winning:,}, {offer}"
    if starts := result.winning_starts:
        yield from _rule_lines("an initial state wins if", starts.rules)
        yield from [f"  and {starts.unexplained:,} more win"] if starts.unexplained else ()


def _rule_lines(opening: str, rules: list[str]) -> Iterator[str]:
    for number, rule in enumerate(rules):
        yield f"  {'or if' if number else opening:>{len(opening)}} {plain(rule)}"


def _guards_lines(guards: Guards) -> Iterator[str]:
    if guards.is_sample:
        yield f"note: these guards are from a sample of {counted(guards.states, 'state')}, and may be wrong in others"
    for guard in guards.choices:
        yield from _guard_lines(guard)


def _guard_lines(guard: Guard) -> Iterator[str]:
    title = f"{strong(plain(guard.choice))} {faint(f'[{guard.at}]')}"
    if not guard.restricted:
        yield f"{title} is never restricted"
        return
    yield f"{title} is restricted in {guard.restricted:,} of {counted(guard.situations, 'situation')}"
    tallies = [
        f"{plain(value)} " + ("always" if forbidden == available else f"in {forbidden:,} of {available:,}")
        for value, (forbidden, available) in guard.values.items()
        if forbidden
    ]
    more = [f"and {counted(len(tallies) - _MAX_VALUES, 'more value')}"] if len(tallies) > _MAX_VALUES else []
    yield f"  forbidden: {', '.join(tallies[:_MAX_VALUES] + more)}"
    yield from _rule_lines("allowed only if" if guard.rules_allow else "forbidden if", guard.rules)
    if guard.unexplained:
        total = sum(forbidden for forbidden, _ in guard.values.values())
        yield f"  and in {guard.unexplained:,} more of the {total:,} cases"


def hint_lines(result: SynthesisResult, guards: bool | None) -> Iterator[str]:
    """`guards` is whether they were asked for, or None if nothing was said."""
    if result.is_supervised and guards is not False and "forbids_nothing" not in result.remarks:
        if guards and not result.guards:
            yield "note: a step has too many executions to list for guards"
        elif not guards and (not result.guards or any(each.unexplained for each in result.guards.choices)):
            yield faint(f"--guards shows {'more of ' if result.guards else ''}what it forbids")
    if result.defeat and result.has_controller:
        yield faint("verij simulate --seat controller lets you try for yourself")
    yield from (f"{good('verified')}  {claim}" for claim in result.verified)


def synthesis_json(result: SynthesisResult) -> dict[str, Any]:
    found = {
        key: getattr(result, key)
        for key in ("realizable", "initial_states", "winning_initial_states", "goal", "engine", "remarks")
    }
    extras: dict[str, Any] = {"supervised_states": result.supervised_states, "steps_needed": result.steps_needed}
    extras["verified"] = result.verified or None
    if defeat := result.defeat:
        extras |= {"loss": defeat.loss.value, "best_play": defeat.is_best_play, "trace": trace_json(defeat.trace)}
        extras["forced_error"] = defeat.trace.error and model_error_json(defeat.trace)
    if result.winning_starts:
        extras["winning_starts"] = result.winning_starts._asdict()
    if guards := result.guards:
        extras["guards"] = list(map(_guard_json, guards.choices))
        extras["sampled_states"] = guards.states if guards.is_sample else None
    return found | {key: each for key, each in extras.items() if each is not None}


def _guard_json(guard: Guard) -> dict[str, Any]:
    found = {key: each for key, each in vars(guard).items() if key != "at"}
    values = {value: {"forbidden": each[0], "available": each[1]} for value, each in guard.values.items()}
    return found | {"values": values, "file": guard.at.source.name, "line": guard.at.line}
