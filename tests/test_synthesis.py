import json
import shutil
from dataclasses import replace

import pytest
from commands import CASES, HIGHWAY, ROOT, answer, defines, properties, refusal, run

from verij.model import Model
from verij.strategies.storage import load_supervisor
from verij.synthesis.verification import verify

_NIM = ROOT / "examples" / "nim"


@pytest.mark.parametrize("checking", ["explicit", "symbolic"])
def test_the_highways_closed_loop_is_safe_in_either_engine(tmp_path, engine, checking):
    options = [HIGHWAY, *defines(LENGTH=4)]
    answer("synth", *options, "--engine", engine, "-o", tmp_path / "c.json")
    closed = answer("check", *options, "--controller", tmp_path / "c.json", "--engine", checking)
    assert closed["states"] == 951 and [each["holds"] for each in closed["results"]] == [True] * 3


_KINDS_OF_STATE = """
    enum Mode { IDLE, BUSY } record Order(int size, Mode mode) { } static class Tank { int level; Tank twin; }
    static long total = -3;
    double heat; String word = "cold"; Order order; Integer boxed; Tank a = new Tank(), b = new Tank();
    final List<Object> things = new ArrayList<>();
    void transition() {
        switch (VeriJ.random(0, 4)) {
            case 0 -> { heat = Math.min(heat + 0.75, 1.5); word = heat > 1 ? "hot" : "warm"; }
            case 1 -> { order = order == null ? new Order(-2, Mode.BUSY) : null; boxed = order == null ? null : 7; }
            case 2 -> { b = b == a ? new Tank() : a; a.twin = b; }
            case 3 -> { if (things.size() < 2) things.add(heat > 0 ? Mode.IDLE : (Object) 1); else things.clear();
                total = -total; }
            default -> { if (fills()) (a == b ? b : a).level++; else a.level = 0; }
        }
    }
    @Controller boolean fills() { return VeriJ.NDChoice(); }"""


@pytest.mark.parametrize("checking", ["explicit", "symbolic"])
def test_a_stored_controller_covers_every_kind_of_value(write_model, tmp_path, engine, checking):
    model, safe = (
        write_model(_KINDS_OF_STATE),
        'a.level < (word.equals("hot") && a == b ? 1 : 3) || things.isEmpty() && a.level < 2',
    )
    made = answer("synth", model, "--safe", "a.level < 2 && b.level < 2", "--engine", engine, "-o", tmp_path / "c.json")
    formulas = properties("AG a.level < 2", "EF a.level == 1", f"EF ({safe})")
    closed = answer("check", model, "--controller", tmp_path / "c.json", *formulas, "--engine", checking)
    assert closed["states"] == made["supervised_states"] > 200
    states = answer("simulate", model, "--controller", tmp_path / "c.json", "--steps", 200, "--seed", 1)["trace"][
        "states"
    ]
    assert {state["a.level"] for state in states} == {0, 1}


def test_the_controller_must_not_rely_on_the_environments_goodwill(write_model, tmp_path, engine):
    """Both doors can lead to 1, which is safe; only the left one is sure to."""
    model = write_model("""int s; @Controller boolean left() { return VeriJ.NDChoice("left"); }
        void transition() { if (s == 0) s = !left() && VeriJ.NDChoice("trap") ? 2 : 1; }""")
    answer("synth", model, "--safe", "s != 2", "-o", tmp_path / "c.json")
    witness = answer("check", model, "--controller", tmp_path / "c.json", "-p", "EF s == 1", "--engine", engine)
    assert [each["value"] for each in witness["results"][0]["trace"]["steps"][1]["choices"]] == [True]


def test_a_plant_that_is_unbounded_where_it_is_unsafe(write_model, tmp_path, engine):
    model = write_model("""List<Integer> queue = new ArrayList<>();
        @Controller boolean admit() { return VeriJ.NDChoice(); }
        void transition() { if (admit()) queue.add(1); else queue.clear(); }""")
    assert (
        answer("synth", model, "--safe", "queue.size() < 7", "--engine", engine, "-o", tmp_path / "c.json")[
            "supervised_states"
        ]
        == 7
    )
    assert answer("check", model, "--controller", tmp_path / "c.json", "--engine", engine)["states"] == 7


@pytest.fixture
def pump(tmp_path):
    folder = shutil.copytree(CASES / "game-controller-assume", tmp_path / "pump")
    answer("synth", folder, "-o", tmp_path / "c.json")
    return folder, tmp_path / "c.json"


def _edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("command", ["check", "simulate"])
def test_a_controller_is_refused_after_a_change(pump, command):
    folder, controller = pump
    assert (
        "MAX_DRAIN = 2 (now 3)" in refusal(command, folder, "--controller", controller, "-D", "MAX_DRAIN=3")["message"]
    )
    _edit(folder / "Pump.java", '"rain", 0, 2', '"rain", 0, 1')
    assert "source has changed" in refusal(command, folder, "--controller", controller)["message"]


