"""The results of states and check."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from verij.analyses.checking import CheckResult
from verij.analyses.counting import FieldRange, StateCount
from verij.analyses.judging import Verdict
from verij.program.text import java_text
from verij.reports import numbers
from verij.reports.style import bad, counted, faint, good, plain, strong
from verij.reports.traces import choice_line, model_error_json, trace_json, trace_lines
from verij.simulation.itf import choice_json
from verij.simulation.trace import Trace

_KINDS = {
    "ts": "transition system",
    "dtmc": "discrete-time Markov chain",
    "mdp": "Markov decision process",
    "ctmc": "continuous-time Markov chain",
}


def error_lines(trace: Trace, has_colour: bool) -> Iterator[str]:
    yield bad("The model has an error.") + " A shortest way to it:"
    yield from trace_lines(trace, has_colour)


def error_json(trace: Trace, engine: str) -> dict[str, Any]:
    return {"engine": engine, "error": model_error_json(trace)}


def _ends(found: FieldRange) -> list[Any]:
    assert found.span is not None
    convert = {"boolean": bool, "float": float, "double": float}.get(found.type, int)
    return [convert(each) for each in found.span]


def _range_text(found: FieldRange) -> str:
    if found.span is None:
        return ", ".join(found.names) or "never exists"
    low, high = (java_text(each, "int" if found.type == "char" else found.type) for each in _ends(found))
    return f"always {low}" if low == high else f"{low}, {high}" if found.type == "boolean" else f"{low} .. {high}"


def count_lines(result: StateCount) -> Iterator[str]:
    deadlocks = counted(result.deadlocks, "deadlock")
    states = strong(counted(result.states, "state"))
    yield f"{states}, {result.initial_states:,} initial, {bad(deadlocks) if result.deadlocks else deadlocks}"
    yield f"kind: {_KINDS[result.kind]}"
    if result.fields is None or result.unreached is None:
        return
    width = max(map(len, result.fields), default=0)
    yield strong("\nValues reached") + " (fields that are left out never change)"
    yield from (plain(f"  {name:{width}}  {_range_text(found)}") for name, found in result.fields.items())
    yield strong("\nLines that no execution reaches") if result.unreached else "\nEvery line is reached."
    for _, positions in groupby(result.unreached, key=lambda at: at.source):
        yield from (plain(f"  {at}: {at.source_line.strip()}") for at in positions)


def count_json(result: StateCount) -> dict[str, Any]:
    found = {key: getattr(result, key) for key in ("states", "initial_states", "deadlocks", "kind", "engine")}
    if result.fields is not None and result.unreached is not None:
        found["fields"] = {
            name: {"values": each.names}
            if each.span is None
            else {
                key: end if abs(end) < float("inf") else java_text(end, "double")
                for key, end in zip(("min", "max"), _ends(each), strict=True)
            }
            for name, each in result.fields.items()
        }
        found["unreached"] = [{"file": at.source.name, "line": at.line} for at in result.unreached]
    return found


def _verdict_line(verdict: Verdict) -> str:
    name = "" if verdict.name == verdict.formula else f"{verdict.name}: "
    if verdict.holds is None and verdict.measurement and not verdict.undecided:
        return f"value  {plain(name + verdict.formula)} = {strong(numbers.summary(verdict.measurement))}"
    word = bad("UNDECIDED") if verdict.holds is None else good("holds") if verdict.holds else bad("FAILS")
    return f"{word}  {plain(name + verdict.formula)}"


def remarks(verdict: Verdict, initial_states: int) -> Iterator[str]:
    if verdict.failing_initial_states and initial_states > 1:
        yield f"in {verdict.failing_initial_states:,} of the {initial_states:,} initial states"
    if verdict.undecided:
        yield plain(verdict.undecided)
    if verdict.measurement:
        yield from numbers.remarks(verdict.measurement, is_asked=verdict.holds is None)
    if verdict.impossible_premise:
        yield f"vacuous: the premise {plain(verdict.impossible_premise)} is never true"
    if choice := verdict.neglected:
        yield f"fairness may be missing: the loop could always take {choice_line(choice).strip()} and never does"
    for event, suggestion in verdict.unknown_events.items():
        yield plain(f'no step has the event "{event}"' + (f"; {suggestion}" if suggestion else ""))


def verdict_lines(verdict: Verdict, initial_states: int) -> Iterator[str]:
    yield _verdict_line(verdict)
    yield from (f"       {remark}" for remark in remarks(verdict, initial_states))


def evidence_title(verdict: Verdict) -> str:
    assert verdict.trace is not None
    is_one_state = len(verdict.trace.steps) == 1 and verdict.trace.loop is None
    what = "Witness for" if verdict.holds else "Initial state that breaks" if is_one_state else "Counterexample to"
    if verdict.likelihood is not None:
        odds = numbers.power_of_ten(verdict.likelihood)
        what = f"Likeliest path (probability {odds}) that {'refutes' if verdict.is_refuting else 'meets'}"
    return f"{what} {plain(verdict.name)}"


def evidence_lines(verdict: Verdict, has_colour: bool) -> Iterator[str]:
    if verdict.trace:
        yield strong(evidence_title(verdict))
        yield from trace_lines(verdict.trace, has_colour)
        yield ""


def check_lines(result: CheckResult, has_colour: bool) -> Iterator[str]:
    for verdict in result.verdicts:
        yield from evidence_lines(verdict, has_colour)
    for verdict in result.verdicts:
        yield from verdict_lines(verdict, result.initial_states)
    yield faint(counted(result.states, "state"))


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    found: dict[str, Any] = {"name": verdict.name, "formula": verdict.formula}
    measured = numbers.measurement_json(verdict.measurement) if verdict.measurement else {}
    if verdict.holds is None and measured:
        found |= measured
    else:
        found |= {"holds": verdict.holds, "vacuous": bool(verdict.impossible_premise)}
    extras = {
        "measured": verdict.holds is not None and measured,
        "trace_probability": verdict.likelihood is not None and float(numbers.power_of_ten(verdict.likelihood)),
        "undecided": verdict.undecided,
        "failing_initial_states": verdict.failing_initial_states,
        "impossible_premise": verdict.impossible_premise,
        "neglected": verdict.neglected and choice_json(verdict.neglected),
        "unknown_events": list(verdict.unknown_events),
        "trace": verdict.trace and trace_json(verdict.trace),
    }
    return found | {key: each for key, each in extras.items() if each}


def check_json(result: CheckResult) -> dict[str, Any]:
    return {"results": list(map(verdict_json, result.verdicts)), "states": result.states, "engine": result.engine}
