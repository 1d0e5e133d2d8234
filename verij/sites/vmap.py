"""A site as the edges, path points and missions of a driving simulator (Mrvaljevic 2020, section 5.4 and table 1)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from verij.sites.routing import Plan
from verij.sites.site import Kind, Machine, Place, Segment, Site


@dataclass
class Edge:
    """It has the speed, capacity and point of interest of the segment on which it ends."""

    id: int
    start: Segment
    end: Segment
    length: float
    place: Place | None


@dataclass
class Leg:
    """An edge as one machine drives it."""

    edge: Edge
    speed: Decimal
    work: str  # at its end
    seconds: Decimal


@dataclass
class Layout:
    points: dict[Segment, tuple[float, float]]  # metres to the east and to the south
    edges: list[Edge]
    missions: dict[Machine, list[Leg]]


def lay_out(site: Site, plan: Plan) -> Layout:
    """The grid's cells are as wide as the available segments are long, on average."""
    available = [each for each in site.segments if each.is_available]
    width = float(sum(each.length for each in available) / len(available))
    points = {each: ((each.y + 0.5) * width, (each.x + 0.5) * width) for each in available}
    places = {place.segment: place for place in site.places}
    moves = [(start, end) for start in available for end in start.exits]
    edges = {
        (start, end): Edge(number, start, end, math.dist(points[start], points[end]), places.get(end))
        for number, (start, end) in enumerate(moves)
    }
    missions = {machine: list(_mission(machine, plan, edges)) for machine in site.machines}
    return Layout(points, list(edges.values()), missions)


def _mission(machine: Machine, plan: Plan, edges: dict[tuple[Segment, Segment], Edge]) -> Iterator[Leg]:
    """With no detours and no unplanned charging, which the simulator does not have."""
    is_loaded = False
    for origin, task in machine.trips:
        *passed, last = (edges[move] for move in pairwise(plan.routes[origin, task]))
        yield from (Leg(edge, min(machine.speed, edge.end.speed), "track", Decimal(0)) for edge in passed)
        work, seconds = task.kind.value, task.seconds
        if task.kind is (Kind.LOADING if is_loaded else Kind.UNLOADING):
            work, seconds = "track", Decimal(0)
        elif task.kind not in (Kind.PARKING, Kind.CHARGING):
            work, seconds = ("unloading", machine.unload_time) if is_loaded else ("loading", task.seconds)
            is_loaded = not is_loaded
        yield Leg(last, min(machine.speed, last.end.speed), work, seconds)