def test_a_controller_survives_comments_and_layout(pump):
    folder, controller = pump
    _edit(folder / "Pump.java", "private int level;", "// metres\n\n  private  int level;")
    assert answer("check", folder, "--controller", controller, "-D", "MAX_DRAIN=2")["states"] == 5


def test_a_damaged_or_newer_controller_is_refused(pump):
    folder, controller = pump
    content = json.loads(controller.read_text())
    for change, words in (
        ({"root": 1}, "damaged"),
        ({"version": 99}, "version 99"),
        ({"format": "x"}, "not a controller"),
    ):
        controller.write_text(json.dumps(content | change))
        assert words in refusal("check", folder, "--controller", controller)["message"]


def test_an_unrealizable_goal_leaves_the_file_alone(pump):
    folder, controller = pump
    before = controller.read_bytes()
    assert answer("synth", folder, "-D", "MAX_DRAIN=1", "-o", controller, status=1)["realizable"] is False
    assert controller.read_bytes() == before


def test_files_of_format_version_1_still_open(engine):
    folder = ROOT / "tests" / "formats"
    options = [folder / "Depot.java", "--controller", folder / "v1.controller.json"]
    assert (
        answer("check", *options, "--engine", engine)["states"]
        == answer("synth", folder / "Depot.java")["supervised_states"]
    )
    assert len(answer("simulate", *options, "--trace", folder / "v1.itf.json")["trace"]["states"]) == 31


@pytest.mark.parametrize("heaps", [(3, 1, 1), (3, 2, 1), (3, 1, 2), (4, 2, 1), (2, 4, 0)])
def test_nim_is_won_as_boutons_theorem_says(engine, heaps):
    count, smallest, gap = heaps
    parity = 0
    for heap in range(count):
        parity ^= smallest + heap * gap
    options = [*defines(HEAPS=count, SMALLEST=smallest, GAP=gap), "--engine", engine, "--verify"]
    assert ("verified" in answer("synth", _NIM, *options, status=0 if parity else 1)) == bool(parity)


_LADDER = """int rung; @Controller int climb() { return VeriJ.random("climb", -1, 2); }
    void transition() { rung = Math.max(rung + climb() - VeriJ.random("slip", 0, 1), 0); VeriJ.event("at " + rung); }"""


def test_what_lies_past_the_goal_may_be_endless(write_model, tmp_path, engine):
    model, file = write_model(_LADDER), tmp_path / "c.json"
    assert (
        answer("synth", model, "--reach", "rung >= 6", "--engine", engine, "--verify", "-o", file)["steps_needed"] == 6
    )
    states = answer("simulate", model, "--controller", file, "--seed", 1)["trace"]["states"]
    assert max(state["rung"] for state in states[:7]) >= 6 and len(states) == 21


def test_events_and_runs_under_a_reach_supervisor(write_model, tmp_path, engine):
    model = write_model(_LADDER.replace("rung = Math.max(", "if (rung < 6) rung = Math.max("))
    answer("synth", model, "--reach", "rung >= 6", "-o", tmp_path / "c.json")
    formulas = properties(
        "F rung >= 6", '(<"at 1">true) && (<"at 2">true) && ["at 0"]false', "F<=6 rung >= 6", "F<=5 rung >= 6"
    )
    results = answer("check", model, "--controller", tmp_path / "c.json", *formulas, "--engine", engine, status=1)[
        "results"
    ]
    assert [each["holds"] for each in results] == [True, True, True, False]
    assert [state["rung"] for state in results[3]["trace"]["states"][:6]] == [0, 1, 2, 3, 4, 5]


def test_a_deep_game_takes_linear_time(write_model):
    model = write_model("""int x; @Controller boolean on() { return VeriJ.NDChoice(); }
        void transition() { if (on()) x++; }""")
    assert answer("synth", model, "--reach", "x == 20000", "--engine", "explicit")["steps_needed"] == 20_000


def test_reach_and_marked_exclude_each_other():
    assert refusal("synth", _NIM, "--marked", "true")["code"] == "goal"
    assert answer("synth", _NIM, "--marked", "true", "--reach", "")["supervised_states"] == 377


_LANDING = """int height = VeriJ.random("height", 0, 5), fuel = VeriJ.random("fuel", 0, 3);
    @Controller boolean burn() { return fuel > 0 && VeriJ.NDChoice("burn"); }
    void transition() { if (height > 0 && burn()) { height--; fuel--; } }"""


def test_a_supervisor_for_the_initial_states_that_win(write_model, tmp_path, engine):
    model, file = write_model(_LANDING), tmp_path / "c.json"
    options = ["--reach", "height == 0", "--engine", engine, "-o", file]
    shown = run("synth", model, *options).stdout
    assert "from the other 10, --partial makes a supervisor\n  an initial state wins if height <= fuel\n" in shown
    assert not file.exists()
    assert answer("synth", model, *options, "--partial", "--verify", status=1)["steps_needed"] == 3
    checked = run(
        "check", model, "--controller", file, *properties("height <= fuel", "AF height == 0"), "--engine", engine
    )
    assert checked.exit_code == 0 and "some of the initial states only" in checked.stderr
    runs = [answer("simulate", model, "--controller", file, "--seed", seed, "--steps", 0) for seed in range(12)]
    starts = {tuple(each["trace"]["states"][0].values()) for each in runs}
    assert len(starts) > 3 and all(height <= fuel for height, fuel in starts)


