"""Layouts, declared bounds, and what `states --fields` reports."""

import math

import pytest
from commands import CASES, HIGHWAY, answer

from verij.engines import explore
from verij.model import Model
from verij.program.passes import bare
from verij.program.printer import program_text
from verij.symbolic.exploration import SymbolicExploration


def _compiled(path):
    model = Model(path)
    model.attempt(lambda: explore(model, "explicit"))
    return bare(model.compilation().step)


def test_pinned_objects_and_their_references_take_no_slots():
    names = [slot.name for slot in _compiled(CASES / "philosophers").state]
    assert sorted(name.rpartition(".")[2] for name in names) == ["phase"] * 5 + ["taken"] * 5


def test_owned_objects_are_named_by_path_and_moved_by_value():
    program = _compiled(CASES / "java-shape-not-address")
    assert "train.next.next.loaded" in [slot.name for slot in program.state]
    assert "train.loaded := train.next.loaded" in program_text(program)


def test_only_shared_objects_are_pooled():
    names = [slot.name for slot in _compiled(CASES / "java-aliasing").state]
    assert {"#0.balance", "#2.balance", "favourite"} <= set(names)


def test_auto_picks_by_measurement(write_model):
    assert answer("states", HIGHWAY, "-D", "LENGTH=10")["engine"] == "symbolic"
    assert answer("states", write_model("int x; void transition() { if (x < 50_000) x++; }"))["engine"] == "explicit"


def test_wide_integers_are_bit_vectors(write_model):
    model = write_model("""int a = VeriJ.random(0, 1 << 24), b = VeriJ.random(-5, 1 << 24); long sum;
        void transition() { sum = 3L * a + b; }""")
    pairs, zero_sums = (2**24 + 1) * (2**24 + 6), 2
    assert answer("states", model, "--engine", "symbolic")["states"] == 2 * pairs - zero_sums


@pytest.mark.parametrize(
    ("members", "exception", "length"),
    [
        ("@Range(min = -2, max = 0) int x;\n void transition() { x -= 5; x += 4; }", "RangeError", 3),
        (
            "@Range(min = 0, max = 1) double[][] x = new double[2][2];\n void transition() { x[1][0] += 0.4; }",
            "RangeError",
            3,
        ),
        ("@Capacity(5) List<Integer> xs = new ArrayList<>();\n void transition() { xs.add(1); }", "CapacityError", 6),
        (
            "class C { @Range(min = 1, max = 2) int v = 1; } C c;\n"
            "void transition() { if (c == null) c = new C(); else c.v++; }",
            "RangeError",
            3,
        ),
    ],
)
def test_a_declared_bound_is_checked_in_states_only(write_model, engine, members, exception, length):
    error = answer("states", write_model(members), "--engine", engine, status=1)["error"]
    assert (error["exception"], error["line"], len(error["trace"]["states"])) == (exception, 3, length)


def test_fields_and_unreached_lines(write_model, engine):
    model = write_model(
        """enum Light { RED, GREEN, BROKEN }
        Light light = Light.RED; int x; double d; final int same = 3; List<Integer> seen = new ArrayList<>();
        void transition() {
            if (x > 100) {
                light = Light.BROKEN;
            } else if (x > -3) {
                seen.add(x--);
                light = Light.GREEN; d += 0.5;
            }
        }
        void unused() { x = 9; }
        boolean fine() { return x < 5; }""",
        annotations='@Property(name = "p", formula = "AG fine()")',
    )
    result = answer("states", model, "--fields", "--engine", engine)
    assert result["fields"] == {
        "light": {"values": ["RED", "GREEN"]},
        "x": {"min": -3, "max": 0},
        "d": {"min": 0, "max": 1.5},
        "seen.size": {"min": 0, "max": 3},
        "seen[*].value": {"min": -2, "max": 0},
    }
    assert [each["line"] for each in result["unreached"]] == [7, 13]


def test_numbers_that_are_added_up_get_their_bits_interleaved(write_model, monkeypatch):
    model = write_model("""
        int gap = 200, mine = 30, theirs = 30, time;
        void transition() {
            if (time == 6) return;
            time++;
            theirs = Math.min(60, theirs + VeriJ.random(-3, 3));
            mine = Math.min(60, mine + VeriJ.random(-2, 2));
            gap += theirs - mine;
        }""")
    layers = [{(200, 30, 30)}]
    for _ in range(6):
        speeds = [(g, m + dm, t + dt) for g, m, t in layers[-1] for dm in range(-2, 3) for dt in range(-3, 4)]
        layers.append({(gap + theirs - mine, mine, theirs) for gap, mine, theirs in speeds})
    orders, begin = [], SymbolicExploration._begin
    monkeypatch.setattr(SymbolicExploration, "_begin", lambda e, task: orders.append(e._interleaved) or begin(e, task))
    assert answer("states", model, "--engine", "symbolic")["states"] == sum(map(len, layers))
    assert {slot.name for slot in orders[-1]} >= {"gap", "mine", "theirs"}


def test_doubles_that_are_picked_in_steps_and_looked_up(write_model, engine):
    model = write_model("""
        int speed, distance;
        void transition() {
            double push = VeriJ.NDChoice() ? (speed > 3 ? 0.4 : speed > 1 ? 1.1 : 2.6) : speed % 2 == 0 ? -0.7 : -1.9;
            speed = Math.max(0, Math.min(9, speed + (int) Math.floor(push * 1.5)));
            distance = (distance + (speed == 0 ? 0 : (int) Math.sqrt(90.0 / speed))) % 50;
        }""")
    seen, waiting = set(), [(0, 0)]
    while waiting:
        if (state := waiting.pop()) not in seen:
            seen.add(state)
            speed, distance = state
            for push in (0.4 if speed > 3 else 1.1 if speed > 1 else 2.6, -1.9 if speed % 2 else -0.7):
                new = max(0, min(9, speed + math.floor(push * 1.5)))
                waiting.append((new, (distance + (new and int(math.sqrt(90 / new)))) % 50))
    assert answer("states", model, "--engine", engine)["states"] == len(seen)
