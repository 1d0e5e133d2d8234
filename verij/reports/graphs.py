"""State graphs and class diagrams, as DOT and as JSON."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

import graphviz

from verij.analyses.classes import Box, ClassDiagram
from verij.analyses.quotient import Arc, StateGraph, Vertex
from verij.reports.columns import watched_text
from verij.reports.style import counted, plain
from verij.reports.traces import state_lines, value_json

HEADER = "// Written by verij graph"
_MAX_LETTERS, _MAX_LINES = 100, 30  # of a label
_INK, _FAINT, _RED = "#1f2328", "#9aa4af", "#c4212b"


def _label(lines: Iterable[str], end: str = "\\l") -> str:
    """Graphviz gives a meaning to backslashes and entities. With its ending, no label looks like <HTML>."""
    texts = [each if len(each) <= _MAX_LETTERS else f"{each[: _MAX_LETTERS - 3]}..." for each in map(plain, lines)]
    texts[_MAX_LINES:] = [f"and {len(texts) - _MAX_LINES} more"] * (len(texts) > _MAX_LINES)
    escaped = (each.replace("\\", "\\\\").replace("&", "&amp;").replace('"', "&quot;") + end for each in texts)
    return "".join(escaped)


def _digraph(name: str, **attributes: str) -> Any:
    font = {"fontname": "Helvetica", "fontsize": "11"}
    graph = graphviz.Digraph(name, graph_attr=font | attributes, node_attr=font, edge_attr=font | {"fontsize": "10"})
    graph.comment = HEADER.removeprefix("// ")
    return graph


def _vertex_lines(vertices: list[Vertex]) -> list[list[str]]:
    """Without the fields that tell no state from another."""
    if not vertices or vertices[0].state is None:
        return [
            [*(f"{name} = {watched_text(value)}" for name, value in each.values.items()), counted(each.size, "state")]
            for each in vertices
        ]
    lines = [[line.strip() for line in state_lines(each.state)] for each in vertices]
    common = set(lines[0]).intersection(*lines) if len(lines) > 1 else ()
    return [[line for line in each if line not in common] for each in lines]


def _tells_something(arc: Arc, kind: str) -> bool:
    """A step that free choices decide has no probability worth a label."""
    return bool(arc.weight) and not (kind == "mdp" and arc.weight in ((0, 1), (1, 1)))


def _arc_lines(arc: Arc, kind: str) -> Iterator[str]:
    yield from arc.events
    if arc.weight and _tells_something(arc, kind):
        least, greatest = (f"{each:.4g}" for each in arc.weight)
        yield least if least == greatest else f"{least} .. {greatest}"


def _legend(graph: StateGraph) -> Iterator[str]:
    marks = set[str]().union(*(each.marks for each in graph.vertices))
    if "bad" in marks:
        yield f"red box: breaks {graph.safe}"
    if "deadlock" in marks:
        yield "double border: " + ("a deadlock" if graph.vertices[0].state else "holds a deadlock")
    if "unexplored" in marks:
        yield "dotted border: outside --within, so its steps are not shown"
    if graph.is_supervised:
        yield "blue box: reached under the supervisor"
        yield "dashed red arrow: cut by the supervisor"
    if any(_tells_something(each, graph.kind) for each in graph.arcs):
        ranges = "probabilities, from least to greatest over the free choices"
        yield "numbers: " + {"ctmc": "rates", "dtmc": "probabilities", "mdp": ranges}[graph.kind]


def state_dot(name: str, graph: StateGraph) -> str:
    dot = _digraph(name, label=_label(_legend(graph)), labeljust="l", fontcolor="#636c76")
    dot.node_attr |= {"shape": "box", "margin": "0.1,0.06"}
    inks = []
    for place, (vertex, lines) in enumerate(zip(graph.vertices, _vertex_lines(graph.vertices), strict=True)):
        marks = vertex.marks
        inks.append(_FAINT if graph.is_supervised and "supervised" not in marks else _INK)
        dot.node(
            f"s{place}",
            _label(lines),
            style="rounded,filled" + ",dotted" * ("unexplored" in marks),
            color=_RED if "bad" in marks else inks[-1],
            fillcolor="#ffd7d9" if "bad" in marks else "#ddecff" if "supervised" in marks else "white",
            peripheries="2" if "deadlock" in marks else None,
        )
        if "initial" in marks:
            dot.node(f"start{place}", "", shape="point", width="0.1")
            dot.edge(f"start{place}", f"s{place}")
    if not graph.vertices or any(each.target is None for each in graph.arcs):
        dot.node("error", shape="octagon", style="filled", color=_RED, fillcolor=_RED, fontcolor="white")
    for arc in graph.arcs:
        colour, lines = _RED if arc.is_cut else inks[arc.source], list(_arc_lines(arc, graph.kind))
        dot.edge(
            f"s{arc.source}",
            "error" if arc.target is None else f"s{arc.target}",
            _label((f" {each} " for each in lines), "\\n") if lines else None,
            color=colour,
            fontcolor=colour,
            style="dashed" if arc.is_cut else None,
        )
    return str(dot.source)


def state_summary(graph: StateGraph) -> str:
    cuts = f", {sum(each.is_cut for each in graph.arcs):,} of them cut" if graph.is_supervised else ""
    nodes = f"{counted(len(graph.vertices), 'node')} for {counted(graph.states, 'state')}"
    error = "\nThe model has an error; verij check shows the way to it." * graph.has_error
    return f"{nodes}, {counted(len(graph.arcs), 'edge')}{cuts}{error}"


def state_json(graph: StateGraph) -> dict[str, Any]:
    def node(vertex: Vertex) -> dict[str, Any]:
        values = {name: value_json(each) for name, each in vertex.values.items()}
        return {"values": values, "states": vertex.size, "marks": sorted(vertex.marks)}

    def edge(arc: Arc) -> dict[str, Any]:
        weight = {"min": arc.weight[0], "max": arc.weight[1]} if arc.weight else {}
        return {"from": arc.source, "to": arc.target, "cut": arc.is_cut, "events": arc.events} | weight

    facts = {"states": graph.states, "kind": graph.kind, "engine": graph.engine, "has_error": graph.has_error}
    return facts | {"nodes": list(map(node, graph.vertices)), "edges": list(map(edge, graph.arcs))}


def _compartment(members: list[str]) -> str:
    lines = "".join(f'{escape(plain(each))}<br align="left"/>' for each in members)
    return f'<tr><td align="left">{lines}</td></tr>'


def _box_label(box: Box) -> str:
    title = f"<i>{escape(box.title)}</i>" if box.is_abstract else escape(box.title)
    stereotype = f"«{box.stereotype}»<br/>" if box.stereotype else ""
    shade = "#ddecff" if box.stereotype == "model" else "#f0f3f6"
    head = f'<tr><td bgcolor="{shade}">{stereotype}<b>{title}</b></td></tr>'
    rows = head + _compartment(box.fields) + _compartment(box.methods)
    return f'<<table border="0" cellborder="1" cellspacing="0" cellpadding="6">{rows}</table>>'


def class_dot(name: str, diagram: ClassDiagram) -> str:
    dot = _digraph(name, nodesep="0.5")
    ids = {box.name: f"c{place}" for place, box in enumerate(diagram.boxes)}
    for box in diagram.boxes:
        dot.node(ids[box.name], _box_label(box), shape="plain")
    for link in diagram.links:
        source, target = ids[link.source], ids[link.target]
        if link.field:
            dot.edge(source, target, _label([f" {link.field}{' *' * (link.kind == 'many')} "]), arrowhead="vee")
        else:  # backward, so that the parent stands above
            dot.edge(
                target, source, dir="back", arrowtail="empty", style="dashed" if link.kind == "implements" else None
            )
    return str(dot.source)


def class_json(diagram: ClassDiagram) -> dict[str, Any]:
    classes = [{"name": box.name, "fields": box.fields, "methods": box.methods} for box in diagram.boxes]
    links = [{"from": each.source, "to": each.target, "kind": each.kind, "field": each.field} for each in diagram.links]
    return {"classes": classes, "links": links}
