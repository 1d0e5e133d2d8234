"""verij logs, and the platoon that such logs come from."""

import csv
import io
import math
import os
import shutil
import statistics
import subprocess

import pytest
from commands import ROOT, answer, defines, properties, refusal, run

PLATOON = ROOT / "examples" / "platoon"


@pytest.fixture
def log(tmp_path):
    def write(name="log.csv", titles="", **columns):
        count = len(next(iter(columns.values())))
        rows = zip([row / 10 for row in range(count)], *columns.values(), strict=True)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(titles + "".join(",".join(map(str, row)) + "\n" for row in [["Time", *columns], *rows]))
        return path

    return write


@pytest.fixture
def settings(tmp_path):
    def write(text):
        (tmp_path / "settings.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return "--settings", tmp_path / "settings.toml"

    return write


def symbols(*arguments):
    return list(csv.DictReader(io.StringIO(answer("logs", "discretise", *arguments)["text"])))


def test_severities_at_their_limits(log):
    labels = {4: "COLLISION", 4.1: "VIOLATION", 10: "VIOLATION", 12: "TOO CLOSE", 12.1: "OK", 18: "TOO FAR"}
    columns = {f"IVS{car}": [15, "", gap] for car, gap in enumerate(labels, 1)} | {
        "IVS7": [""] * 3,
        "IVS8": [19, 11, 19],
    }
    (found,) = answer("logs", "labels", log(**columns))["logs"]
    assert [each["label"] for each in found["cars"]] == [*labels.values(), "UNKNOWN", "TOO CLOSE"]
    assert [each["car"] for each in found["cars"]] == list(range(2, 10))
    assert (found["label"], found["since"], found["least"], found["empty_cells"]) == ("COLLISION", 0.2, 4, 9)


def test_folders_settings_and_the_sheet(log, settings, tmp_path):
    for name, gap in (("a/1", 3), ("a/2", 15), ("a/3", 15), ("b/run/results", 1)):
        log(f"logs/{name}.csv", **{"{Car}.Car_1.d": [15, gap]})
    (tmp_path / "logs/b/run/config.mm.json").write_text("{}")
    chosen = settings('[columns]\ndistance = "{Car}.Car_{car}.d"\n[severity]\ncollision = 2.5\n')
    folders = answer("logs", "labels", tmp_path / "logs", *chosen, "--csv", tmp_path / "out.csv")["folders"]
    counts = [(each["folder"][-1], {k: n for k, n in each["labels"].items() if n}) for each in folders]
    assert counts == [("a", {"OK": 2, "VIOLATION": 1}), ("b", {"COLLISION": 1})]
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))
    assert [row["car 1"] for row in rows] == ["VIOLATION", "OK", "OK", "COLLISION"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[severity]\ncolision = 3", "unknown setting severity.colision"),
        ("collision = 3", "unknown setting collision"),
        ("[severity]\ncollision = 3,5", "not valid TOML"),
        ('[severity]\ncollision = "3"', "without quotes"),
        ("[severity]\ncollision = 11", "do not fall"),
        ("[distance]\nlow = nan", "numbers"),
        ("[modes.signatures]\na = [0,5, 1,5]", "two numbers"),
        ('[columns]\nspeed = "v"', "{car}"),
        ("modes = 3", "a table"),
    ],
)
def test_bad_settings(text, words, log, settings):
    assert words in refusal("logs", "labels", log(Gap1=[15]), *settings(text))["message"]


def test_the_nearest_signature_gives_the_mode(log, settings):
    early = [1, 3] * 100
    log("calm.csv", Speed0=[row / 10 for row in range(300)])
    chosen = settings('[modes]\nsignatures = { wild = [2, 4] }\nreferences = { calm = "calm.csv" }')
    (found,) = answer("logs", "modes", log(Acceleration0=early + [50] * 9, Acceleration1=[9] * 209), *chosen)["logs"]
    assert (found["mean"], found["deviation"]) == (statistics.mean(early), statistics.pstdev(early))
    assert (found["mode"], found["distance"]) == ("calm", pytest.approx(math.sqrt(2)))


def test_discretisation(log):
    speeds = [*range(101), -1, 101, ""]
    gaps = [11.9, 12, 13.4, 13.5, 14.5, 16, 16.1, ""] + [14] * 96
    rows = symbols(log(Speed1=speeds, Distance1=gaps))
    shares = [("extreme_low", 5), ("low", 20), ("medium", 51), ("high", 20), ("extreme_high", 5)]
    wanted = [label for label, count in shares for _ in range(count)]
    assert [row["speed"] for row in rows] == [*wanted, "non_physical_min", "non_physical_max", "unknown"]
    wanted = ["critical_low", "low", "low", "optimal", "high", "high", "critical_high", "unknown"]
    assert [row["distance"] for row in rows[:8]] == wanted


