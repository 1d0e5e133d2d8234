"""What models of sites do, against values worked out by hand and against a JVM."""

import math
import random
from itertools import pairwise

import pytest
from commands import defines
from judge import assert_agrees
from scipy.sparse.csgraph import dijkstra
from sites import FILES, convert, results, texts

from verij.sites.reading import read_site
from verij.sites.routing import plan_routes
from verij.syntax.sources import STDLIB

CHECKS = ("noDeadlock", "noCollision", "noFlatBattery", "noStarvation")
RING = {
    (0, 0): {"directions": "E"},
    (0, 1): {"directions": "S"},
    (1, 1): {"directions": "W"},
    (1, 0): {"directions": "N"},
}
ROUND = {"tasks": "A,B,P"}


def _failures(found):
    return {name for name in CHECKS if not found[name]}


def _figures(found, who="machine0"):
    return [found[f"{who}.{what}.{case}"] for what in ("time", "material", "fuel", "co2") for case in ("best", "worst")]


def _times(found):
    return found["machine0.time.best"], found["machine0.time.worst"]


def _obstacles(occurrences, number, time, duration):
    names = ("obstacle_occurences", "obstacle_number", "obstacle_max_time", "obstacle_max_duration")
    return dict(zip(names, (occurrences, number, time, duration), strict=True))


def test_one_machine_drives_loads_and_unloads(tmp_path):
    found = results(tmp_path, texts("P.A.B", ROUND | {"leavingTime": 7}))
    assert not _failures(found)
    assert _figures(found) == pytest.approx([8 * 10 + 20 + 40] * 2 + [15, 15, 800, 800, 48, 48])
    assert found["shift.worst"] == 147


def test_fractions_are_kept_and_the_lower_speed_counts(tmp_path):
    machine = ROUND | {"speed": 8, "unloadTime": 0.1, "fuelConsumption": 0.07, "fuelCapacity": 56, "capacity": 2.5}
    found = results(tmp_path, texts("P.A.B", machine, segments={(0, 4): {"freespeed": 3}}))
    assert not _failures(found)  # the battery lasts exactly
    assert _figures(found)[::2] == pytest.approx([7 * 12.5 + 33.4 + 20 + 0.1, 2.5, 56, 48])


def test_whoever_asks_second_waits(tmp_path):
    found = results(tmp_path, texts("PA\nB.", ROUND, ROUND, segments=RING))
    assert not _failures(found)
    for who in ("machine0", "machine1"):  # four refusals of 15 s, or none
        assert _figures(found, who) == pytest.approx([100, 160, 15, 15, 400, 460, 24, 27.6])
    assert _figures(found, "total") == pytest.approx([260, 260, 30, 30, 860, 860, 51.6, 51.6])


@pytest.mark.parametrize(("reserve", "seconds", "fuel"), [(100, 140, 800), (101, 10 * 10 + 20 + 40 + 50, 1000)])
def test_a_machine_charges_rather_than_touch_its_reserve(tmp_path, reserve, seconds, fuel):
    found = results(tmp_path, texts("P.A.B\n  C", ROUND | {"fuelCapacity": 900}, battery_limit=reserve))
    assert (found["machine0.time.worst"], found["machine0.fuel.worst"]) == (seconds, fuel)


def test_a_machine_charges_if_it_could_not_reach_the_charger_later(tmp_path):
    found = results(tmp_path, texts("P.A.B\n  C", ROUND | {"fuelCapacity": 600}))
    assert not _failures(found)  # it charges before B, and again before P
    assert found["machine0.fuel.worst"] == 200 + 100 + 300 + 300 + 300


def test_a_battery_runs_flat(tmp_path):
    found = results(tmp_path, texts("P.A.B", ROUND | {"fuelCapacity": 799}))
    assert _failures(found) == {"noFlatBattery", "noDeadlock", "noStarvation"}
    assert _figures(found)[:4] == ["Infinity", "Infinity", 15, 15]


@pytest.mark.parametrize(("consumption", "more"), [(0, set()), (1, {"noFlatBattery"})])
def test_machines_that_meet_head_on_are_stuck(tmp_path, consumption, more):
    machine = {"tasks": "A,P", "fuelConsumption": consumption}
    assert _failures(results(tmp_path, texts("P.A", machine, machine))) == {"noDeadlock", "noStarvation"} | more


def test_a_machine_that_reroutes_for_ever_starves_without_a_deadlock(tmp_path):
    late = {"tasks": "D", "leavingTime": 100, "fuelConsumption": 0}
    found = results(tmp_path, texts("P.A\n. .\n.BD", {"tasks": "A"}, {"tasks": "B"}, late, policy=3))
    assert _failures(found) == {"noStarvation"}


@pytest.mark.parametrize(("length", "keeps", "collides"), [(40, True, False), (39, True, True), (100, False, True)])
def test_machines_collide_without_room_for_the_safe_distance(tmp_path, length, keeps, collides):
    segments = RING | {(0, 1): {"directions": "S", "capacity": 2, "length": length}}
    found = results(tmp_path, texts("PA\nB.", ROUND, ROUND, segments=segments), *defines(KEEP_CAPACITIES=keeps))
    assert _failures(found) == ({"noCollision"} if collides else set())


