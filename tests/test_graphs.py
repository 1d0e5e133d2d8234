"""verij graph, against graphs that are worked out here."""

import os
import shutil
from collections import Counter
from itertools import product
from xml.etree import ElementTree

import pytest
from commands import HIGHWAY, answer, refusal, run

import verij

GRID = """
    int x, y;
    void transition() {
        VeriJ.assume(x + y < 6);
        if (VeriJ.NDChoice()) { x = (x + 1) % 4; VeriJ.event("east"); }
        steer();
        assert !(x == 1 && y == 3);
    }
    @Controller void steer() { y = Math.min(y + VeriJ.random(0, 1), 3); }
"""


def grid_steps(x, y):
    """Each is an event and a state, or None for an error."""
    ends = [(east, ((x + east) % 4, min(y + up, 3))) for east, up in product((0, 1), repeat=2)] if x + y < 6 else []
    return [(east, None if end == (1, 3) else end) for east, end in ends]


GRID_STATES = [(0, 0)]
for each in GRID_STATES:
    GRID_STATES += {end for _, end in grid_steps(*each)} - {None, *GRID_STATES}


@pytest.fixture
def dot():
    if not shutil.which("dot"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Graphviz")


def named_edges(graph, name):
    names = {None: None} | {place: name(node) for place, node in enumerate(graph["nodes"])}
    return {(names[edge["from"]], names[edge["to"]]): edge for edge in graph["edges"]}


def values(node):
    return tuple(node["values"].values())


def texts(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_the_graph_has_every_state_and_step(write_model, engine):
    graph = answer("graph", write_model(GRID), "--safe", "y < 2", "--engine", engine, status=1)
    assert {values(node): set(node["marks"]) for node in graph["nodes"]} == {
        (x, y): {mark for mark, has in (("initial", x + y == 0), ("deadlock", x + y == 6), ("bad", y >= 2)) if has}
        for x, y in GRID_STATES
    }
    edges = named_edges(graph, values)
    assert edges.keys() == {(state, end) for state in GRID_STATES for _, end in grid_steps(*state)}
    eastward = {(state, end) for state in GRID_STATES for east, end in grid_steps(*state) if east}
    assert {key for key, edge in edges.items() if edge["events"] == ["east"]} == eastward


@pytest.mark.parametrize(
    ("shown", "meaning"),
    [
        (["x + y"], lambda x, y: (x + y,)),
        (["x > 1", "y / 2.0"], lambda x, y: (x > 1, y / 2)),
        (["6 / x"], lambda x, y: (6 // x if x else {"throws": "ArithmeticException"},)),
        (['y == 0 ? null : y == 1 ? "null" : "" + x + y'], lambda x, y: ([None, "null", f"{x}{y}"][min(y, 2)],)),
        (["1"], lambda x, y: (1,)),
    ],
)
def test_a_quotient_has_the_steps_of_its_members(write_model, engine, shown, meaning):
    graph = verij.load(write_model(GRID)).graph(shown, engine=engine).json()

    def name(state):
        return state and str(meaning(*state))

    assert {str(values(node)): node["states"] for node in graph["nodes"]} == Counter(map(name, GRID_STATES))
    steps = [(name(state), name(end), east) for state in GRID_STATES for east, end in grid_steps(*state)]
    edges = named_edges(graph, lambda node: str(values(node)))
    assert edges.keys() == {step[:2] for step in steps}
    assert {key for key, edge in edges.items() if edge["events"]} == {step[:2] for step in steps if step[1] and step[2]}


def test_cuts_are_the_steps_that_leave_the_supervised_states(write_model, engine):
    model = verij.load(write_model(GRID))
    graph = model.graph(controller=model.synthesize(safe="y < 2"), engine=engine)
    kept = {state for state in GRID_STATES if state[1] < 2}
    assert {values(node) for node in graph.json()["nodes"] if "supervised" in node["marks"]} == kept
    assert {values(node) for node in graph.json()["nodes"] if "bad" in node["marks"]} == set(GRID_STATES) - kept
    cuts = {key for key, edge in named_edges(graph.json(), values).items() if edge["cut"]}
    assert cuts == {(state, end) for state in kept for _, end in grid_steps(*state) if end not in kept}
    assert not graph.has_error and model.graph().has_error


def test_a_supervisor_for_reach_cuts_what_makes_no_progress(write_model, engine):
    model = verij.load(write_model("int n; @Controller void transition() { n = Math.min(n + VeriJ.random(0, 1), 2); }"))
    edges = model.graph(controller=model.synthesize(reach="n == 2"), engine=engine).json()["edges"]
    assert [(edge["from"], edge["to"]) for edge in edges if edge["cut"]] == [(0, 0), (1, 1)]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("n = VeriJ.flip(0.25) ? 1 : VeriJ.uniform(1, 3);", {1: (0.5, 0.5), 2: (0.25, 0.25), 3: (0.25, 0.25)}),
        ("n = 1 + VeriJ.weighted(1, 0, 3);", {1: (0.25, 0.25), 3: (0.75, 0.75)}),
        ("n = VeriJ.flip(VeriJ.NDChoice() ? 0.25 : 0.5) ? 1 : 2;", {1: (0.25, 0.5), 2: (0.5, 0.75)}),
        ("n = VeriJ.race(2, 8) == 0 ? 1 : VeriJ.uniform(1, 2);", {1: (6, 6), 2: (4, 4)}),
    ],
)
def test_edges_carry_probabilities_and_rates(write_model, step, expected):
    graph = answer("graph", write_model(f"int n; void transition() {{ if (n == 0) {{ {step} }} }}"))
    edges = named_edges(graph, lambda node: node["values"]["n"])
    assert {end: (edge["min"], edge["max"]) for (start, end), edge in edges.items() if start == 0} == expected


def test_a_quotient_lists_no_states(write_model):
    model = write_model("boolean[] on = new boolean[60]; void transition() { on[VeriJ.random(0, 59)] ^= true; }")
    graph = answer("graph", model, "--show", "on[0] && on[59]", "--engine", "symbolic")
    assert [node["states"] for node in graph["nodes"]] == [3 * 2**58, 2**58]
    limit = refusal("graph", model, "--engine", "explicit", status=3)
    assert limit["code"] == "graph-limit" and "--show" in limit["help"]


def test_the_limit_counts_nodes(write_model, engine):
    model = write_model("int n; void transition() { n = (n + 1) % 5; }")
    for options in (["--engine", engine], ["--show", "n"]):
        assert len(answer("graph", model, "--max-nodes", 5, *options)["nodes"]) == 5
        assert refusal("graph", model, "--max-nodes", 4, *options, status=3)["code"] == "graph-limit"


def test_states_are_grouped_by_an_enum_but_not_by_a_format(write_model, engine):
    model = write_model(
        """enum E { A, B; public String toString() { return "same"; } }
        E e; int n; void transition() { n = VeriJ.random(0, 1); e = VeriJ.choose(E.values()); }"""
    )
    nodes = answer("graph", model, "--show", "e", "--engine", engine)["nodes"]
    assert [(node["values"]["e"], node["states"]) for node in nodes] == [(None, 1), ("A", 2), ("B", 2)]
    assert refusal("graph", model, "--show", 'String.format("%d", n)')["file"] == "--show"


def test_within_bounds_an_endless_model(write_model, engine):
    graph = answer("graph", write_model("int n; void transition() { n++; }"), "--within", "n < 2", "--engine", engine)
    assert [node["marks"] for node in graph["nodes"]] == [["initial"], [], ["unexplored"]]
    assert [(edge["from"], edge["to"]) for edge in graph["edges"]] == [(0, 1), (1, 2)]


def test_an_error_in_the_constructor_is_one(write_model):
    assert answer("graph", write_model("int n = 1 / VeriJ.random(0, 1); void transition() {}"), status=1)["has_error"]


@pytest.mark.parametrize("text", ['"]; evil [URL="x', "<b>x</b>", "\\N \\l &amp; \\", '{a|b} \\"', "é →"])
def test_text_stays_text(write_model, tmp_path, dot, text):
    literal = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    model = write_model(f'String s = ""; void transition() {{ s = {literal}; VeriJ.event({literal}); }}', name="Graph")
    answer("graph", model, "--safe", f"!s.equals({literal})", "-o", tmp_path / "g.svg")
    shown = [each.strip() for each in texts(tmp_path / "g.svg")]
    assert sorted(shown) == sorted(['s = ""', f's = "{text}"', text, text, f"red box: breaks !s.equals({literal})"])


def test_formats(write_model, tmp_path, dot):
    model = write_model("void transition() {}")
    for name, start in (("g.png", b"\x89PNG"), ("g.PDF", b"%PDF"), ("g.dot", b"// Written")):
        answer("graph", model, "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert run("graph", model).stdout == (tmp_path / "g.dot").read_text()
    assert refusal("graph", model, "-o", tmp_path / "g.bmp")["code"] == "file"


def test_without_graphviz_it_writes_dot_and_says_so(write_model, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    model = write_model("void transition() {}")
    for _ in range(2):
        ran = run("graph", model, "-o", tmp_path / "g.svg")
        assert ran.exit_code == 0 and "dot is not installed" in ran.stderr and f"wrote {tmp_path}/g.dot" in ran.stdout
    (tmp_path / "g.dot").write_text("mine")
    assert refusal("graph", model, "-o", tmp_path / "g.svg")["code"] == "file"
    assert (tmp_path / "g.dot").read_text() == "mine" and not (tmp_path / "g.svg").exists()


def test_the_class_diagram_of_the_highway(tmp_path, dot):
    diagram = answer("graph", HIGHWAY, "--classes", "-D", "LANES=3", "-o", tmp_path / "c.svg")
    assert {(link["from"], link["kind"], link["to"]) for link in diagram["links"]} == {
        ("Highway", "one", "VehiclesSet"),
        ("Highway", "one", "Delays"),
        ("VehiclesSet", "many", "Vehicle"),
    }
    wanted = {"~ static LANES: int = 3", "- vehicles: List<Vehicle>", "- playController() «controller»", "Delays"}
    assert wanted <= set(texts(tmp_path / "c.svg"))


def test_the_class_diagram_has_every_kind_of_class(write_model, tmp_path, dot):
    model = write_model(
        """interface Part { int size(); } interface Wheel extends Part {} enum Side { LEFT, RIGHT }
        abstract static class Base<T> implements Wheel { T load; } record Pair(Side side, Part[][] parts) {}
        static class Tyre extends Base<Side> { public int size() { return 1; } }
        static final char MARK = '<'; Runnable r = () -> {}; void transition() {}"""
    )
    diagram = answer("graph", model, "--classes", "-o", tmp_path / "c.svg")
    assert {(link["from"], link["kind"], link["to"]) for link in diagram["links"]} == {
        ("M.Wheel", "extends", "M.Part"),
        ("M.Base", "implements", "M.Wheel"),
        ("M.Tyre", "extends", "M.Base"),
        ("M.Pair", "one", "M.Side"),
        ("M.Pair", "many", "M.Part"),
    }
    assert len(diagram["classes"]) == 7
    assert {"Base<T>", "«enum»", "LEFT", "+ size(): int", "~ static MARK: char = <"} <= set(texts(tmp_path / "c.svg"))
