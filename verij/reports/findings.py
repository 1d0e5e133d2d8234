"""Results as parts of a page, for reports and notebooks."""

import base64
import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import click
from markupsafe import Markup

from verij.analyses.checking import CheckResult
from verij.analyses.counting import StateCount
from verij.analyses.judging import Verdict
from verij.analyses.synthesis import SynthesisResult
from verij.model import Model
from verij.reports import estimates, numbers, results
from verij.reports.markup import Content, table, tag
from verij.reports.page import Section, asset, badge, page
from verij.reports.player import Titled, player
from verij.reports.style import counted
from verij.reports.synthesis import loss_text, outcome_lines
from verij.reports.traces import model_error_lines
from verij.simulation.itf import itf_json
from verij.simulation.trace import Trace

if TYPE_CHECKING:
    from verij.analyses.estimating import EstimateResult


class Findings(NamedTuple):
    summary: Content
    details: Content = ""
    traces: Sequence[Titled] = ()
    recording: str = ""  # the name under which the command needs the first trace


def _text(lines: Iterable[str]) -> Markup:
    return tag("pre", click.unstyle("\n".join(lines)), class_="text")


def _of_error(trace: Trace) -> Findings:
    assert trace.error is not None
    summary = [badge("error", "bad"), f" The model throws {trace.error.exception}."]
    return Findings(summary, _text(model_error_lines(trace.error)), [Titled("The way to the error", trace)])


def of_count(result: StateCount) -> Findings:
    if result.error:
        return _of_error(result.error)
    return Findings(counted(result.states, "state"), _text(results.count_lines(result)))


def of_check(result: CheckResult) -> Findings:
    if result.error:
        return _of_error(result.error)
    verdicts = result.verdicts
    with_trace = sorted((each for each in verdicts if each.trace), key=lambda each: each.holds is not False)
    traces = [Titled(results.evidence_title(each), each.trace) for each in with_trace if each.trace]
    places = {id(each): place for place, each in enumerate(with_trace)}
    rows = [_verdict_row(each, result.initial_states, places.get(id(each))) for each in verdicts]
    tallies = (
        (sum(each.holds is False for each in verdicts), "failing", "bad"),
        (sum(bool(each.undecided) for each in verdicts), "undecided", "warning"),
        (sum(each.holds is True for each in verdicts), "holding", "good"),
    )
    badges = [[badge(f"{count} {word}", tone), " "] for count, word, tone in tallies if count]
    summary = [badges, f"{counted(result.states, 'state')}, {result.engine} engine"]
    return Findings(summary, table(["verdict", "property", "evidence"], rows), traces)


def _outcome(holds: bool | None, value: str) -> Content:
    if holds is not None:
        return badge("holds", "good") if holds else badge("fails", "bad")
    return tag("strong", value) if value else badge("undecided", "warning")


def _titled(name: str, formula: str, remarks: Iterable[str]) -> Content:
    title = "" if name == formula else [tag("strong", name), " "]
    return [title, tag("code", formula), [tag("div", click.unstyle(each), class_="faint") for each in remarks]]


def _verdict_row(verdict: Verdict, initial_states: int, trace: int | None) -> list[Content]:
    value = numbers.summary(verdict.measurement) if verdict.measurement and not verdict.undecided else ""
    title = _titled(verdict.name, verdict.formula, results.remarks(verdict, initial_states))
    link: Content = ""
    if verdict.trace:
        kind = "likeliest path" if verdict.likelihood is not None else "witness" if verdict.holds else "counterexample"
        link = tag("a", f"{kind}, {counted(len(verdict.trace.all_steps) - 1, 'step')}", data_trace=trace)
    return [_outcome(verdict.holds, value), title, link]


def of_estimates(result: EstimateResult) -> Findings:
    if result.error:
        return _of_error(result.error)
    rows = []
    for each in result.estimates:
        value = "" if each.undecided else estimates.interval_texts(each.value, each.low, each.high)[0]
        rows.append([_outcome(each.holds, value), _titled(each.name, each.formula, estimates.estimate_remarks(each))])
    return Findings("; ".join(estimates.method_lines(result)), table(["estimate", "property"], rows))


def of_synthesis(result: SynthesisResult) -> Findings:
    if result.error:
        return _of_error(result.error)
    verified = [f"verified  {claim}" for claim in result.verified]
    outcome = badge("realizable", "good") if result.realizable else badge("unrealizable", "bad")
    traces = []
    if defeat := result.defeat:
        title = "How the environment wins" if defeat.is_best_play else "A run that is lost from its start"
        traces.append(Titled(title, defeat.trace, f"lost: {loss_text(defeat.loss, result.goal)}"))
    return Findings([outcome, f" {result.engine} engine"], _text([*outcome_lines(result), *verified]), traces)


def of_run(trace: Trace, seed: int | None, recording: str) -> Findings:
    ending = badge("deadlock", "warning") if trace.ends_in_deadlock else badge("no error in this run")
    found = _of_error(trace) if trace.error else Findings(ending)
    facts = f" {counted(max(len(trace.all_steps) - 1, 0), 'step')}" + ("" if seed is None else f", seed {seed}")
    return Findings(
        [found.summary, facts], found.details, [Titled("The run", trace)] * bool(trace.all_steps), recording
    )


def report(model: Model, verb: str, command: str, findings: Findings) -> str:
    sections = [Section("Result", findings.details)] if findings.details else []
    if findings.traces:
        sections.append(Section("Trace", player(model, findings.traces)))
    if findings.traces and findings.recording:
        text = base64.b64encode(json.dumps(itf_json(findings.traces[0].trace, model)).encode()).decode()
        link = tag("a", findings.recording, href=f"data:application/json;base64,{text}", download=findings.recording)
        sections.append(Section("Recording", tag("p", "To replay these choices, save ", link, ".")))
    style, script = (asset("player.css"), asset("player.js")) if findings.traces else (None, None)
    title = f"{model.name}: verij {verb}"
    return page(title, sections, summary=findings.summary, command=command, model=model, style=style, script=script)
