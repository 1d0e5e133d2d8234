"""The picture of a site, and its layout as XML."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from xml.etree import ElementTree

from markupsafe import Markup

from verij.reports.markup import tag
from verij.sites.java import number_text
from verij.sites.routing import Plan
from verij.sites.site import Kind, Segment, Site
from verij.sites.vmap import Layout

_CELL, _MARGIN, _LEGEND_WIDTH = 72, 28, 470
_FILLS = {Kind.PARKING: "#bcd7f5", Kind.CHARGING: "#bfe6c0"}
_SIGNS = {
    Kind.PARKING: "PS",
    Kind.CHARGING: "CS",
    Kind.LOADING: "LP",
    Kind.UNLOADING: "UP",
    Kind.LOADING_UNLOADING: "LUP",
}
_INKS = {"driven": "#1a1a1a", "unused": "#a8a8a8"}
_LEGEND = (
    "PS parking, CS charging, LP loading, UP unloading, LUP both, each with its id.",
    "x is the row and y the column. Dark arrows are on the machines' routes.",
)


def layout_xml(site: Site, layout: Layout) -> str:
    def add(parent: ElementTree.Element, name: str, **attributes: str | float | Decimal) -> ElementTree.Element:
        texts = {
            key: value if isinstance(value, str) else number_text(round(Decimal(value), 6))
            for key, value in attributes.items()
        }
        return ElementTree.SubElement(parent, name, texts)

    root = ElementTree.Element("content")
    edges = add(root, "Edges")
    for edge in layout.edges:
        written = add(
            edges,
            "Edge",
            id=edge.id,
            speed=edge.end.speed,
            capacity=edge.end.capacity,
            length=edge.length,
            poiType=edge.place.kind.value if edge.place else "track",
            waitTime=edge.place.seconds if edge.place else 0,
        )
        for role, segment in (("Start", edge.start), ("End", edge.end)):
            x, y = layout.points[segment]
            add(written, "PathPoint", role=role, segment=segment.id, x=x, y=y)
    machines = add(root, "Machines")
    for machine, legs in layout.missions.items():
        written = add(machines, "AH15", id=machine.id, type=machine.type)
        add(written, "GraphicalField", range=site.system.safe_distance)
        mission = add(written, "AhMission", loop="false", waitTime=machine.leaving_time)
        for leg in legs:
            add(mission, "Path", edge=leg.edge.id, speed=leg.speed, poiType=leg.work, waitTime=leg.seconds)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def site_svg(site: Site, plan: Plan) -> str:
    rows = {x: _MARGIN + _CELL * at + _CELL // 2 for at, x in enumerate(sorted({each.x for each in site.segments}))}
    columns = {y: _MARGIN + _CELL * at + _CELL // 2 for at, y in enumerate(sorted({each.y for each in site.segments}))}
    centres = {each: (columns[each.y], rows[each.x]) for each in site.segments}
    bottom = _MARGIN + _CELL * len(rows)
    width, height = max(2 * _MARGIN + _CELL * len(columns), _MARGIN + _LEGEND_WIDTH), bottom + 48
    head = tag("path", d="M0,0 L6,3 L0,6 z")
    parts = [
        tag("rect", width=width, height=height, fill="white"),
        *(
            tag("marker", head, id=name, fill=ink, orient="auto", markerWidth=6, markerHeight=6, refX=5, refY=3)
            for name, ink in _INKS.items()
        ),
        *(_text(str(x), _MARGIN // 2, centre + 4) for x, centre in rows.items()),
        *(_text(str(y), centre, _MARGIN - 9) for y, centre in columns.items()),
        *_cells(site, centres),
        *_arrows(site, plan, centres),
        *(tag("text", line, x=_MARGIN, y=bottom + 20 + 16 * at, font_size=11) for at, line in enumerate(_LEGEND)),
    ]
    size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    content = ([part, "\n"] for part in parts)
    return f"{tag('svg', content, xmlns='http://www.w3.org/2000/svg', font_family='sans-serif', **size)}\n"


def _text(text: str, x: float, y: float, size: int = 11, **style: object) -> Markup:
    return tag("text", text, x=x, y=y, font_size=size, text_anchor="middle", **style)


def _cells(site: Site, centres: dict[Segment, tuple[int, int]]) -> Iterator[Markup]:
    places = {place.segment: place for place in site.places}
    for segment, (x, y) in centres.items():
        place = places.get(segment)
        fill = _FILLS.get(place.kind, "#fbe3a1") if place else "#ececec" if segment.is_available else "white"
        facts = f"{segment.id}: {number_text(segment.length)} m, {number_text(segment.speed)} m/s"
        corner = {"x": x - _CELL // 2, "y": y - _CELL // 2}
        yield tag("rect", tag("title", facts), width=_CELL, height=_CELL, fill=fill, stroke="#d4d4d4", **corner)
        if place:
            name = place.id if len(place.id) <= 6 else f"{place.id[:5]}\u2026"
            yield _text(_SIGNS[place.kind], x, y - 2, font_weight="bold")
            yield _text(name, x, y + 10)
        elif segment.is_available:
            yield tag("circle", cx=x, cy=y, r=3, fill=_INKS["driven"])
        if segment.is_available and segment.capacity > 1:
            yield _text(f"holds {segment.capacity}", x, y + _CELL // 2 - 4, 9, fill="#8a3b00")


def _arrows(site: Site, plan: Plan, centres: dict[Segment, tuple[int, int]]) -> Iterator[Markup]:
    driven = {move for way in plan.routes.values() for move in pairwise(way)}
    for start in site.segments:
        for end in start.exits:
            (x1, y1), (x2, y2) = centres[start], centres[end]
            east, south = ((b - a) / math.dist((x1, y1), (x2, y2)) for a, b in ((x1, x2), (y1, y2)))
            aside = 4 if start in end.exits else 0  # the two directions side by side
            ends = {
                "x1": x1 + 18 * east - aside * south,
                "y1": y1 + 18 * south + aside * east,
                "x2": x2 - 18 * east - aside * south,
                "y2": y2 - 18 * south + aside * east,
            }
            use = "driven" if (start, end) in driven else "unused"
            rounded = {name: round(value, 1) for name, value in ends.items()}
            yield tag("line", stroke=_INKS[use], stroke_width=1.3, marker_end=f"url(#{use})", **rounded)