@pytest.mark.parametrize(
    ("goal", "remarks"),
    [
        (["--safe", "x < 9"], ["forbids_nothing"]),
        (["--safe", "x < 2"], ["idles"]),
        (["--safe", "x < 3"], []),
        (["--safe", "x < 2", "--reach", "x > 0"], ["ends_unsafe"]),
    ],
)
def test_remarks_on_a_supervisor(write_model, engine, goal, remarks):
    model = write_model("""int x; boolean tick; @Controller boolean go() { return VeriJ.NDChoice(); }
        void transition() { tick = !tick; if (go() && x < 5) x += VeriJ.random(1, 2); }""")
    assert answer("synth", model, *goal, "--guards", "--engine", engine)["remarks"] == remarks


@pytest.mark.parametrize(
    ("change", "claim"),
    [
        ({"safe": "rung < 2"}, "the supervised states are safe"),
        ({"marked": "rung == 9"}, "a marked state can always be reached"),
        ({"reach": "rung == 9"}, "every allowed step lowers the rank"),
    ],
)
def test_verification_refutes_a_supervisor_for_another_goal(write_model, tmp_path, engine, change, claim):
    folder = write_model(_LADDER.replace("rung = Math.max(", "if (rung < 6) rung = Math.max("))
    answer("synth", folder, "--safe", "rung < 4", "-o", tmp_path / "c.json")
    supervisor = load_supervisor(tmp_path / "c.json")
    assert verify(Model(folder), supervisor, engine).holds
    claims = verify(Model(folder), replace(supervisor, goal=supervisor.goal | change), engine).claims
    assert [each for each, holds in claims.items() if not holds] == [claim]


@pytest.mark.parametrize(
    ("harm", "claim"),
    [("x = 9;", "no allowed step leaves the supervised states"), ("assert false;", "no allowed step fails")],
)
def test_verification_refutes_a_supervisor_for_another_model(write_model, tmp_path, engine, harm, claim):
    text = "int x; void transition() { x = VeriJ.random(0, 2); }"
    answer("synth", write_model(text), "--safe", "x < 3", "-o", tmp_path / "c.json")
    model = Model(write_model(text.replace("; }", f"; if (x == 2) {harm} }}")))
    claims = verify(model, replace(load_supervisor(tmp_path / "c.json"), fingerprint=model.fingerprint), engine).claims
    assert [each for each, holds in claims.items() if not holds] == [claim]


_SWITCHES = """boolean[] on = new boolean[30]; int x; @Controller boolean resets() { return VeriJ.NDChoice(); }
    void transition() {
        for (int i = 0; i < 30; i++) on[i] = VeriJ.NDChoice();
        x = resets() ? 0 : x + 1;
        if (VeriJ.forall(i -> on[i] == (i % 2 == 0), 0, 30)) x++;
    }"""


def test_steps_with_too_many_executions_to_play(write_model, tmp_path, monkeypatch):
    monkeypatch.setattr("verij.synthesis.defeat._PATIENCE", 1000)
    model, file = write_model(_SWITCHES), tmp_path / "c.json"
    lost = answer("synth", model, "--safe", "x == 0", "--engine", "symbolic", status=1)
    assert not lost["best_play"] and [state["x"] > 0 for state in lost["trace"]["states"]] == [False, True]
    answer("synth", model, "--safe", "x < 3", "--engine", "symbolic", "-o", file)
    states = answer("simulate", model, "--controller", file, "--steps", 60, "--seed", 1)["trace"]["states"]
    assert {state["x"] for state in states} == {0, 1, 2}


def test_no_seat_in_a_game_whose_constructor_can_fail(write_model):
    model = write_model("int x = 1 / VeriJ.random(0, 1); void transition() { }")
    assert refusal("simulate", model, "--seat", "controller", "--safe", "true")["line"] == 3


@pytest.mark.parametrize(("fall", "loss"), [("at = 9", "unsafe"), ("at = 5", "blocked"), ("assert false", "error")])
def test_a_controller_that_could_wait_safely_is_shown_what_trying_costs(write_model, engine, fall, loss):
    model = write_model(f"""int at; @Controller boolean goes() {{ return VeriJ.NDChoice("go"); }}
        void transition() {{ if (at < 3 && goes() && ++at == 3 && VeriJ.NDChoice("the bridge breaks")) {fall}; }}""")
    result = answer("synth", model, "--safe", "at < 9", "--marked", "at == 3", "--engine", engine, status=1)
    assert result["loss"] == loss
    values = [[choice["value"] for choice in step["choices"]] for step in result["trace"]["steps"]]
    assert values == [[], [True], [True], [True, True]]
