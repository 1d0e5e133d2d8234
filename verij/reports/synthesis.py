"""The result of synth."""

from collections.abc import Iterator
from typing import Any

from verij.analyses.synthesis import SynthesisResult
from verij.reports.style import bad, counted, good, plain


def synthesis_lines(result: SynthesisResult) -> Iterator[str]:
    yield from (f"{part}: {plain(text)}" for part, text in result.goal.items())
    if result.steps_needed is not None:
        yield f"{good('realizable')}: the supervisor reaches the goal within {counted(result.steps_needed, 'step')}"
    elif result.supervised_states is not None:
        yield f"{good('realizable')}: the most permissive supervisor keeps {counted(result.supervised_states, 'state')}"
    else:
        losing = result.initial_states - result.winning_initial_states
        where = (
            "the initial state"
            if result.initial_states == 1
            else f"{losing:,} of the {result.initial_states:,} initial states"
        )
        yield f"{bad('unrealizable')}: from {where}, no controller can meet the goal"
    if not result.has_controller:
        yield "note: no step lets the controller choose; put @Controller on the method that makes its choices"


def synthesis_json(result: SynthesisResult) -> dict[str, Any]:
    found = {
        key: getattr(result, key)
        for key in ("realizable", "initial_states", "winning_initial_states", "goal", "engine")
    }
    sizes = {"supervised_states": result.supervised_states, "steps_needed": result.steps_needed}
    return found | {key: each for key, each in sizes.items() if each is not None}
