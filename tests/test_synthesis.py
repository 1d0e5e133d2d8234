import json
import math
import shutil

import pytest
from commands import CASES, HIGHWAY, ROOT, answer, defines, properties, refusal
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

_SIZE = 5
_TARGETS = st.integers(0, _SIZE - 1)
# A step is a tree: a player and its moves, or an end.
_STEPS = st.recursive(
    _TARGETS | _TARGETS | st.sampled_from(["drop", "fail"]),
    lambda inner: st.tuples(st.sampled_from(["we", "we", "they"]), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=6,
)


def _java(step):
    if not isinstance(step, tuple):
        return {"drop": "VeriJ.assume(false);", "fail": "assert false;"}.get(step, f"s = {step};")
    cases = " ".join(f"case {index} -> {{ {_java(move)} }}" for index, move in enumerate(step[1]))
    return f"switch ({step[0]}({len(step[1])})) {{ {cases} }}"


def _game(steps):
    cases = " ".join(f"case {state} -> {{ {_java(step)} }}" for state, step in enumerate(steps))
    return f"""int s; void transition() {{ switch (s) {{ {cases} }} }}
        int they(int n) {{ return VeriJ.random(0, n - 1); }} @Controller int we(int n) {{ return they(n); }}"""


def _among(states):
    return " || ".join([f"s == {state}" for state in sorted(states)] or ["false"])


def _wins(step, winning):
    """None if the step is dropped whatever is chosen."""
    if not isinstance(step, tuple):
        return None if step == "drop" else step in winning
    available = [outcome for move in step[1] if (outcome := _wins(move, winning)) is not None]
    return (any if step[0] == "we" else all)(available) if available else None


def _allowed(step, winning):
    if not isinstance(step, tuple):
        return {step}
    return {state for move in step[1] if _wins(move, winning) for state in _allowed(move, winning)}


def _closure(start, successors):
    found = set(start)
    while new := {each for state in found for each in successors(state)} - found:
        found |= new
    return found


def _supervised(steps, safe, marked):
    """By the definition: the largest set that the controller can stay in and reach a marked state from."""
    winning = set(safe)
    while True:
        kept = {state for state in winning if _wins(steps[state], winning) is not False}
        moves = [_allowed(step, winning) & winning if _wins(step, winning) else () for step in steps]
        reach = {state: _closure([state], moves.__getitem__) for state in kept}
        kept = {state for state in kept if marked is None or reach[state] & marked}
        if kept == winning:
            return reach.get(0)
        winning = kept


@settings(max_examples=80, phases=[Phase.generate])
@given(
    steps=st.lists(_STEPS, min_size=_SIZE, max_size=_SIZE),
    unsafe=st.sets(st.integers(1, _SIZE), max_size=2),
    marked=st.none() | st.sets(_TARGETS),
)
def test_random_games_against_the_definition(write_model, tmp_path, engine, steps, unsafe, marked):
    model = write_model(_game(steps))
    expected = _supervised(steps, set(range(_SIZE)) - unsafe, marked)
    goal = ["--safe", f"!({_among(unsafe)})", *([] if marked is None else ["--marked", _among(marked)])]
    result = answer("synth", model, *goal, "--engine", engine, "-o", tmp_path / "c.json", status=0 if expected else 1)
    assert result.get("supervised_states") == (expected and len(expected))
    if expected:
        formulas = [f"AG ({_among(expected)})", *(f"EF s == {state}" for state in expected)]
        answer("check", model, "--controller", tmp_path / "c.json", *properties(*formulas), "--engine", engine)


def _distance(step, ranks):
    """None if the step is dropped whatever is chosen."""
    if not isinstance(step, tuple):
        return None if step == "drop" else ranks.get(step, math.inf)
    available = [each for move in step[1] if (each := _distance(move, ranks)) is not None]
    return (min if step[0] == "we" else max)(available) if available else None


def _best_ends(step, ranks):
    if not isinstance(step, tuple):
        return {step} - {"drop"}
    moves = [move for move in step[1] if step[0] == "they" or _distance(move, ranks) == _distance(step, ranks)]
    return {end for move in moves for end in _best_ends(move, ranks)}


def _ranks(steps, safe, goal):
    ranks = dict.fromkeys(goal, 0)
    for rank in range(1, _SIZE):
        ranks |= {s: rank for s in safe - ranks.keys() if _distance(steps[s], ranks) not in (None, math.inf)}
    return ranks


@settings(max_examples=80, phases=[Phase.generate])
@given(
    steps=st.lists(_STEPS, min_size=_SIZE, max_size=_SIZE),
    unsafe=st.sets(st.integers(1, _SIZE), max_size=1),
    goal=st.sets(st.integers(1, _SIZE - 1), min_size=1, max_size=2),
)
def test_random_reachability_games_against_the_definition(write_model, tmp_path, engine, steps, unsafe, goal):
    model, file = write_model(_game(steps)), tmp_path / "c.json"
    ranks = _ranks(steps, set(range(_SIZE)) - unsafe, goal)
    options = ["--safe", f"!({_among(unsafe)})", "--reach", _among(goal), "--engine", engine, "-o", file]
    assert answer("synth", model, *options, status=0 if 0 in ranks else 1).get("steps_needed") == ranks.get(0)
    if 0 not in ranks:
        return
    stored = {s: ranks[s] for s in _closure([0], lambda s: set() if s in goal else _best_ends(steps[s], ranks))}
    moves = {s: _best_ends(step, stored) or {s} for s, step in enumerate(steps)} | {"fail": set()}
    states = _closure([0], moves.get)
    if "fail" in states:
        assert "error" in answer("check", model, "--controller", file, "--engine", engine, status=1)
        return
    formulas = [f"A[!({_among(unsafe)}) U {_among(goal)}]"]
    formulas += [f"AG (s == {s} => (AX ({_among(moves[s])})))" for s in states]
    formulas += [f"EF (s == {s} && (EX s == {t}))" for s in states for t in moves[s]]
    answer("check", model, "--controller", file, *properties(*formulas), "--engine", engine)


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
