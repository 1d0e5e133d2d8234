"""A site as a VeriJ model on the classes of verij.sites. Ids reach it only as ASCII identifiers."""

import re
import string
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal

from verij.sites.routing import Plan
from verij.sites.site import Machine, Place, Segment, Site

CLASS = "SiteModel"
_WIDTH = 120
_SEGMENTS_A_METHOD = 2_000  # a JVM limits the size of a method
_SIGNS = string.digits + string.ascii_lowercase
_MEASURES = {"seconds": "time", "tonnes": "material", "fuel": "fuel", "co2": "co2"}
_Names = dict[Segment | Place | Machine, str]

_MODEL = """\
import verij.*;
import verij.sites.*;

/** A work site with {machines} under the policy of {policy}. Units are metres, seconds and tonnes. */
@Property(name = "noCollision", formula = "AG !hasCollision()")
@Property(name = "noFlatBattery", formula = "AG !hasFlatBattery()")
@Property(name = "noStarvation", formula = "AF isFinished()")
{measures}
@Objective(safe = "!hasCollision() && !hasFlatBattery()", reach = "isFinished() && !hasCollision()")
public class {name} extends Site {{
    /** Every duration is rounded up to whole ticks. */
    static final int TICKS_PER_SECOND = {ticks};
    static final double RESENDING_PERIOD = {resending_period};
    static final int MAX_ATTEMPTS = {max_attempts};
    static final double SAFE_DISTANCE = {safe_distance};
    static final double BATTERY_LIMIT = {battery_limit};
    /** A second of waiting for a segment costs the fuel and CO2 of driving this far. */
    static final double IDLE_METRES_PER_SECOND = 1;
    /** If false, machines drive into full segments. */
    static final boolean KEEP_CAPACITIES = true;
    /** Where a supervisor may keep machines waiting. For verij synth, give -D HOLD=AT_LANES or ANYWHERE. */
    static final Hold HOLD = Hold.NEVER;
{obstacle_parameters}
    // Row and column in pictures, capacity, length, speed limit
{segments}

    // The last number is the time for loading or charging
{places}

{machine_fields}

    {name}() {{
        super(new Rules(TICKS_PER_SECOND, RESENDING_PERIOD, MAX_ATTEMPTS, SAFE_DISTANCE, BATTERY_LIMIT,
            IDLE_METRES_PER_SECOND, KEEP_CAPACITIES, HOLD));
{set_up}
    }}

    void transition() {{
        step();
    }}

    void draw(Scene scene) {{
        paint(scene);
    }}
{methods}}}
"""
_OBSTACLES = """\
    /** 0 for every way in which obstacles can appear. Any other number draws one timetable of them. */
    static final int OBSTACLE_SEED = 0;
    static final int OBSTACLE_OCCURRENCES = {};
    static final int OBSTACLE_NUMBER = {};
    static final double OBSTACLE_MAX_TIME = {};
    static final double OBSTACLE_MAX_DURATION = {};
"""


def model_text(site: Site, plan: Plan) -> str:
    used = plan.segments
    segments = [each for each in site.segments if each in used]
    places = [each for each in site.places if each.segment in used]
    names = _names(segments, places, site.machines)
    methods = list(_route_methods(plan, names))
    system, obstacles = site.system, site.system.obstacles
    set_up = [f"{method}();" for method, _ in methods]
    obstacle_parameters = ""
    if obstacles:
        times = (number_text(obstacles.max_time), number_text(obstacles.max_duration))
        obstacle_parameters = _OBSTACLES.format(obstacles.occurrences, obstacles.number, *times)
        set_up += [f"obstacles({', '.join(re.findall('OBSTACLE_[A-Z_]+', _OBSTACLES))});"]
    set_up += [f"{names[each]}.works({_listed([each.start, *each.tasks], names)});" for each in site.machines]
    return _MODEL.format(
        name=CLASS,
        machines="one machine" if len(site.machines) == 1 else f"{len(site.machines)} machines",
        policy=system.policy.name.lower().replace("_", " "),
        measures="\n".join(_measures([names[each] for each in site.machines])),
        ticks=_ticks_per_second(site),
        resending_period=number_text(system.resending_period),
        max_attempts=system.max_attempts,
        safe_distance=number_text(system.safe_distance),
        battery_limit=number_text(system.battery_limit),
        obstacle_parameters=obstacle_parameters,
        segments=_block(_segment_fields(segments, plan, names), 1),
        places=_block((_place_field(each, names) for each in places), 1),
        machine_fields="\n".join(_machine_fields(site.machines, names)),
        set_up=_block(set_up, 2),
        methods="".join(f"\n    private void {name}() {{\n{_block(body, 2)}\n    }}\n" for name, body in methods),
    )


