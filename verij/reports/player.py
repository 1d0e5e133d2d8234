"""The trace player of a report: its elements, and the data that player.js shows in them."""

import json
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import click
from markupsafe import Markup

from verij.limits import watch
from verij.model import Model
from verij.program.values import Composite, Primitive, leaves
from verij.reports.columns import watched_text
from verij.reports.markup import Content, tag
from verij.reports.page import line_id
from verij.reports.scenes import inked, mark_svg, scene_size, scene_svg
from verij.reports.style import plain
from verij.reports.svg_charts import chart_svg
from verij.reports.traces import answer_text, choice_title, ending_lines, note_lines, step_remark
from verij.simulation.chart import chart_of
from verij.simulation.trace import Mark, Step, Trace, Watched

_MAX_CHARTED = 2000  # sends, receives and timer events


class Titled(NamedTuple):
    title: str
    trace: Trace
    ending: str = ""  # what the trace itself does not tell


class _Pool[T: Hashable]:
    """Long traces repeat themselves, so each thing is written once, and named by its place."""

    def __init__(self) -> None:
        self.places: dict[T, int] = {}

    def of(self, things: Iterable[T]) -> tuple[int, ...]:
        return tuple(self.places.setdefault(each, len(self.places)) for each in things)


def player(model: Model, traces: Sequence[Titled]) -> Content:
    watch().begin("writing the report")
    options = (tag("option", each.title, value=place) for place, each in enumerate(traces))
    moves = (
        ("first", "|<", "First state (Home)"),
        ("back", "<", "Back (left arrow)"),
        ("play", "Play", "Play or pause (space)"),
        ("next", ">", "Forward (right arrow)"),
        ("last", ">|", "Last step (End)"),
    )
    controls = [
        *(tag("button", text, id=name, title=title, aria_label=title) for name, text, title in moves),
        tag("input", type="range", id="slider", min=0, aria_label="Step"),
        tag("label", "step ", tag("input", type="number", id="number", min=0), tag("span", id="total")),
    ]
    keys = "Keys: left and right step, with Shift by 10; Home and End; space plays. Click a number's name to plot it."
    now = [
        _panel("scene", "Scene", tag("div", id="scene")),
        _panel("chart", tag("span", id="chart-title"), tag("div", id="chart", class_="scrolling")),
        _panel("step", tag("span", id="title"), tag("div", id="lines"), tag("pre", id="ending")),
        _panel("code", tag("a", id="place"), tag("pre", id="code", class_="source")),
    ]
    state = [_panel("state", "State", tag("div", tag("table", tag("tbody", id="fields")), class_="scrolling"))]
    zoom = tag("label", tag("input", type="checkbox", id="zoom"), " zoom in on the current step", id="zooming")
    # A page's parser ends a script at the first </script, even inside a JSON string.
    data = json.dumps([_data(model, each) for each in traces], separators=(",", ":")).replace("<", "\\u003c")
    return [
        tag("select", options, id="traces", aria_label="Trace"),
        tag("noscript", tag("p", "The trace player needs JavaScript.")),
        tag("div", controls, class_="controls"),
        tag("p", keys, class_="faint keys"),
        tag("div", tag("div", now), tag("div", state), class_="panels"),
        _panel("plots", ["Along the trace", zoom], tag("div", id="plots")),
        _panel("rows", "Steps", tag("div", tag("table", id="rows"), class_="scrolling")),
        tag("script", Markup(data), type="application/json", id="data"),
    ]


def _panel(name: str, title: Content, *content: Content) -> Markup:
    return tag("div", tag("h3", title), content, id=f"{name}-panel", class_="panel")


def _data(model: Model, titled: Titled) -> dict[str, Any]:
    trace, lines, marks, scenes = titled.trace, _Pool[tuple[str, ...]](), _Pool[Mark](), _Pool[tuple[int, ...]]()
    # The step that closes a loop is shown with the state that it leads back to.
    shown = trace.steps + ([trace.steps[trace.loop]] if trace.loop is not None else [])
    size, remarks = scene_size(step.picture for step in shown), enumerate(trace.all_steps)
    return {
        "steps": [lines.of(_lines(model, trace, step)) for step in trace.all_steps],
        "lines": list(lines.places),
        "remarks": {number: text for number, step in remarks if (text := step_remark(trace, step, number))},
        "ending": click.unstyle("\n".join(filter(None, [*ending_lines(trace), titled.ending]))),
        "states": len(shown),
        "loop": trace.loop,
        "watches": _columns(step.watched for step in shown),
        "fields": _columns(_fields(step.state) for step in shown if step.state),
        "frame": scene_svg([], size, role="img") if size.height else "",
        "pictures": scenes.of(marks.of(inked(step.picture)) for step in shown) if size.height else (),
        "scenes": list(scenes.places),
        "marks": list(map(mark_svg, marks.places)),
        **_chart(trace),
    }


def _lines(model: Model, trace: Trace, step: Step) -> list[tuple[str, ...]]:
    """Each is a text, and may go on with a value, a place in the source and the id of that line."""
    found: list[tuple[str, ...]] = [
        (choice_title(each), answer_text(each), plain(str(each.at)), line_id(model, each.at) or "")
        for each in step.choices
    ]
    found += [(each.strip(),) for each in note_lines(step)]
    if (error := trace.error) and step is error.step:
        found.append((f"throws {error.exception}", "", plain(str(error.at)), line_id(model, error.at) or ""))
    return found + [("deadlock: the state repeats",)] * step.is_deadlock


def _fields(state: Composite) -> dict[str, Watched]:
    changing = {key: each for key, each in state.members.items() if key not in state.fixed}
    return dict(leaves(state._replace(members=changing)))


def _columns(rows: Iterable[Mapping[str, Watched]]) -> list[dict[str, Any]]:
    """For each name, the steps at which its text changes; None while it does not exist."""
    columns: dict[str, dict[str, Any]] = {}
    order: list[str] = []
    before: Mapping[str, Watched] = {}
    for number, row in enumerate(rows):
        watch().poll()
        changes: dict[str, str | None] = dict.fromkeys(before.keys() - row.keys())
        previous = None
        for name, value in row.items():
            if name not in columns:  # a new element of a list belongs behind the others
                is_last = not order or order[-1] == previous
                order.insert(len(order) if is_last else order.index(previous) + 1 if previous else 0, name)
                columns[name] = {"name": plain(name), "steps": [], "texts": [], "plots": False}
            if name not in before or not _is_same(before[name], value):
                changes[name] = plain(watched_text(value))
                columns[name]["plots"] |= isinstance(value, Primitive) and value.type != "char"
            previous = name
        for name, text in changes.items():
            if columns[name]["texts"][-1:] != [text]:
                columns[name]["steps"].append(number)
                columns[name]["texts"].append(text)
        before = row
    return [columns[name] for name in order]


def _is_same(a: Watched, b: Watched) -> bool:
    if isinstance(a, Primitive) and isinstance(b, Primitive):  # 0.0 equals -0.0
        return a == b and math.copysign(1, a.value) == math.copysign(1, b.value)
    return type(a) is type(b) and a == b


def _chart(trace: Trace) -> dict[str, str]:
    totals = list(accumulate(len(step.traffic) for step in trace.all_steps))
    if not (totals and totals[-1]):
        return {}
    title, kept = "Messages", max(sum(each <= _MAX_CHARTED for each in totals), 1)
    if kept < len(totals):
        title = f"Messages up to step {kept - 1:,}; --chart FILE draws them all"
        trace = Trace(trace.steps[:kept])
    return {"chart": chart_svg(chart_of(trace)), "chartTitle": title}
