"""Reads AdaptiveFlow's environment, topology and configuration (Mrvaljevic 2020, listings 2 to 7)."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from verij.errors import Refusal, did_you_mean
from verij.sites.elements import MAX_NUMBER, Element, Refusals, read_xml
from verij.sites.site import Kind, Machine, Obstacles, Place, Policy, Segment, Site, System, Way

MAX_SECONDS = 500_000  # three such durations, in milliseconds, fit an int
_COMPASS = ("N", "NE", "E", "ES SE", "S", "SW", "W", "WN NW")
_KINDS = {
    Kind.PARKING: "ParkingStation|Parking|PS",
    Kind.CHARGING: "ChargingStation|Charging|CS",
    Kind.LOADING_UNLOADING: "Load(ing)?Unload(ing)?(Point|Station|Location)?|LUP",
    Kind.LOADING: "Load(ing)?(Point)?|LP",
    Kind.UNLOADING: "Unload(ing)?(Point)?|UP",
}
_COUNT = "number_vehicles numberMachines"
_OCCURRENCES = "obstacle_occurences obstacle_occurrences"
_SETTINGS = (
    f"resending_period safe_distance battery_limit policy max_attempts {_COUNT} {_OCCURRENCES} "
    "obstacle_number obstacle_max_time obstacle_max_duration"
)
_FILES = ("environment", "topology", "configuration")


def read_site(environment: Path, topology: Path, configuration: Path) -> Site:
    roots = [read_xml(path) for path in (environment, topology, configuration)]
    for root, expected in zip(roots, _FILES, strict=True):
        # The thesis does not show the configuration's outermost element, so any name will do there.
        if root.name.lower() != expected and (expected != "configuration" or root.name.lower() in _FILES):
            remedy = "give the environment, the topology and the configuration, in that order"
            raise root.refusal(f"<{expected}> is expected here, not <{root.name}>", remedy)
    segments = _segments(roots[0])
    roots[1].expect(children="POIs routes")
    places = _places(roots[1].one("POIs"), segments)
    routes = _routes(roots[1].optional("routes"), segments, places)
    if roots[2].name.lower() in ("system", "machines"):
        raise roots[2].refusal("the configuration has two parts", "put <system> and <machines> in a <configuration>")
    roots[2].expect(children="system machines")
    system = _system(roots[2].one("system"))
    machines = _machines(roots[2], places)
    return Site(list(segments.values()), list(places.values()), routes, system, machines)


def _by_id[T](parent: Element, name: str, read: Callable[[Element], T]) -> dict[str, T]:
    parent.expect(children=name)
    if not parent.children:
        raise parent.refusal(f"<{parent.name}> has no <{name}>", "add one")
    found: dict[str, T] = {}
    lines: dict[str, int] = {}
    refusals = Refusals()
    for element in parent.children:
        with refusals.gathering():
            if (key := element.word("id")) in lines:
                message = f'the id "{key}" is used twice, first on line {lines[key]}'
                raise element.refusal(message, "give each its own", "id", "duplicate")
            lines[key] = element.position.line
            found[key] = read(element)
    refusals.raise_any()
    return found


def _named[T](key: str, known: dict[str, T], what: str, element: Element, attribute: str = "") -> T:
    if key in known:
        return known[key]
    hint = f"the ids are {', '.join(known)}" if len(known) <= 12 else f"add that {what}, or correct the id"
    remedy = did_you_mean(key, known, hint) if len(known) <= 2000 else hint
    raise element.refusal(f'no {what} has the id "{key}"', remedy, attribute, "unknown-id")


def _items(text: str) -> list[str]:
    return [each.strip() for each in re.split("[,;]", text) if each.strip()]


def _cell(element: Element) -> tuple[int, int]:
    return element.whole("x", least=-MAX_NUMBER), element.whole("y", least=-MAX_NUMBER)


def _seconds(element: Element, name: str, is_positive: bool = False) -> Decimal:
    return element.number(name, is_positive, MAX_SECONDS)


def _segments(root: Element) -> dict[str, Segment]:
    root.expect(children="segments")
    cells: dict[tuple[int, int], str] = {}

    def read(element: Element) -> Segment:
        element.expect(f"id x y available capacity length freespeed directions direction {' '.join(_COMPASS)}")
        key, available = element.word("id"), element.get("available")
        if available is not None and available.lower() not in ("true", "false"):
            raise element.refusal(f'available is "{available}"', "write true or false", "available")
        is_available = available is None or available.lower() == "true"
        if (other := cells.setdefault(_cell(element), key)) != key:
            raise element.refusal(f'segment "{other}" has the same x and y', "move one of them", "x", "duplicate")
        length, speed = element.number("length", is_available), element.number("freespeed", is_available)
        if is_available and length / speed > MAX_SECONDS:
            raise element.refusal(f"driving it takes over {MAX_SECONDS:,} seconds", "use metres and seconds", "length")
        return Segment(key, *_cell(element), is_available, element.whole("capacity", is_available), length, speed, [])

    parent = root.one("segments")
    segments = _by_id(parent, "segment", read)
    refusals = Refusals()
    for element, segment in zip(parent.children, segments.values(), strict=True):
        with refusals.gathering():
            exits = dict.fromkeys(_exits(element, segments))
            if segment in exits:
                raise element.refusal(f'segment "{segment.id}" is its own neighbour', "correct the id")
            segment.exits.extend(each for each in exits if each.is_available and segment.is_available)
    refusals.raise_any()
    return segments


def _exits(element: Element, segments: dict[str, Segment]) -> Iterable[Segment]:
    neighbours: dict[str, Segment | None] = {}
    for names in _COMPASS:
        if (key := element.get(names)) is not None:
            neighbour = None if key.lower() in ("", "null") else _named(key, segments, "segment", element, names)
            neighbours |= dict.fromkeys(names.split(), neighbour)
    directions = element.get("directions direction")
    if directions is None:
        return filter(None, neighbours.values())
    wanted = [each for each in re.split(r"[,;\s]+", directions.upper()) if each not in ("", "NULL")]
    if unknown := [each for each in wanted if each not in neighbours]:
        remedy = "list some of N, NE, E, ES, S, SW, W and WN, and give each as an attribute with the neighbour's id"
        raise element.refusal(f"the direction {unknown[0]} names no neighbour", remedy, "directions direction")
    return filter(None, (neighbour for name, neighbour in neighbours.items() if name in wanted))


def _places(parent: Element, segments: dict[str, Segment]) -> dict[str, Place]:
    by_cell = {(each.x, each.y): each for each in segments.values()}
    taken: dict[Segment, str] = {}

    def read(element: Element) -> Place:
        key, written = element.word("id"), element.word("type")
        letters = re.sub(r"[\s/_-]", "", written)
        kind = next((kind for kind, names in _KINDS.items() if re.fullmatch(names, letters, re.I)), None)
        if kind is None:
            remedy = "write ParkingStation, ChargingStation, LoadUnloadingPoint, LoadingPoint or UnloadingPoint"
            raise element.refusal(f'"{written}" is not a type of point of interest', remedy, "type")
        element.expect("id x y type loadTime chargingTime operatingTime")
        segment = by_cell.get(_cell(element))
        if segment is None or not segment.is_available:
            message = f'segment "{segment.id}" is not available' if segment else "no segment has this x and y"
            raise element.refusal(message, "put the point on an available segment: x is the row, y the column", "x")
        if (other := taken.setdefault(segment, key)) != key:
            raise element.refusal(f'point "{other}" is on the same segment', "move one of them", "x", "duplicate")
        return Place(key, kind, segment, _operating_time(element, kind))

    places = _by_id(parent, "POI", read)
    if not any(place.kind is Kind.PARKING for place in places.values()):
        raise parent.refusal("there is no parking station for the machines to start from", "add a ParkingStation")
    return places


def _operating_time(element: Element, kind: Kind) -> Decimal:
    times = ("loadTime", "chargingTime", "operatingTime")
    given = {name: _seconds(element, name) for name in times if element.get(name) is not None}
    used = {Kind.PARKING: "", Kind.UNLOADING: "", Kind.CHARGING: "chargingTime"}.get(kind, "loadTime")
    seconds = Decimal(0)
    if used:
        name = "operatingTime" if "operatingTime" in given and used not in given else used
        seconds = _seconds(element, name)
        del given[name]
    elif kind is Kind.UNLOADING:
        given.pop("loadTime", None)  # AdaptiveFlow wants one there too, and does not use it (section 6.1.3)
    if unused := [name for name, value in given.items() if value]:
        raise element.refusal(f"{unused[0]} would have no effect at this {kind.value} point", "remove it", unused[0])
    return seconds


def _routes(
    parent: Element | None, segments: dict[str, Segment], places: dict[str, Place]
) -> dict[tuple[Place, Place], Way]:
    routes: dict[tuple[Place, Place], Way] = {}
    if parent is None:
        return routes
    parent.expect(children="route")
    refusals = Refusals()
    for element in parent.children:
        with refusals.gathering():
            element.expect("id origin destination path")
            origin, destination = (
                _named(element.word(end), places, "point of interest", element, end)
                for end in ("origin", "destination")
            )
            if (origin, destination) in routes:
                message = f'there is a route from "{origin.id}" to "{destination.id}" already'
                raise element.refusal(message, "keep one", code="duplicate")
            routes[origin, destination] = _path(element, segments, origin, destination)
    refusals.raise_any()
    return routes


def _path(element: Element, segments: dict[str, Segment], origin: Place, destination: Place) -> Way:
    path = [_named(key, segments, "segment", element, "path") for key in _items(element.word("path"))]
    if path[:1] != [origin.segment]:
        path.insert(0, origin.segment)
    if path[-1] is not destination.segment:
        message = f'the path ends on "{path[-1].id}", but point "{destination.id}" is on "{destination.segment.id}"'
        raise element.refusal(message, "list every segment up to the destination's", "path")
    for here, there in pairwise(path):
        if there not in here.exits:
            exits = ", ".join(each.id for each in here.exits) or "no available segment"
            message = f'the path goes from "{here.id}" to "{there.id}", which a machine cannot'
            raise element.refusal(message, f"{here.id} leads to {exits}", "path", "unreachable")
    return tuple(path)


def _system(element: Element) -> System:
    element.expect(children=_SETTINGS)
    for setting in element.children:
        setting.expect("value")
        element.optional(setting.name)
        setting.number("value")
    chosen = element.one("policy")
    if chosen.whole("value") not in [each.value for each in Policy]:
        remedy = "give 1 to wait, 2 to bypass, 3 to reroute or 4 for fixed routes"
        raise chosen.refusal(f"there is no policy {chosen.word('value')}", remedy, "value")
    policy = Policy(chosen.whole("value"))
    has_detours = policy in (Policy.BYPASSING, Policy.REROUTING)
    return System(
        policy,
        _seconds(element.one("resending_period"), "value", is_positive=True),
        element.one("safe_distance").number("value"),
        element.one("battery_limit").number("value"),
        element.one("max_attempts").whole("value", is_positive=True) if has_detours else 1,
        _obstacles(element),
    )


def _obstacles(system: Element) -> Obstacles | None:
    names = (_OCCURRENCES, "obstacle_number", "obstacle_max_time", "obstacle_max_duration")
    given = [setting.number("value") for name in names if (setting := system.optional(name))]
    if not given or 0 in given:
        return None
    counts = (system.one(name).whole("value", limit=1000) for name in names[:2])
    return Obstacles(next(counts), next(counts), *(_seconds(system.one(name), "value") for name in names[2:]))


def _machines(root: Element, places: dict[str, Place]) -> list[Machine]:
    parent = root.one("machines")
    machines = list(_by_id(parent, "machine", lambda element: _machine(element, places)).values())
    if (count := root.one("system").optional(_COUNT)) and count.whole("value") != len(machines):
        message = f"{count.name} is {count.word('value')}, but <machines> lists {len(machines)}"
        raise count.refusal(message, "make them agree", "value")
    for start in dict.fromkeys(machine.start for machine in machines):
        if (parked := sum(machine.start is start for machine in machines)) > start.segment.capacity:
            message = f'{parked} machines start at point "{start.id}", whose segment holds {start.segment.capacity}'
            raise parent.refusal(message, f'raise the capacity of segment "{start.segment.id}"')
    return machines


def _machine(element: Element, places: dict[str, Place]) -> Machine:
    element.expect("id type leavingTime fuelCapacity fuelConsumption speed emission capacity unloadTime", "tasks")
    listed = element.one("tasks")
    listed.expect(has_text=True)
    keys = [key for item in _items("".join(listed.texts)) for key in ([item] if item in places else item.split())]
    tasks = [_named(key, places, "point of interest", listed) for key in keys]
    if not tasks:
        raise listed.refusal("the machine has no tasks", "list the ids of points of interest, as in 2,3,0")
    machine = Machine(
        element.word("id"),
        element.get("type") or "machine",
        _seconds(element, "leavingTime"),
        element.number("fuelCapacity"),
        element.number("fuelConsumption"),
        element.number("speed", is_positive=True),
        element.number("emission"),
        element.number("capacity"),
        _seconds(element, "unloadTime"),
        next(place for place in [tasks[-1], *places.values()] if place.kind is Kind.PARKING),
        tasks,
        listed.position,
    )
    if repeated := [origin for origin, destination in machine.trips if origin is destination]:
        message = f'the machine is sent to point "{repeated[0].id}" when it is there already'
        raise Refusal(
            "site", message, listed.position, "list only where it goes next; it starts at the parking station"
        )
    return machine