def test_a_modes_reference_logs_give_the_percentiles(log, settings):
    log("slow.csv", Speed0=[row / 100 for row in range(101)])
    path = log(Speed0=[30, 30, 30])
    assert {row["speed"] for row in symbols(path)} == {"medium"}
    assert {row["speed"] for row in symbols(path, *settings('modes.references.a = "slow.csv"'))} == {"extreme_high"}


def test_ccs(log):
    text = run("logs", "ccs", log(Acc3=[0, 0], Speed3=[5, 5], Gap3=[14, 11], Gap4=[13, 13])).stdout
    assert list(filter(None, text.splitlines())) == [
        "proc CAR3_T0 = acc_medium.speed_medium.dist_optimal.sink0.go0.CAR3_T1",
        "proc CAR3_T1 = acc_medium.speed_medium.dist_critical_low.sink0.go0.nil",
        "proc CAR4_T0 = dist_low.sink1.go1.CAR4_T1",
        "proc CAR4_T1 = dist_low.sink1.go1.nil",
        "proc SINK = 'sink0.'sink1.'go0.'go1.SINK",
        "proc ALL = (CAR3_T0 | CAR4_T0 | SINK) \\ {sink0, sink1, go0, go1}",
    ]


def test_check_runs_the_mu_calculus_on_a_log(log, tmp_path):
    path, model = (
        log(Speed0=[5] * 9, Gap1=[14, *[11] * 6, 14, 14], Gap2=[*[11] * 5, "", 11, 14, 17]),
        tmp_path / "M.java",
    )
    answer("logs", "model", path, "-o", model)
    never_six = ["nu Z. (([-]Z) && " + f'["car{car}.dist_critical_low"]' * 6 + "false)" for car in (1, 2)]
    formulas = properties(*never_six, "AG (ended() <=> car2.distance() == Distance.CRITICAL_HIGH)")
    found = answer("check", model, *formulas, "--engine", "explicit", status=1)
    assert [each["holds"] for each in found["results"]] == [False, True, True] and found["states"] == 10


def test_users_files_are_not_overwritten(log, tmp_path):
    path, model = log(Gap1=[14]), tmp_path / "Mine.java"
    model.write_text("mine")
    before = path.read_text()
    for command in (
        ["model", "-o", model],
        ["discretise", "-o", path],
        ["labels", "--csv", path],
        ["index", "-o", path],
    ):
        assert "overwritten" in refusal("logs", *command, path)["message"]
    assert (model.read_text(), path.read_text()) == ("mine", before)


def test_the_index_filters_and_plots(log, tmp_path):
    if not (browser := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")
    from playwright.sync_api import sync_playwright

    spiked = [15] * 9000
    spiked[4321] = 3
    log("logs/A=1.csv", titles="Driver,<img src=x>\n", Gap1=[15, 16], Gap2=[15, 11])
    log("logs/A=10.csv", Speed0=[1] * 9000, Gap1=spiked)
    answer("logs", "index", tmp_path / "logs", "-o", tmp_path / "index.html")
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=browser).new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: problems.extend([request.url] * (not request.url.endswith("index.html"))))
        page.goto((tmp_path / "index.html").as_uri())
        shown = page.locator("#logs tbody tr:visible")
        assert (shown.count(), page.locator(".curve").count()) == (2, 2)
        assert "<img src=x>" in shown.first.inner_text() and not page.locator("img").count()
        page.get_by_role("button", name="car 2").click()
        assert page.locator(".curve").count() == 1
        page.get_by_label("filter A", exact=True).fill(">5")
        assert "COLLISION" in shown.inner_text()
        shown.get_by_text("COLLISION").first.click()
        assert page.locator("figure").count() == 3
        assert page.locator(".curve").last.evaluate("curve => curve.getBBox().height") > 100
        assert not problems


def test_the_sensor_attack_moves_the_last_car_by_what_it_adds_to_its_position(tmp_path):
    """The controller keeps the reported gap right, and the report drifts by 5 A / pi in each second of the attack."""
    gaps = {}
    for amplitude in (0, 0.02):
        options = *defines(TARGET=3, A=amplitude), "--steps", 800, "--seed", 1, "--watch", "d: distance(3)"
        run("simulate", PLATOON, *options, "--quiet", "--log", tmp_path / "log.csv")
        last_wave = "filter(avg, d, step > 700)"
        gaps[amplitude] = answer("monitor", tmp_path / "log.csv", "-p", last_wave)["results"][0]["value"]
    bias = 0.02 * 5 / math.pi
    assert gaps[0.02] - gaps[0] == pytest.approx(bias * 45, rel=0.02)


def test_the_models_compile_with_javac(java, log, tmp_path):
    answer("logs", "model", log(Speed0=[1, 2], Gap1=[3, 4]), "-o", tmp_path / "Drive.java")
    sources = [tmp_path / "Drive.java", *PLATOON.glob("*.java"), *PLATOON.with_name("platoon-monitor").glob("*.java")]
    subprocess.run(["javac", "-d", tmp_path / "classes", "-sourcepath", ROOT / "stdlib", *sources], check=True)
