"""Sweeps: their values, files and failures, resuming, and a real Dask cluster."""

import csv
import json
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commands import PROGRAM, ROOT, answer, properties, refusal, run

from verij.sparse.transitions import Transitions
from verij.sweeps.ranges import is_range, values_of

COIN = """
    static final double P = 0.5;
    static final int N = 3;
    enum Kind { FAIR, STUCK }
    static final Kind KIND = Kind.FAIR;
    int heads;
    int[] room = new int[N];
    void transition() { if (heads < N && KIND == Kind.FAIR && VeriJ.flip(P)) heads++; }"""


def _rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def _values(found, place=0):
    return [each["results"][place]["value"] for each in found["points"]]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2:5", "2 3 4 5"),
        ("0, 1,2,1", "0 1 2"),
        ("-0.1:0.1:0.05", "-0.1 -0.05 0.0 0.05 0.1"),
        ("0:0.3:0.1", "0.0 0.1 0.2 0.3"),
        ("100:0:-50", "100 50 0"),
        ("1,10:35:10", "1 10 20 30"),
        ("1e-3:2e-3:1e-3", "0.001 0.002"),
        ("FAIR,STUCK", "FAIR STUCK"),
    ],
)
def test_ranges(text, values):
    assert is_range(text) and values_of("N", text) == values.split()


@pytest.mark.parametrize("text", ["Math.max(1, 2)", "true ? 1:2", "','", "':'", "3"])
def test_java_values_are_no_ranges(text):
    assert not is_range(text)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("-D P=0:0.1:1", "parameter"),
        ("-D P=0:0.5", "parameter"),
        ("-D N=5:2", "parameter"),
        ("-D N=1,,2", "parameter"),
        ("-D M=1:2", "parameter"),
        ("-D heads=1:2 -p heads>0", "parameter"),
        ("-D i=1:2 -p VeriJ.forall(i->i>0,0,2)", "parameter"),
        ("-D N=1:2 --trace-out same.json", "file"),
        ("-D N=1:2 --plot curves.txt", "file"),
        ("--scheduler saved.json", "usage"),
    ],
)
def test_refusals(write_model, words, code):
    assert refusal("check", write_model(COIN), *words.split())["code"] == code


def test_too_many_points_are_refused_at_once(write_model):
    assert refusal("states", write_model(COIN), "-D", "P=0:1:1e-20", status=3)["code"] == "sweep-limit"


def test_table_csv_plot_and_report(write_model, tmp_path):
    files = [tmp_path / name for name in ("all.csv", "all.svg", "all.html")]
    words = [word for pair in zip(("--csv", "--plot", "--report"), files, strict=True) for word in pair]
    formula, hostile = "P=? [F<=T heads > 0]", '-R{"</svg><script>$x^$".length()}=? [I=0]'
    defines = "-D", "P=0.25,0.5", "-D", "T=0:3", "-D", "KIND=FAIR,STUCK"
    result = run("check", write_model(COIN), *properties(formula, hostile), *defines, *words)
    rows = _rows(files[0])
    assert result.exit_code == 0 and len(rows) == 16 and "0.4375" in result.output
    for row in rows:
        assert float(row[formula]) == pytest.approx(
            (1 - (1 - float(row["P"])) ** int(row["T"])) * (row["KIND"] == "FAIR")
        )
        assert float(row[f"'{hostile}"]) == -18
    texts = {each.text for each in ElementTree.parse(files[1]).iter()}
    assert {hostile, formula, "T", "P=0.25, KIND=FAIR"} <= texts
    assert "<script" not in files[2].read_text() and "-D T=0:3" in files[2].read_text()


def test_a_name_of_the_formula_alone_can_have_one_value(write_model):
    found = answer("check", write_model(COIN), "-p", "P=? [F<=A heads > A - 2]", "-D", "A=2", "-D", "N=4")
    assert found["results"][0]["value"] == 0.75


@pytest.mark.parametrize(
    ("step", "formula", "exact"),
    [
        ("VeriJ.flip(0.01)", "P=? [F<=T done]", lambda t: 1 - 0.99**t),
        ("VeriJ.flip(0.01)", "P=? [F[T,T] !done]", lambda t: 0.99**t),
        ("VeriJ.flip(VeriJ.NDChoice() ? 0.01 : 0)", "R{done ? 2 : 0}max=? [I=T]", lambda t: 2 - 2 * 0.99**t),
        ("VeriJ.flip(VeriJ.NDChoice() ? 0.01 : 0)", "R{done ? 0 : 1}min=? [C<=T]", lambda t: 100 - 100 * 0.99**t),
        ("VeriJ.race(1, 0.01) == 1", "P=? [F<=T done]", lambda t: 1 - math.exp(-t / 100)),
        ("VeriJ.race(1, 0.01) == 1", "R{done ? 0 : 1}=? [C<=T]", lambda t: 100 - 100 * math.exp(-t / 100)),
    ],
)
def test_times_share_one_pass(write_model, monkeypatch, step, formula, exact):
    steps, stepping = [], Transitions.step
    monkeypatch.setattr(Transitions, "step", lambda *given, **more: steps.append(1) or stepping(*given, **more))
    folder = write_model(f"boolean done; int n; void transition() {{ if (!done) {{ done = {step}; n = 1 - n; }} }}")
    found = answer("check", folder, "-p", formula, "-D", "T=100:0:-5")
    assert _values(found) == pytest.approx([exact(t) for t in range(100, -1, -5)], rel=1e-6)
    assert 100 <= len(steps) < 250


