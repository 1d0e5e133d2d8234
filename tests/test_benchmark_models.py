"""The benchmark's models at small sizes, against what SPIN, Storm and libFAUDES find on their twins."""

import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest
from commands import ROOT, answer, defines, properties

BENCHMARKS = ROOT / "benchmarks"
MODELS = BENCHMARKS / "models"


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return import_module


@pytest.mark.parametrize(
    ("name", "size", "states"), [("filter", {"N": 4}, 4752), ("lift", {"FLOORS": 3, "PEOPLE": 2}, 619)]
)
def test_transition_systems(name, size, states):
    found = answer("check", MODELS / name, *defines(**size))
    assert found["states"] == states
    assert [each["holds"] for each in found["results"]] == [True] * 5


def test_the_scheduler():
    assert answer("states", MODELS / "tasks", "--engine", "explicit")["states"] == 127_799


@pytest.mark.parametrize(
    ("name", "states", "values"),  # by Storm, sound to 1e-10
    [
        ("gossip", 729, [0.544406494, 0.536509064, 0.542994060, 30.5219240, 50.1011606, 3.39350077, 0.317478863]),
        ("robot", 2016, [0.977413004, 0.0133725220, 0.977412884, 7.76593362]),
        ("plaza", 1250, [0.999689899, 130.131400, 6.73830732, 0.0974419220]),
    ],
)
def test_markov_models(benchmark_module, name, states, values):
    queries = [ours for _, ours, *_ in getattr(benchmark_module("rows"), name.upper())]
    found = answer("check", MODELS / name, *properties(*queries))
    assert found["states"] == states
    assert [each["value"] for each in found["results"]] == pytest.approx(values, rel=2e-6)


def test_the_transfer_line():
    assert answer("synth", MODELS / "line")["supervised_states"] == 112


def test_the_command_prints_a_table():
    command = [sys.executable, BENCHMARKS / "run.py", "states", "plaza", "small", "--no-peers"]
    titles, _, row = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[2:]
    assert titles == "| feature | model | size | states | verij | API |"
    assert row.startswith("| states | plaza ROOM=4 | small | 1,250 | ")


def test_a_peer_that_disagrees_gets_no_ratio(benchmark_module, tmp_path):
    rows, run = benchmark_module("rows"), benchmark_module("run")

    class Miscounting(rows.Faudes):
        def commands(self, parameters):
            return {"echo": ["echo", 27, 113]}

    row = rows.synthesis(rows.small("line"), Miscounting(""))
    measurement = run.Measurement(row, run.Stopwatch(tmp_path, 60), SimpleNamespace(memory=None, slow=False))
    measurement.command_line()
    assert "ANSWERS DIFFER" in measurement.peer()[-1]
