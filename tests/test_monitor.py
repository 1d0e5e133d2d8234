"""verij monitor as users meet it."""

import json
import subprocess

import pytest
from commands import PROGRAM, ROOT, answer, properties, refusal, run

from verij.logs import lines

ROWS = [["0.0", "15.5", "20"], ["0.1", "11.25", ""], ["0.2", "10.5", "19"], ["0.3", "9.75", "3"], ["0.4", "14", "18"]]
PLAIN = "Time,gap,other\n" + "".join(",".join(row) + "\n" for row in ROWS)


@pytest.fixture
def log(tmp_path):
    def write(text=PLAIN, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def result(path, formula, *more, status=0):
    return answer("monitor", path, "-p", formula, *more, status=status)["results"][0]


def saved(delimiter=",", end="\n", decimal=".", header="Time,gap,other", titles=(), quote="", tail=""):
    rows = [*(each.split(",") for each in titles), header.split(",")]
    rows += [[cell.replace(".", decimal) for cell in row] for row in ROWS]
    return "".join(delimiter.join(f"{quote}{cell}{quote}" for cell in row) + tail + end for row in rows)


TITLES = ["Date,8,10,2019", "Order,FIRST,SECOND,THIRD,FOURTH,", "Time,noon", "", "Cars,2"]
STYLES = {
    "plain": saved(),
    "titles": saved(titles=TITLES, end="\r\n"),
    "padded titles": saved(titles=["Date,8,", "Setting,S,", ",,"]) + ",,\n",
    "semicolons": "\ufeffsep=;\r\n" + saved(";", "\r\n", ","),
    "semicolons and points": saved(";"),
    "quoted commas": saved(decimal=",", quote='"'),
    "tabs": saved("\t", "\r", ","),
    "letter case": saved(", ", header="TIME (s),Gap,OTHER").rstrip(),
    "trailing commas": saved(tail=","),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("block", [1, 2**20])
def test_every_way_of_saving_gives_the_same_violation(style, block, log, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", block)
    formulas = properties("G !(H<=2 gap < 12)", "filter(min, other)")
    violated, least = answer("monitor", "-", *formulas, status=1, answers=log(STYLES[style]).read_bytes())["results"]
    found = violated["violation"]
    assert (found["row"], found["time"]) == (4, 0.3)
    assert "75" in STYLES[style].splitlines()[found["line"] - 1]
    assert [list(each["values"].values()) for each in found["causes"]] == [[11.25], [10.5], [9.75]]
    assert (least["value"], least["unknown_rows"], least["at"]["row"]) == (3, 1, 4)


@pytest.mark.parametrize(
    ("formula", "ongoing", "complete"),
    [
        ("G gap > 1", "end-of-log", True),
        ("F gap < 1", "end-of-log", False),
        ("G other > 1", "empty-cells", "empty-cells"),
        ("F other == 0", "empty-cells", "empty-cells"),
        ("G<=4 gap > 1", True, True),
        ("G (other > 1 || gap > 11)", "end-of-log", True),
        ("G<=1 (other > 1 && gap > 12)", False, False),
        ("G (gap < 10 => X X gap > 0)", "end-of-log", False),
        ("AG (Time >= 0.35 => abs(gap - 14) < 1e-9)", "end-of-log", True),
        ("F ((int) other != 3 && 16 / ((int) other - 3) == 1)", True, True),
        (
            "G (forall(k -> gap > k, 0, (int) gap) && " + "(gap < 12 => F gap > 13) && " * 8 + "true)",
            "end-of-log",
            True,
        ),
    ],
)
def test_verdicts_and_exit_statuses(formula, ongoing, complete, log):
    for wanted, options in ((ongoing, ()), (complete, ["--complete"])):
        found = result(log(), formula, *options, status={True: 0, False: 1}.get(wanted, 3))
        assert found.get("reason", found["holds"]) == wanted


def test_filters(log):
    formulas = ["filter(range, gap)", "filter(avg, other)", "filter(count, Y gap < 12)", "filter(sum, gap, other > 18)"]
    span, mean, count, total = answer("monitor", log(), *properties(*formulas))["results"]
    assert (span["min"], span["max"], mean["value"], count["value"]) == (9.75, 15.5, 15, 3)
    assert (total["value"], total["unknown_rows"]) == (26, 1)
    assert result(log(), "filter(max, gap, gap > 99)", status=3)["value"] is None


def test_odd_names_texts_and_truths(log):
    path = log('stamp,Speed (m/s),cars[1].gap,F,state,on\n12:00:01,1,2,3,"a, b",TRUE\n12:00:02,4,5,6,stop,0\n')
    formula = 'G (on => speed_m_s + column("Speed (m/s)") == cars[1].gap && this.F == 3 && state == "a, b")'
    assert result(path, formula, "--complete")["holds"]
    found = result(path, 'G !state.equals("stop")', "--time", "stamp", status=1)["violation"]
    assert (found["time"], found["values"]) == ("12:00:02", {"state": "stop"})


def test_a_blank_line_among_single_cells_is_unknown(log):
    assert result(log("x\n1\n\n1\n\n"), "G x > 0", "--complete", status=3)["doubt"]["line"] == 3
    assert result(log("x\n1\n1\n\n"), "G x > 0", "--complete")["holds"]


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        ("t;x\n1;1,234\n", "decimals or thousands", 2),
        ("t;x\n0,5;1.234\n", "decimal commas", 2),
        ('t,x\n1,"1,234.5"\n', "two marks", 2),
        ("t,x\n1,1,5\n", "this row has 3", 2),
        ("t,x,y\n1,2,3\n2,1", "this row has 2", 3),
        ("t,x\n1,2\n2,1_0\n", "not a number", 3),
        ("t,x\n1,2\nTotal,2\n", "not a number", 3),
        ("t,x\n2,2\n1,2\n", "falls", 3),
        ("t,x,x\n1,2,3\n", "could be the columns", 1),
        ("t,y\n1,2\n", "no column x", 1),
        ('t,x\n1,"2\n2,3\n', "not valid CSV", None),
        ("t,x\n", "no rows", None),
        ("", "is empty", None),
        ("1,2\n3,4\n", "no header", None),
        ("t,x\n1,2\n".encode("utf-16"), "not UTF-8", None),
    ],
)
def test_what_is_ambiguous_is_refused(text, words, line, log):
    found = refusal("monitor", log(text), "-p", "G x > 0")
    assert words in found["message"] and found.get("line") == line


def test_the_decimal_mark_can_be_given(log):
    assert result(log("t;x\n1;1,234\n"), "filter(max, x)", "--decimal", "comma")["value"] == 1.234


@pytest.mark.parametrize(
    "formula", ["mu Z. <->Z", "G<=0.5 gap > 1", "P=? [F gap > 1]", "O F gap > 1", "filter(min, gap, F gap > 1)"]
)
def test_formulas_that_a_monitor_cannot_follow(formula, log):
    assert refusal("monitor", log(), "-p", formula)["code"] == "logic"


def test_an_exception_is_refused_with_its_row(log):
    assert "on line 5" in refusal("monitor", log(), "-p", "G 9 / ((int) other - 3) < 99")["message"]


def test_a_folder_is_summed_up(log, tmp_path):
    for name, value in (("a/1", 1), ("a/2", -1), ("b/1", "")):
        log(f"t,x\n0,{value}\n", f"{name}.csv")
    folders = answer("monitor", tmp_path, "-p", "G x > 0", "--complete", status=1)["folders"]
    counts = [[each["results"][0][key] for key in ("holds", "fails", "inconclusive")] for each in folders]
    assert counts == [[1, 1, 0], [0, 0, 1]]


def test_a_pipe_is_answered_while_it_is_open():
    command = [*PROGRAM, "monitor", "-", *properties("G x < 5", "F x > 8"), "--timeout", "60"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"t,x\n0,1\n1,7\n")
        assert process.stdout.readline() == b"FAILS  G x < 5\n"
        process.stdin.write(b"2,9\n")
        assert process.wait() == 1 and b"holds  F x > 8" in process.stdout.read()


COUNTER = """
    enum Gear { LOW, HIGH }
    List<Double> close = new ArrayList<>();
    void transition() {
        double gap = VeriJ.uniformReal("gap", 0, 100);
        if (VeriJ.NDChoice("reset")) { close.clear(); VeriJ.event("reset"); }
        if (VeriJ.choose("gear", Gear.values()) == Gear.HIGH && gap < 12) close.add(gap);
        VeriJ.assume(VeriJ.random("lane", 1, 3) != 3);
        assert gap > 4 : "crash";
    }"""


def driving(*last):
    return "gap,reset,gear,lane\n" + "11,false,HIGH,1\n11,false,LOW,2\n" * 20 + "".join(f"{row}\n" for row in last)


def test_a_model_remembers_rows_however_its_list_grows(log, write_model, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", 64)
    formulas = properties("G close.size() < 20", 'F (happened("reset") && close.isEmpty())')
    found = answer("monitor", log(driving("50,true,LOW,1")), "--model", write_model(COUNTER), *formulas, status=1)
    grown, reset = found["results"]
    assert (grown["violation"]["row"], grown["violation"]["values"]["gap"], reset["decided"]["row"]) == (39, 11, 41)


@pytest.mark.parametrize(
    ("row", "kind", "words", "status"),
    [
        ("3,false,LOW,1", "error", "crash", 1),
        ("300,false,LOW,1", "misfit", "outside", 1),
        ("30,false,LOW,3", "misfit", "assume", 1),
        ("30,false,LOW,1.5", "misfit", "lane", 1),
        ("30,false,TOP,1", "misfit", "gear", 1),
        (",false,LOW,1", "empty", "gap", 3),
    ],
)
def test_a_row_that_the_model_cannot_take(row, kind, words, status, log, write_model):
    arguments = "monitor", log(driving(row, "30,true,LOW,1")), "--model", write_model(COUNTER), "--complete"
    found = answer(*arguments, *properties("G close.size() < 99", "close.size() == 1"), status=status)
    assert found[kind]["at"]["line"] == 42 and words in found[kind]["message"]
    assert [each["holds"] for each in found["results"]] == [None, True]
    assert words in run(*arguments).output
    if kind == "empty":
        assert answer(*arguments, "--skip-empty")["skipped_rows"] == 1


def _platoon_log(change):
    """Ten seconds of four cars at a steady speed, which `change` alters from the third second on."""
    steady = {f"{name}{car}": value for car in range(4) for name, value in (("Speed", 20), ("Acceleration", 0))}
    steady |= {f"Distance{car}": 15 for car in (1, 2, 3)}
    rows = [steady | (change(row - 30) if row >= 30 else {}) for row in range(100)]
    return ",".join(steady) + "\n" + "".join(",".join(map(str, row.values())) + "\n" for row in rows)


def test_each_of_the_reports_properties_flags_its_own_fault(log, tmp_path):
    faults = {
        "P1": lambda row: {"Distance2": 11.9 if row < 6 else 15},
        "P2": lambda row: {"Acceleration3": 0.2, "Distance3": 11 if row == 50 else 15},
        "P3": lambda row: {"Speed0": 15},
        "P4": lambda row: {"Acceleration1": row * 0.02},
        "P5": lambda row: {"Acceleration2": -0.5},
        "none": lambda row: {"Distance2": 11.9 if row < 5 else 15} | {f"Acceleration{car}": 2 for car in range(4)},
    }
    for name, change in faults.items():
        log(_platoon_log(change), f"logs/{name}.csv")
    ran = run("monitor", tmp_path / "logs", "--model", ROOT / "examples" / "platoon-monitor", "--complete", "--json")
    for name, found in zip(faults, json.loads(ran.stdout)["logs"], strict=True):
        assert ([each["name"] for each in found["results"] if not each["holds"]] or ["none"]) == [name]
