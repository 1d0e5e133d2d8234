"""--watch, --log and --junit."""

import csv
import math
from xml.etree import ElementTree

import pytest
from commands import answer, properties, refusal, run

import verij
from verij.analyses.judging import Judge, Undecided
from verij.simulation.watches import named

COUNTER = """
    enum Side { LEFT, RIGHT; public String toString() { return "a side"; } }
    int n; Integer boxed; String note; List<Integer> seen = new ArrayList<>();
    void transition() { if (n < 3) { n++; seen.add(n); boxed = n; note = n == 1 ? "null" : "=1+1"; } }
    int bump() { return n++; }
    int steps(int k) { int count = 0; while (k > 1) { k = k % 2 == 0 ? k / 2 : 3 * k + 1; count++; } return count; }
"""
THROWN = {"throws": "ArithmeticException"}
# By Java's rules, for n from 0 to 3.
COLUMNS = {
    "n > 1": [False, False, True, True],
    "6 / n": [THROWN, 6, 3, 2],
    "1.0 / n": ["Infinity", 1.0, 0.5, 1 / 3],
    "n / 2f": [0, 0.5, 1, 1.5],
    "(1L << 62) + n": [2**62 + n for n in range(4)],
    "(byte) (126 + n)": [126, 127, -128, -127],
    "n % 2 == 0 ? Side.LEFT : Side.RIGHT": ["LEFT", "RIGHT"] * 2,
    "n > 1 ? Side.LEFT : null": [None, None, "LEFT", "LEFT"],
    "boxed": [None, 1, 2, 3],
    "note": [None, "null", "=1+1", "=1+1"],
    '"n: " + n': [f"n: {n}" for n in range(4)],
    'String.format("%03d", n)': ["000", "001", "002", "003"],
    "count(x -> x > 1, seen)": [0, 0, 1, 2],
    "seen.get(1)": [{"throws": "IndexOutOfBoundsException"}] * 2 + [2, 2],
    "switch (n) { case 0: yield 5; default: yield 6; }": [5, 6, 6, 6],
    "steps(24 + n)": [10, 23, 10, 111],
}


def watches(*texts):
    return [word for text in texts for word in ("--watch", text)]


def test_each_type_has_its_value_in_every_command(write_model, engine):
    model, options = write_model(COUNTER), watches(*COLUMNS)
    checked = answer("check", model, "-p", "AG n < 3", "--engine", engine, *options, status=1)["results"][0]
    lost = answer("synth", model, "--safe", "n < 3", "--engine", engine, *options, status=1)
    for found in (checked, lost, answer("simulate", model, "--steps", 3, *options)):
        assert found["trace"]["watches"] == COLUMNS


def test_columns_in_text(write_model):
    model = write_model(COUNTER)
    table = f"step  {'share':>26}  n\n   0  throws ArithmeticException  0\n   1  {6:>26}  1\n"
    assert table in run("check", model, "-p", "AG n < 1", *watches("share: 6 / n", "n")).stdout
    assert table in run("simulate", model, "--steps", 1, *watches("share: 6 / n", "n")).stdout
    assert "  watch twice = 2\n" in run("simulate", model, "--mode", "keyboard", *watches("twice: 2 * n")).stdout


def test_watches_follow_loops_deadlocks_and_errors(write_model, tmp_path):
    model = write_model("int n; void transition() { VeriJ.assume(n < 1); n++; }")
    found = answer("check", model, "-p", "F n == 2", "--trace-out", tmp_path / "t.json", *watches("-n"), status=1)
    assert found["results"][0]["trace"]["watches"] == {"-n": [0, -1]}
    assert answer("simulate", model, "--trace", tmp_path / "t.json", *watches("-n"))["trace"]["watches"] == {
        "-n": [0, -1]
    }
    model = write_model("int n; void transition() { assert ++n < 2; }")
    assert answer("check", model, *watches("-n"), status=1)["error"]["trace"]["watches"] == {"-n": [0, -1]}


@pytest.mark.parametrize("text", ["a ? b : c", "count(this::odd, xs)", '"a: b"', "c == ':'"])
def test_a_colon_of_java_names_nothing(text):
    assert named(text) == (text, text) and named(f" gap (m): {text}") == ("gap (m)", text)


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        (["bump()"], "side-effect"),
        (["n = 1"], "side-effect"),
        (["NDChoice()"], "side-effect"),
        (["seen"], "type"),
        (["transition()"], "type"),
        (["m"], "unknown-name"),
        (["a:"], "syntax"),
        (["a: n", "a: -n"], "usage"),
    ],
)
def test_a_wrong_watch_is_refused_even_without_a_trace(write_model, texts, code):
    assert refusal("check", write_model(COUNTER), "-p", "true", *watches(*texts))["code"] == code