def test_every_command(write_model, tmp_path):
    folder, sizes = write_model(COIN), ("-D", "N=1:3")
    assert [each["states"] for each in answer("states", folder, *sizes)["points"]] == [2, 3, 4]
    games = answer("synth", folder, *sizes, "--safe", "heads < 3", "-o", tmp_path / "c{N}.json", status=1)
    assert [each["realizable"] for each in games["points"]] == [True, True, False]
    assert sorted(each.name for each in tmp_path.glob("c*")) == ["c1.json", "c2.json"]
    closed = answer("check", folder, "-D", "N=1,2", "--controller", tmp_path / "c{N}.json")
    assert [each["states"] for each in closed["points"]] == [2, 3]
    runs = answer("simulate", folder, *sizes, "-D", "P=1", "--watch", "twice: 2 * heads")
    assert [each["last"] for each in runs["points"]] == [{"twice": 2}, {"twice": 4}, {"twice": 6}]
    estimates = answer("estimate", folder, *sizes, "-p", "P=? [F<=T heads == N]", "-D", "T=3,4", "--seed", 1)
    assert _values(estimates) == pytest.approx([7 / 8, 15 / 16, 1 / 2, 11 / 16, 1 / 8, 5 / 16], abs=0.02)


def test_a_failing_point_loses_no_other(write_model, tmp_path):
    folder, table = write_model(COIN), tmp_path / "table.csv"
    found = answer("check", folder, "-D", "N=-1,2,x,200000", "--csv", table, status=2)
    assert [each["status"] for each in found["points"]] == [1, 0, 2, 3]
    assert [bool(each["remark"]) for each in _rows(table)] == [True, False, True, True]
    found = answer("check", folder, "-p", "AG heads / (T - 3) < 9", "-D", "T=0:6", status=2)
    assert [each["status"] for each in found["points"]] == [0, 0, 0, 2, 0, 0, 0]


def test_only_the_same_work_is_resumed(write_model, tmp_path):
    folder, table = write_model(COIN), tmp_path / "table.csv"

    def resumed(*words):
        return answer("estimate", folder, "-p", "P=? [X heads > 0]", "--csv", table, "--runs", 99, *words)

    first, again = resumed("-D", "N=1:2"), resumed("-D", "N=1:3")
    assert (first["resumed"], again["resumed"], again["points"][:2]) == (0, 2, first["points"])
    assert again["points"][2]["seed"] == first["points"][0]["seed"]
    assert resumed("-D", "N=1:3", "-D", "P=1")["resumed"] == resumed("-D", "N=1:3", "--seed", -1)["resumed"] == 0
    journal = Path(f"{table}.points.jsonl")
    journal.write_text(journal.read_text().replace('"runs": 99', '"runs": 98', 1)[:-20])
    assert resumed("-D", "N=1:3")["resumed"] == 2 and resumed("-D", "N=1:3")["resumed"] == 3
    write_model(COIN.replace("0.5", "0"))
    assert _values(resumed("-D", "N=1:3")) == [0, 0, 0]


def test_points_that_an_earlier_release_saved_are_resumed(tmp_path):
    (tmp_path / "table.csv.points.jsonl").write_bytes((ROOT / "tests" / "formats" / "v1.points.jsonl").read_bytes())
    found = answer("states", ROOT / "examples" / "highway", "-D", "LENGTH=4:6", "--csv", tmp_path / "table.csv")
    assert (found["resumed"], [each["states"] for each in found["points"]]) == (2, [3827, 18817, 157901])


def _until(condition, what):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, what
        time.sleep(0.02)


def test_a_sweep_that_is_killed_goes_on(write_model, tmp_path):
    folder = write_model("static final int N = 1; int x; void transition() { x = (x + 1) % N; }")
    command = [*PROGRAM, "states", folder, "-D", "N=2,3,60000", "--workers", "1", "--engine", "explicit", "--json"]
    cache = tmp_path / "cache"
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as first:
        _until(lambda: sum(each.read_text().count("\n") for each in cache.rglob("*.jsonl")) == 2, "two points")
        os.killpg(first.pid, signal.SIGKILL)
    found = json.loads(subprocess.run(command, env=environment, capture_output=True, timeout=90).stdout)
    assert found["resumed"] == 2 and [each["states"] for each in found["points"]] == [2, 3, 60_000]
    assert not list(cache.rglob("*.jsonl"))


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, which start in a folder without the model."""
    from distributed import Client

    file, started = tmp_path / "scheduler.json", []

    def start(role, *words):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file, *words]
        started.append(subprocess.Popen(command, cwd=tmp_path.parent, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for name in "ab":
            start("worker", "--no-nanny", "--nthreads", "1", "--name", name)
        with Client(scheduler_file=str(file), timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            yield client, started[1]
    finally:
        for each in started:
            each.kill()
            each.wait()


def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(write_model, cluster, tmp_path):
    (client, victim), folder = cluster, write_model(COIN)
    estimate = "estimate", folder.name, "-p", "R{heads}=? [C<=60]", "-D", "N=30", "--seed", 3, "--json"

    def both(*words):
        command = [*PROGRAM, *map(str, words), "--scheduler", client.scheduler.address]
        remote = subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        )
        if victim.poll() is None:
            (address,) = (key for key, each in client.scheduler_info()["workers"].items() if each["name"] == "a")
            _until(lambda: client.processing().get(address), "a job for the worker")
            victim.kill()
            victim.wait()
        local = run(words[0], folder, *words[2:])
        return json.loads(remote.communicate(timeout=90)[0]), json.loads(local.stdout)

    remote, local = both(*estimate, "--runs", 60_000)
    assert remote == local and remote["results"][0]["runs"] == 60_000
    remote, local = both(*estimate, "--runs", 500, "-D", "P=0.1:0.5:0.1")
    assert remote == local and len(set(_values(remote))) == 5
