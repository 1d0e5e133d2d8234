"""What only large models set off: the race of the engines, scouting, and work in a second process."""

import os
import resource
import time

import pytest
from commands import answer, properties, refusal

from verij import racing
from verij.errors import LimitReached, Refusal
from verij.explicit import matrix
from verij.forking import Forked
from verij.limits import watch
from verij.symbolic.exploration import SymbolicExploration
from verij.symbolic.space import SymbolicSpace

# 3,000 layers of 8 states each
CLOCK = """
    int time, noise;
    List<Integer> log = new ArrayList<>();
    void transition() { time = (time + 1) %% 3000; noise = VeriJ.random(0, 7); %s }"""


def _stall(*_):
    while True:
        watch().poll()
        time.sleep(0.005)


@pytest.fixture(params=["side by side", "in turns"])
def race(request, monkeypatch):
    monkeypatch.setattr(racing, "can_fork", lambda: request.param == "side by side")
    monkeypatch.setattr(racing, "_FIRST_TURN", 1e-4)
    yield request.param
    for child in _forked:
        with pytest.raises(ChildProcessError):  # none is left behind
            os.waitpid(child, os.WNOHANG)


_forked = []


@pytest.fixture(autouse=True)
def _noting_children(monkeypatch):
    fork = os.fork
    _forked.clear()
    monkeypatch.setattr(os, "fork", lambda: _forked.append(fork()) or _forked[-1])


def test_scouting_finds_the_same_states_and_edges(write_model):
    formulas = properties("AG EF time == 0", "G F time == 2999", "AG (time == 7 => (EX time == 8 && noise == 5))")
    found = answer("check", write_model(CLOCK % ""), *formulas, "--engine", "explicit")
    assert found["states"] == 24_000


def test_scouting_leaves_the_first_error_first(write_model):
    body = (
        "assert time != 400 || noise != 3; if (time > 450) log.add(1); if (time == 900) throw new RuntimeException();"
    )
    model = write_model(CLOCK % body)
    found = answer("states", model, "--engine", "explicit", status=1)["error"]
    assert (found["exception"], len(found["trace"]["states"])) == ("AssertionError", 400)


@pytest.mark.parametrize(("depth", "status"), [(3000, 0), (2990, 3)])
def test_scouting_leaves_the_depth_limit_exact(write_model, depth, status):
    found = answer("states", write_model(CLOCK % ""), "--engine", "explicit", "--max-depth", depth, status=status)
    assert found["diagnostics"][0]["code"] == "depth-limit" if status else found["states"] == 24_000


def test_the_explicit_engine_hands_over_all_that_it_finds(write_model, race, monkeypatch):
    monkeypatch.setattr(SymbolicExploration, "_expand", lambda self: _stall() if race == "side by side" else None)
    growing = CLOCK % "if (time > 40 && time < 50) log.add(time); if (time == 60) log.clear(); VeriJ.assume(time < 99);"
    found = answer("check", write_model(growing), *properties("AG log.size() < 9", "AF deadlock"), status=1)
    assert (found["engine"], found["states"]) == ("explicit", 1 + 98 * 8)
    assert [each["holds"] for each in found["results"]] == [False, True]
    assert len(found["results"][0]["trace"]["states"]) == 50
    failing = answer("states", write_model(CLOCK % "noise /= time - 70;"), status=1)["error"]
    assert (failing["exception"], len(failing["trace"]["states"])) == ("ArithmeticException", 70)
    assert refusal("synth", write_model(CLOCK % ""), "--safe", "9 / (time - 900) < 10")["code"] == "formula-throws"


def test_it_changes_course_when_diagrams_are_slow_with_a_formula(write_model, race, monkeypatch):
    from verij.explicit.exploration import ExplicitExploration

    def slowly(self, until, may_stop_midway=True):
        time.sleep(0.01)
        return advance(self, time.monotonic(), may_stop_midway=False)

    advance = ExplicitExploration.advance
    monkeypatch.setattr(ExplicitExploration, "advance", slowly)
    monkeypatch.setattr(SymbolicSpace, "pre", _stall)
    model = write_model("boolean[] on = new boolean[9]; void transition() { on[VeriJ.random(0, 8)] ^= true; }")
    found = answer("check", model, *properties("AG !deadlock", "AG EF on[0]", "AF on[0]"), status=1)
    assert (found["engine"], found["states"]) == ("explicit", 512)
    assert [each["holds"] for each in found["results"]] == [True, True, False]


def test_two_processes_build_the_same_matrix(write_model, monkeypatch):
    model = write_model("""int x = VeriJ.random(0, 399);
        void transition() { if (x > 0) { x -= VeriJ.flip(0.5) ? 1 : 0; x -= x > 0 && VeriJ.NDChoice() ? 1 : 0; } }""")
    monkeypatch.setattr(matrix, "_FEW_STATES", 16)
    monkeypatch.setattr(matrix, "_MANY_STATES", 32)
    monkeypatch.setattr(matrix, "can_fork", lambda: True)
    found = answer("check", model, "-p", "filter(sum, R{1}max=? [F x == 0])", "--engine", "explicit")
    assert _forked and found["results"][0]["value"] == pytest.approx(399 * 400)


def test_a_process_that_is_killed_is_no_answer():
    with pytest.raises(LimitReached):
        Forked(lambda: os.kill(os.getpid(), 9)).result()


def test_a_result_that_finds_no_room_on_disk_is_refused_with_the_cause():
    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        return bytes(100_000)

    with pytest.raises(Refusal, match="cannot write a temporary file"):
        Forked(work).result()