def number_text(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"


def _ticks_per_second(site: Site) -> int:
    """As few as keep the times that the files give exact, down to milliseconds."""
    times = [site.system.resending_period, *(place.seconds for place in site.places)]
    times += [time for machine in site.machines for time in (machine.leaving_time, machine.unload_time)]
    if obstacles := site.system.obstacles:
        times += [obstacles.max_time, obstacles.max_duration]
    return next((ticks for ticks in (1, 10, 100) if all(time * ticks % 1 == 0 for time in times)), 1000)


def _names(segments: list[Segment], places: list[Place], machines: list[Machine]) -> _Names:
    """The prefixes keep them apart from Java's words and from the members of Site."""
    wanted: _Names = {each: "seg_" + _letters(re.sub(r"^seg(?![a-z])", "", each.id)) for each in segments}
    wanted |= {each: f"poi{_letters(each.id)}" for each in places}
    wanted |= {each: f"machine{_letters(each.id)}" for each in machines}
    taken = {"seg_", "poi", "machine", "machines"}
    names: _Names = {}
    for index, (named, name) in enumerate(wanted.items()):
        while name in taken:
            name += f"_{index}"
        taken.add(name)
        names[named] = name
    return names


def _letters(text: str) -> str:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:40]


def _listed(things: Iterable[Segment | Place], names: _Names) -> str:
    return ", ".join(names[each] for each in things)


def _block(statements: Iterable[str], depth: int) -> str:
    indent = "    " * depth
    return "\n".join(
        textwrap.fill(each, _WIDTH, initial_indent=indent, subsequent_indent=indent + "    ") for each in statements
    )


def _measures(machines: list[str]) -> Iterator[str]:
    rows = [(f"{machine}.{what}", f"{machine}.{reward}") for machine in machines for reward, what in _MEASURES.items()]
    rows += [(f"total.{what}", reward) for reward, what in _MEASURES.items()]
    for name, reward in [*rows, ("shift", "shift")]:
        # A run that jams takes for ever, but has moved only so much.
        is_material = reward.endswith("tonnes")
        end = "isFinished() || deadlock" if is_material else "isFinished()"
        for case, extreme in zip(("best", "worst"), ("max", "min") if is_material else ("min", "max"), strict=True):
            yield f'@Property(name = "{name}.{case}", formula = "R{{\\"{reward}\\"}}{extreme}=? [F {end}]")'


def _segment_fields(segments: list[Segment], plan: Plan, names: _Names) -> Iterator[str]:
    rows = {x: row for row, x in enumerate(sorted({each.x for each in segments}))}
    columns = {y: column for column, y in enumerate(sorted({each.y for each in segments}))}
    two_way = plan.two_way_segments
    for each in segments:
        data = f"{rows[each.x]}, {columns[each.y]}, {each.capacity}, {_numbers(each.length, each.speed)}"
        yield f"final Segment {names[each]} = {'twoWaySegment' if each in two_way else 'segment'}({data});"


def _numbers(*numbers: Decimal) -> str:
    return ", ".join(map(number_text, numbers))


def _place_field(place: Place, names: _Names) -> str:
    data = f"Place.Kind.{place.kind.name}, {names[place.segment]}, {number_text(place.seconds)}"
    return f"final Place {names[place]} = place({data});"


def _machine_fields(machines: list[Machine], names: _Names) -> Iterator[str]:
    yield "    // drives(speed, leaving time), carries(load, unloading time), uses(battery, fuel a metre, CO2 in 100 m)"
    ids_are_signs = all(re.fullmatch("[A-Za-z0-9]", each.id) for each in machines)
    for index, each in enumerate(machines):
        sign = each.id if ids_are_signs else _SIGNS[index % len(_SIGNS)]
        yield f'    final Machine {names[each]} = machine("{names[each]}", "{sign}")'
        yield (
            f"        .drives({_numbers(each.speed, each.leaving_time)})"
            f".carries({_numbers(each.capacity, each.unload_time)})"
            f".uses({_numbers(each.fuel_capacity, each.fuel_consumption, each.emission)});"
        )


def _route_methods(plan: Plan, names: _Names) -> Iterator[tuple[str, list[str]]]:
    starts = [f"routes.add({number}" for number in range(len(plan.routes))]
    starts += [
        f"routes.detour({number}, {each.leaves}, {each.joins}" for number, each in enumerate(plan.detours, len(starts))
    ]
    bodies: dict[int, list[str]] = {}
    listed = 0
    for start, way in zip(starts, plan.ways, strict=True):
        bodies.setdefault(listed // _SEGMENTS_A_METHOD, []).append(f"{start}, {_listed(way, names)});")
        listed += len(way)
    return ((f"addRoutes{index or ''}", body) for index, body in bodies.items())
