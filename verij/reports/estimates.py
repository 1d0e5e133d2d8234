"""Estimates, as text and as JSON."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from verij.program.graph import Chooser
from verij.reports.numbers import number_json, number_text
from verij.reports.style import bad, counted, faint, good, plain, strong
from verij.reports.traces import model_error_json, trace_lines

if TYPE_CHECKING:
    from verij.analyses.estimating import EstimateResult
    from verij.estimation.looks import Estimate


def interval_texts(value: float | None, low: float, high: float) -> tuple[str, str, str]:
    """With two digits of the interval's width. The ends are rounded outward."""
    if not 0 < high - low < math.inf:
        return "" if value is None else number_text(value, 1e-6), number_text(low, 1e-6), number_text(high, 1e-6)
    places = max(1 - math.floor(math.log10(high - low)), 0)
    ends = math.floor(low * 10**places) / 10**places, math.ceil(high * 10**places) / 10**places
    return "" if value is None else f"{value:.{places}f}", f"{ends[0]:.{places}f}", f"{ends[1]:.{places}f}"


def estimate_remarks(found: Estimate) -> Iterator[str]:
    value, low, high = interval_texts(found.value, found.low, found.high)
    if found.undecided:
        yield found.undecided + "; give the formula a bound, or raise --steps" * bool(found.unsettled)
    elif found.unsettled:
        yield f"{counted(found.unsettled, 'run')} did not settle, and the interval allows for either outcome"
    if found.low == found.high == math.inf:
        yield "a run can no longer reach the target"
    elif found.low == found.high:
        yield f"the value is {value}, " * found.is_test + "with nothing left to chance"
    elif math.isfinite(found.low) or math.isfinite(found.high):
        yield (
            "the value is " * bool(found.is_test or found.undecided)
            + f"from {low} to {high}, by {counted(found.runs, 'run')}"
        )


def estimate_lines(found: Estimate) -> Iterator[str]:
    title = plain(found.formula if found.name == found.formula else f"{found.name}: {found.formula}")
    if found.is_test or found.undecided:
        yield f"{bad('UNDECIDED') if found.holds is None else good('holds') if found.holds else bad('FAILS')}  {title}"
    else:
        yield f"value  {title} = {strong(interval_texts(found.value, found.low, found.high)[0])}"
    yield from (f"       {each}" for each in estimate_remarks(found))


def _drawn(result: EstimateResult) -> list[str]:
    kinds = {
        "the constructor's choices": result.has_drawn_start,
        "the controller's choices": Chooser.CONTROLLER in result.drawn,
        "the environment's choices": Chooser.ENVIRONMENT in result.drawn,
    }
    return [kind for kind, is_drawn in kinds.items() if is_drawn]


def method_lines(result: EstimateResult) -> Iterator[str]:
    if drawn := _drawn(result):
        yield f"these are averages over {' and '.join(drawn)}, which were drawn among the values allowed"
    yield f"confidence {100 * result.confidence:.10g}%, seed {result.seed}, {counted(result.steps, 'step')}"


def result_lines(result: EstimateResult, has_colour: bool) -> Iterator[str]:
    if result.error:
        yield bad("The model has an error.") + f" A run with seed {result.seed} has met it:"
        yield from trace_lines(result.error, has_colour)
        return
    for each in result.estimates:
        yield from estimate_lines(each)
    yield from map(faint, method_lines(result))


def estimate_json(found: Estimate) -> dict[str, Any]:
    content: dict[str, Any] = {"name": found.name, "formula": found.formula}
    content |= {"holds": found.holds} if found.is_test else {}
    content["value"] = None if found.value is None else number_json(found.value)
    content |= {"low": number_json(found.low), "high": number_json(found.high)}
    content |= {"runs": found.runs, "unsettled": found.unsettled}
    return content | ({"undecided": found.undecided} if found.undecided else {})


def result_json(result: EstimateResult) -> dict[str, Any]:
    if result.error:
        return {"seed": result.seed, "error": model_error_json(result.error)}
    facts = {"seed": result.seed, "confidence": result.confidence, "steps": result.steps, "drawn": _drawn(result)}
    return {"results": list(map(estimate_json, result.estimates))} | facts