def test_python_gets_plain_values(write_model):
    found = verij.load(write_model(COUNTER)).simulate(1, watch={"a": "1.0 / n", "b": "1 / n > 0"}).trace.watches
    assert found == {"a": [math.inf, 1], "b": [verij.Thrown("ArithmeticException"), True]}
    with pytest.raises(TypeError):
        all(found["b"])


def logged(model, path, *options, status=0):
    ran = run("simulate", model, "--log", path, "-q", *options)
    assert ran.exit_code == status, ran.output
    return list(csv.reader(path.read_text().splitlines())), ran.stdout


def test_a_log_has_a_row_for_each_state(write_model, tmp_path):
    model, path = write_model(COUNTER), tmp_path / "log.csv"
    rows, printed = logged(model, path, "--steps", 3000, "--seed", 1, *watches("a, b: -n / 10f", "note", "=x: 1 / n"))
    assert printed == f"seed 1\n3,000 steps\nwrote {path}\n" and len(rows) == 3002
    assert rows[:2] == [["step", "a, b", "note", "'=x"], ["0", "0.0", "null", "throws ArithmeticException"]]
    assert rows[-1] == ["3000", "-0.3", "'=1+1", "0"]
    assert logged(model, path, "--steps", 1)[0] == [
        ["step", "n", "boxed", "note", "seen", "seen[0]"],
        ["0", "0", "null", "null", "[]", ""],
        ["1", "1", "1", "null", "", "1"],
    ]
    failing = write_model("int step = 5; void transition() { assert ++step < 7; }")
    assert logged(failing, path, status=1)[0] == [["step", "this.step"], ["0", "5"], ["1", "6"]]


@pytest.mark.parametrize("option", ["--log", "--report"])
def test_no_output_replaces_an_input(write_model, tmp_path, option):
    model, path = write_model(COUNTER), tmp_path / "t.json"
    answer("simulate", model, "--trace-out", path)
    before = path.read_text()
    assert refusal("simulate", model, "--trace", path, option, path)["code"] == "file" and path.read_text() == before


def junit(path, *arguments, status):
    answer("check", *arguments, "--junit", path, status=status)
    suite = ElementTree.parse(path).getroot()[0]
    return [suite.get(key) for key in ("tests", "failures", "errors")], {case.get("name"): case[0] for case in suite}


def test_junit_has_a_case_for_each_verdict(write_model, tmp_path, monkeypatch):
    label = r'"]]></failure>&\0\033[31m\ud800\uffff"'
    model = write_model(f"boolean b; void transition() {{ b = VeriJ.flip({label}, 0.5); }}")
    settle = Judge._settle

    def undecided(self, verdict, property_):
        if verdict.name == "EX b":
            raise Undecided("too close")
        settle(self, verdict, property_)

    monkeypatch.setattr(Judge, "_settle", undecided)
    formulas = properties("AG !b && 1 < 2", "EF b", "P=? [X b]", "EX b")
    counts, cases = junit(tmp_path / "j.xml", model, *formulas, status=1)
    assert counts == ["4", "1", "1"]
    assert [each.tag for each in cases.values()] == ["failure", "system-out", "system-out", "error"]
    assert r'"]]></failure>&\u0000\u001b[31m\ud800\uffff" = true' in cases["AG !b && 1 < 2"].text
    assert "b: false -> true" in cases["AG !b && 1 < 2"].text and "= 0.5" in cases["P=? [X b]"].text
    assert cases["EX b"].attrib == {"type": "undecided", "message": "too close"}


def test_junit_reports_what_prevents_verdicts(write_model, tmp_path):
    path, model = tmp_path / "j.xml", write_model("int n; void transition() { n = 1 / n; }")
    counts, cases = junit(path, model, status=1)
    assert counts == ["1", "0", "1"] and cases["noError"].get("type") == "ArithmeticException"
    assert junit(path, model, "-p", "AG m", status=2)[1]["finishes"].get("type") == "unknown-name"
    model = write_model("int n; void transition() { n++; }")
    assert junit(path, model, "--max-depth", 9, status=3)[1]["finishes"].get("type") == "depth-limit"