@pytest.mark.parametrize(
    ("obstacles", "delay"), [((1, 1, 1000, 40), 45), ((2, 1, 1000, 30), 60), ((2, 1, 8, 40), 45), ((3, 2, 7, 40), 0)]
)
def test_obstacles_delay_a_machine_that_waits(tmp_path, obstacles, delay):
    found = results(tmp_path, texts("P.A.B", ROUND | {"leavingTime": 7}, **_obstacles(*obstacles)))
    assert not _failures(found)
    assert _times(found) == (140, 140 + delay)


@pytest.mark.parametrize(("policy", "worst"), [(1, 60 + 14 * 15), (2, 60 + 2 * (30 + 20)), (3, 60 + 2 * (30 + 20))])
def test_policies_lead_round_an_obstacle(tmp_path, policy, worst):
    files = texts("P.A\n...", {"tasks": "A,P"}, policy=policy, max_attempts=2, **_obstacles(1, 1, 1000, 200))
    assert _times(results(tmp_path, files)) == (60, worst)


def test_one_occurrence_can_block_the_detour_too(tmp_path):
    files = texts("P.A\n...", {"tasks": "A"}, policy=2, **_obstacles(1, 2, 1, 300))
    # One refusal, a segment of the detour, 19 refusals up to 310 s, three more segments, and loading.
    assert _times(results(tmp_path, files)) == (40, 15 + 10 + 19 * 15 + 30 + 20)


def test_a_drawn_timetable_blocks_when_it_says(tmp_path):
    # Seed 4 blocks the fourth segment from 26 s to 64 s and from 69 s to 87 s: refusals at 40, 55, 70 and 85 s.
    files = texts("P.A.B", ROUND, **_obstacles(3, 2, 120, 45))
    assert _times(results(tmp_path, files, *defines(OBSTACLE_SEED=4))) == (140 + 4 * 15,) * 2


def test_fixed_routes_are_followed_though_longer(tmp_path):
    routes = [("P", "A", "s0_0, s1_0, s1_1, s1_2, s0_2"), ("A", "P", "s0_1,s0_0")]
    assert _times(results(tmp_path, texts("P.A\n...", {"tasks": "A,P"}, routes=routes, policy=4))) == (80, 80)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("policy", [2, 3])
def test_routes_and_detours_are_shortest(tmp_path, seed, policy):
    draw = random.Random(seed)
    lengths = {(x, y): {"length": draw.choice([50, 100, 100, 170])} for x in range(4) for y in range(5)}
    convert(tmp_path, texts("P....\n. ..A\n.....\nB.. .", ROUND, segments=lengths, policy=policy))
    site = read_site(*(tmp_path / f"{name}.xml" for name in FILES))
    plan, index = plan_routes(site), site.segments.index

    def shortest(start, end, avoided=None):
        rows = [[float(b.length) * (b in a.exits and b is not avoided) for b in site.segments] for a in site.segments]
        return dijkstra(rows, indices=index(start))[index(end)]

    def metres(way):
        assert all(there in here.exits for here, there in pairwise(way))
        return sum(each.length for each in way[1:])

    ways = list(plan.routes.values())
    assert [metres(way) for way in ways] == [shortest(way[0], way[-1]) for way in ways]
    for detour in plan.detours:
        left, joined = ways[detour.leaves], ways[detour.joins]
        refused, after = left[left.index(detour.way[0]) + 1 :][:2]
        ways.append(whole := detour.way + joined[joined.index(detour.way[-1]) + 1 :])
        assert whole[-1] is left[-1] and refused not in whole
        assert metres(whole if policy == 3 else detour.way) == shortest(
            whole[0], (whole if policy == 3 else detour.way)[-1], refused
        )
        assert policy == 3 or metres(detour.way) <= shortest(whole[0], after, refused)
    for number, way in enumerate(plan.routes.values()):
        can = {
            a
            for a, b, c in zip(way, way[1:], way[2:], strict=False)
            if shortest(a, way[-1] if policy == 3 else c, b) < math.inf
        }
        assert {each.way[0] for each in plan.detours if each.leaves == number} == can


@pytest.mark.parametrize(
    "change", [("", ""), ("OBSTACLE_SEED = 0", "OBSTACLE_SEED = 5"), ("Hold.NEVER", "Hold.AT_LANES")]
)
def test_a_jvm_finds_the_same_states(tmp_path, judge, change):
    first = {"tasks": "A,B,P", "fuelCapacity": 70, "fuelConsumption": 0.1}
    machines = first, {"tasks": "B,P", "leavingTime": 10, "fuelCapacity": 300}
    settings = {"resending_period": 120} if "Hold" in change[0] else _obstacles(1, 2, 15, 20)
    convert(tmp_path, texts("P.A\nB.C", *machines, policy=3, battery_limit=30, **settings))
    source = tmp_path / "model" / "SiteModel.java"
    source.write_text(source.read_text().replace(*change).replace("import verij.sites.*;", ""))
    for library in (STDLIB / "verij" / "sites").glob("[A-Z]*.java"):  # the judge reads only the model's own classes
        (source.parent / library.name).write_text(library.read_text().replace("package verij.sites;", ""))
    judgement = judge(source.parent, "SiteModel", 3000)
    assert judgement.rejection is None and len(judgement.states) > 10
    assert_agrees(source.parent, judgement, "explicit")
