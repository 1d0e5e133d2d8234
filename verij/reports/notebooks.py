"""Results in a notebook, which may run no script."""

from collections.abc import Iterable

import click
from markupsafe import Markup

from verij.reports.columns import watched_text
from verij.reports.findings import Findings
from verij.reports.markup import Content, table, tag
from verij.reports.scenes import scene_size, scene_svg
from verij.reports.traces import choice_line, ending_lines, happening_lines, skipped_steps, state_lines, step_remark
from verij.simulation.trace import Trace

_STYLE = Markup(
    ".verij table{border-collapse:collapse}"
    ".verij table td,.verij table th{text-align:left;vertical-align:top;padding:3px 10px}"
    ".verij pre{margin:0;white-space:pre-wrap;background:none}.verij .faint{opacity:.7}.verij a{color:inherit}"
    ".verij .badge{padding:1px 8px;border-radius:9px;color:white;background:#636c76;font-weight:600}"
    ".verij .good{background:#1a7f37}.verij .bad{background:#c4212b}.verij .warning{background:#8a5a00}"
)


def notebook_html(findings: Findings) -> str:
    traces = [
        tag("details", tag("summary", each.title), _trace(each.trace), tag("p", each.ending), open=not place)
        for place, each in enumerate(findings.traces)
    ]
    return _framed([tag("p", findings.summary), findings.details, traces])


def trace_html(trace: Trace) -> str:
    return _framed(_trace(trace))


def _framed(content: Content) -> str:
    return str(tag("div", tag("style", _STYLE), content, class_="verij"))


def _lines(lines: Iterable[str]) -> Markup:
    return tag("pre", "\n".join(click.unstyle(each).removeprefix("  ") for each in lines))


def _trace(trace: Trace) -> Content:
    skipped, rows = skipped_steps(trace), []
    size = scene_size(step.picture for number, step in enumerate(trace.steps) if number not in skipped)
    for number, step in enumerate(trace.all_steps):
        row: list[Content]
        if number not in skipped:
            effects = happening_lines(step, trace.steps[number - 1] if number else None)
            remark = tag("div", step_remark(trace, step, number), class_="faint")
            row = [[str(number), remark], _lines(map(choice_line, step.choices)), _lines(effects)]
        elif number == skipped[-1]:
            loop = f"; the loop starts at {trace.loop}" if trace.loop in skipped else ""
            row = [f"{skipped[0]} to {number}", f"left out{loop}; they lead to", _lines(state_lines(step.state))]
        else:
            continue
        watched = [watched_text(step.watched[name]) if step.watched else "" for name in trace.watches]
        rows.append([row[0], *[scene_svg(step.picture, size)] * bool(size.height), *watched, *row[1:]])
    header = ["step", *["picture"] * bool(size.height), *trace.watches, "choices", "changes"]
    return [table(header, rows), _lines(ending_lines(trace))]
