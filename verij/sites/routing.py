"""The ways that machines take. They are worked out here, so that a model's step only has to look them up."""

import warnings
from dataclasses import dataclass, field
from itertools import pairwise

from verij.errors import LimitReached, Refusal
from verij.sites.elements import Refusals
from verij.sites.reading import MAX_SECONDS
from verij.sites.site import Kind, Place, Policy, Segment, Site, Way
from verij.sites.ways import Ways

MAX_WAYPOINTS = 10_000
MAX_SEGMENTS = 1_500  # on routes: each is a field, and a JVM limits the code that initialises them


@dataclass
class Detour:
    leaves: int  # routes are numbered from 0, and detours after them
    joins: int
    way: Way  # from the segment on which it leaves to the one on which it joins


@dataclass
class Plan:
    routes: dict[tuple[Place, Place], Way] = field(default_factory=dict)
    detours: list[Detour] = field(default_factory=list)

    @property
    def ways(self) -> list[Way]:
        return [*self.routes.values(), *(detour.way for detour in self.detours)]

    @property
    def segments(self) -> set[Segment]:
        return {segment for way in self.ways for segment in way}

    @property
    def two_way_segments(self) -> set[Segment]:
        moves = {move for way in self.ways for move in pairwise(way)}
        return {here for here, there in moves if (there, here) in moves}


def plan_routes(site: Site) -> Plan:
    ways = Ways(site.segments)
    plan = Plan(_routes(site, ways))
    _check_size(plan)
    if site.system.policy in (Policy.BYPASSING, Policy.REROUTING):
        _add_detours(plan, site.system.policy, ways)
        _check_size(plan)
    longest = max(segment.length for segment in plan.segments)
    for machine in site.machines:
        if longest / machine.speed > MAX_SECONDS:
            message = f'machine "{machine.id}" takes over {MAX_SECONDS:,} seconds for a segment'
            raise Refusal("site", message, machine.tasks_at, "give its speed in metres a second")
    return plan


def _routes(site: Site, ways: Ways) -> dict[tuple[Place, Place], Way]:
    is_fixed = site.system.policy is Policy.FIXED_ROUTES
    if site.fixed_routes and not is_fixed:
        warnings.warn("machines follow the <routes> only under policy 4", stacklevel=1)
    known: dict[tuple[Place, Place], Way | None] = {}

    def way(origin: Place, destination: Place) -> Way | None:
        if is_fixed:
            return site.fixed_routes.get((origin, destination))
        if (origin, destination) not in known:
            known[origin, destination] = ways.shortest(origin.segment, destination.segment)
        return known[origin, destination]

    routes = {}
    chargers = [place for place in site.places if place.kind is Kind.CHARGING]
    refusals = Refusals()
    without_charger = {}
    for machine in site.machines:
        for index, (origin, destination) in enumerate(machine.trips):
            trip = f'from point "{origin.id}" to point "{destination.id}"'
            with refusals.gathering():
                if not (direct := way(origin, destination)):
                    remedy = "add a <route> for it" if is_fixed else "check the directions, and what is available"
                    message = f'machine "{machine.id}" has no {"route" if is_fixed else "way"} {trip}'
                    raise Refusal("unreachable", message, machine.tasks_at, remedy)
                routes[origin, destination] = direct
            if index == 0 or not machine.fuel_consumption or Kind.CHARGING in (origin.kind, destination.kind):
                continue  # a full battery needs no stop
            stops = [(each, way(origin, each), way(each, destination)) for each in chargers]
            for charger, there, onwards in stops:
                if there and onwards:
                    routes |= {(origin, charger): there, (charger, destination): onwards}
            if chargers and not any(there and onwards for _, there, onwards in stops):
                without_charger[trip] = True
    refusals.raise_any()
    if without_charger:
        message = f"no route leads to a charger and on, so machines cannot charge {', or '.join(without_charger)}"
        warnings.warn(message, stacklevel=1)
    return routes


def _add_detours(plan: Plan, policy: Policy, ways: Ways) -> None:
    """A bypass rejoins its route just after the refused segment. A new route can be left again, for yet another."""
    # For each route: all of it up to the destination, and the indices of the segments where it can be left.
    pending = [(way, range(len(way) - 2)) for way in plan.routes.values()]
    owners = {way[index:]: number for number, (way, _) in enumerate(pending) for index in range(len(way))}
    waypoints = sum(map(len, plan.routes.values()))
    for number, (way, indices) in enumerate(pending):
        for index in indices:
            here, refused, after = way[index : index + 3]
            is_bypass = policy is Policy.BYPASSING
            other = ways.around(here, refused, after) if is_bypass else ways.shortest(here, way[-1], refused)
            if other is None:
                continue
            if is_bypass:
                end = next(at for at, segment in enumerate(other) if segment in way[index + 2 :])
                plan.detours.append(Detour(number, number, other[: end + 1]))
            else:
                end = next(at for at in range(1, len(other)) if other[at:] in owners)
                plan.detours.append(Detour(number, owners[other[end:]], other[: end + 1]))
                owners |= {other[at:]: len(pending) for at in range(1, end)}
                pending.append((other, range(1, min(end, len(other) - 2))))
            waypoints += end + 1
            if waypoints > MAX_WAYPOINTS:
                return


def _check_size(plan: Plan) -> None:
    if len(plan.segments) > MAX_SEGMENTS or sum(map(len, plan.ways)) > MAX_WAYPOINTS:
        message = f"the routes and detours use over {MAX_SEGMENTS:,} segments, or have over {MAX_WAYPOINTS:,} steps"
        raise LimitReached("site-limit", message, remedy="use fewer and longer segments, fewer directions, or policy 1")
