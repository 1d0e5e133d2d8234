"""Measured values, as text and as JSON."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from verij.markov.bounds import Interval
from verij.program.values import value_text
from verij.reports.style import counted, plain
from verij.reports.traces import value_json

if TYPE_CHECKING:
    from verij.analyses.measuring import Fields, Measurement

_MAX_FIELDS = 12


def number_text(value: float, precision: float) -> str:
    """With the digits that the precision promises, and one more."""
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    is_whole = value == int(value) and abs(value) < 1e15
    return str(int(value)) if is_whole else f"{value:.{min(math.ceil(-math.log10(precision)) + 1, 17)}g}"


def power_of_ten(logarithm: float) -> str:
    """Also where a double would underflow."""
    return f"{10**logarithm:.6g}" if logarithm > -300 else f"{10 ** (logarithm % 1):.4g}e{math.floor(logarithm)}"


def _interval_text(found: Interval, precision: float) -> str:
    if found.is_within(precision, found.size):
        return number_text(found.value, precision)
    return f"between {number_text(found.low, precision)} and {number_text(found.high, precision)}"


def summary(found: Measurement) -> str:
    if found.count is not None:
        return str(found.count)
    if found.value is not None:
        return number_text(found.value, found.precision)
    least, greatest = (_interval_text(each.value, found.precision) for each in (found.least, found.greatest))
    return least if least == greatest and not found.is_range else f"{least} .. {greatest}"


def _state_text(fields: Fields) -> str:
    shown = [f"{path} = {value_text(value)}" for path, value in list(fields.items())[:_MAX_FIELDS]]
    return plain(", ".join(shown + ["..."] * (len(fields) > _MAX_FIELDS)))


def remarks(found: Measurement, is_asked: bool) -> Iterator[str]:
    if found.precision and not (is_asked and found.is_precise()):
        yield f"the value is {summary(found)}"
    ends = (
        {"in": found.least}
        if found.least is found.greatest
        else {"least in": found.least, "greatest in": found.greatest}
    )
    yield from (f"{word} {_state_text(each.state)}" for word, each in ends.items() if each.state and not found.listed)
    if found.finite:
        least, greatest = (_interval_text(each, found.precision) for each in found.finite)
        others = least if least == greatest else f"{least} .. {greatest}"
        yield f"infinite in {counted(found.infinite_states, 'state')}; in the others {others}"
    for fields, value in found.listed:
        shown = str(value).lower() if isinstance(value, bool) else _interval_text(value, found.precision)
        yield f"{_state_text(fields)}: {shown}"
    if found.unlisted:
        yield f"and {found.unlisted:,} more"


def number_json(value: float) -> float | str:
    return number_text(value, 1) if math.isinf(value) else value


def _state_json(fields: Fields) -> dict[str, Any]:
    return {path: value_json(value) for path, value in fields.items()}


def _listed_json(found: Interval | bool) -> dict[str, Any]:
    if isinstance(found, bool):
        return {"value": found}
    return {"value": number_json(found.value), "bounds": list(map(number_json, found[:2]))}


def measurement_json(found: Measurement) -> dict[str, Any]:
    content: dict[str, Any] = {}
    ends = {"min": found.least, "max": found.greatest} if found.precision else {}
    if found.is_precise():
        value = found.value if found.count is None else found.count
        content |= (
            {"value": value if isinstance(value, int) else number_json(value)} if value is not None and ends else {}
        )
        content |= {key: number_json(each.value.value if value is None else value) for key, each in ends.items()}
    else:
        content["value"] = None
    if ends:
        content["bounds"] = {key: list(map(number_json, each.value[:2])) for key, each in ends.items()}
    content |= {f"{key}_state": _state_json(each.state) for key, each in ends.items() if each.state}
    if found.finite:
        content["finite"] = {key: number_json(each.value) for key, each in zip(ends, found.finite, strict=True)}
        content["infinite_states"] = found.infinite_states
    if found.listed:
        content["states"] = [{"state": _state_json(fields)} | _listed_json(value) for fields, value in found.listed]
        content["unlisted_states"] = found.unlisted
    return content
