"""The Python interface."""

import contextvars
import enum
import json
import os
import pydoc
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest
from commands import CASES, HIGHWAY, answer, run

import verij
from verij.analyses import checking
from verij.analyses.judging import Judge, Undecided
from verij.limits import watch

COIN = """
    static final double P = 0.25;
    int tosses; boolean won;
    void transition() { if (!won && tosses < 2) { tosses++; won = VeriJ.flip(P); System.out.println("toss"); } }
"""
VALVE = """
    static final int TOP = 3;
    int level;
    void transition() { level = Math.min(level + VeriJ.random(0, 1), 9); drain(); }
    @Controller void drain() { if (VeriJ.NDChoice()) level = 0; }
"""


def unwatched(work):
    """Outside the `watching` block that every test runs in."""
    return contextvars.Context().run(work)


def test_importing_and_help_load_no_heavy_module():
    code = "import sys, verij, verij.cli.main; print({'numpy', 'verij.api', 'javalang'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert all(getattr(verij, name) for name in verij.__all__) and not hasattr(verij, "lode")
    assert "LANES=3" in pydoc.render_doc(verij.load)


def test_one_model_serves_many_calls_and_prints_nothing(write_model, capfd, engine):
    def work():
        model = verij.load(write_model(COIN), P=0.5)
        for _ in range(2):
            assert model.states(engine=engine, fields=True).states == 5
            assert model.check("P=? [F won]", engine=engine).value == pytest.approx(0.75)
            assert model.simulate(3, seed=1).trace[-1]["tosses"] in (1, 2)

    work()
    unwatched(work)
    assert capfd.readouterr() == ("", "")


def test_text_json_and_command_are_those_of_the_command_line(write_model):
    model = verij.load(write_model(VALVE), {"M.TOP": 2})
    for result, status in (
        (model.states(engine="explicit"), 0),
        (model.check("AG level < TOP", watch="level", engine="explicit"), 1),
        (model.synthesize(safe="level <= TOP", engine="explicit"), 0),
        (model.simulate(5, watch={"twice": "2 * level"}), 0),
    ):
        words = shlex.split(result.command)[1:]
        assert run(*words).stdout == f"{result}\n"
        assert answer(*words, status=status) == json.loads(json.dumps(result.json()))


def test_only_what_holds_is_true(write_model, monkeypatch):
    model = verij.load(write_model(COIN))
    assert model.check("AG tosses <= 2") and model.check("AG tosses <= 2", "P=? [F won]")
    failing = model.check("EF won", "AG !won")
    assert not failing and failing.holds is False and [bool(each) for each in failing] == [True, False]
    assert failing.trace.states == [{"tosses": 0, "won": False}, {"tosses": 1, "won": True}]
    assert "Counterexample" in repr(failing) and failing["EF won"].holds
    number = model.check("P=? [F won]")
    assert (number.holds, number.value) == (None, pytest.approx(1 - 0.75**2))
    for truth in (lambda: bool(number), lambda: all(number)):
        with pytest.raises(TypeError, match="compare its"):
            truth()
    with pytest.raises(ValueError, match="2 results"):
        _ = failing.value

    settle = Judge._settle

    def undecided(self, verdict, property_):
        if verdict.name == "EF won":
            raise Undecided("too close")
        settle(self, verdict, property_)

    monkeypatch.setattr(Judge, "_settle", undecided)
    with pytest.raises(verij.LimitReached, match="too close"):
        bool(model.check("true", "EF won"))


def test_a_model_with_an_error_has_no_verdicts_or_counts(write_model):
    model = verij.load(write_model("int x; void transition() { x++; assert x < 2; }"))
    result, count = model.check("true"), model.states()
    assert not (result or count or model.simulate()) and count.states is None
    assert (result.error.exception, result.error.line, result.error.states) == (
        "AssertionError",
        3,
        [{"x": 0}, {"x": 1}],
    )
    with pytest.raises(ValueError, match="no verdicts"):
        all(result)


def test_a_value_needs_the_initial_states_to_agree(write_model):
    result = verij.load(write_model("int x = VeriJ.random(1, 3); void transition() {}")).check("R{x}=? [I=0]")
    assert (result[0].value, result[0].min, result[0].max) == (None, 1, 3)
    with pytest.raises(ValueError, match="no single value"):
        _ = result.value


def test_a_supervisor_passes_as_an_object_or_a_file(write_model, tmp_path):
    model = verij.load(write_model(VALVE))
    made = model.synthesize(safe="level <= TOP", verify=True)
    made.supervisor.save(tmp_path / "c.json")
    assert made and made.supervised_states == 4 and not model.check("AG level <= TOP")
    for controller in (made, made.supervisor, tmp_path / "c.json", str(tmp_path / "c.json")):
        assert model.check("AG level <= TOP", controller=controller).states == 4
        assert max(state["level"] for state in model.simulate(300, seed=2, controller=controller).trace) == 3
    lost = model.synthesize(reach="level == 5")
    assert not lost and lost.trace.loop is not None
    with pytest.raises(verij.Refusal, match="unrealizable"):
        model.simulate(controller=lost)


def test_a_scheduler_gives_its_value_again():
    model = verij.load(CASES / "chance-then-choice")
    best = model.check("Pmax=? [F right]", scheduler=True)
    assert model.check("P=? [F right]", controller=best.scheduler).value == best.value == 1


def test_a_replay_takes_the_parameters_of_its_recording(write_model, tmp_path):
    recorded = verij.load(write_model(COIN), P=1.0).simulate(2)
    recorded.trace.save(tmp_path / "t.json")
    again = verij.load(write_model(COIN)).replay(tmp_path / "t.json", watch="P")
    assert again.trace.states == recorded.trace.states and again.trace.watches == {"P": [1.0] * 3}


def test_python_values_become_parameters(write_model):
    folder = write_model(
        """enum Mode { A, B }
        static final Mode MODE = Mode.A; static final boolean ON = false; static final float F = 1;
        static final long BIG = 0; static final double D = 0, E = 0; static final int main = 0;
        void transition() {}"""
    )
    values = {"MODE": enum.Enum("Mode", "A B").B, "ON": np.True_, "F": 1e-9, "BIG": np.int64(2**40), "D": -np.inf}
    assert verij.load(folder, {"main": 7}, E=np.float64(0.1), **values).parameters == {
        "M.MODE": "B",
        "M.ON": "true",
        "M.F": "1.0E-9",
        "M.BIG": "1099511627776",
        "M.D": "-Infinity",
        "M.E": "0.1",
        "M.main": "7",
    }


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: verij.load("nowhere"), "no-model"),
        (lambda: verij.load(HIGHWAY, LANE=3), "parameter"),
        (lambda: verij.load(HIGHWAY, LANES=2.5), "parameter"),
        (lambda: verij.load(HIGHWAY, timeout=0), "usage"),
        (lambda: verij.load(HIGHWAY, memory=4), "usage"),
        (lambda: verij.load(HIGHWAY).check("AG (("), "syntax"),
        (lambda: verij.load(HIGHWAY).check(["true"]), "usage"),
        (lambda: verij.load(HIGHWAY).states(engine="fast"), "usage"),
        (lambda: verij.load(HIGHWAY).simulate(-1), "usage"),
    ],
)
def test_bad_input_is_refused(call, code):
    with pytest.raises(verij.Refusal) as caught:
        unwatched(call)
    assert caught.value.diagnostics[0].code == code


def test_limits_apply_to_each_call(write_model, monkeypatch):
    model = verij.load(write_model("int x; void transition() { x++; }"), limits=verij.Limits(depth=50), timeout=99)
    with pytest.raises(verij.LimitReached, match="x keeps growing"):
        model.states()
    assert model.simulate(2).command.startswith(f"verij simulate {model.path} --max-depth 50")
    with pytest.raises(verij.LimitReached, match="memory limit of 1 MB"):
        verij.load(HIGHWAY, memory="1M").states()
    monkeypatch.setattr(checking, "check", lambda *_, **__: sys.exit(watch().limits.seconds))
    with pytest.raises(SystemExit, match="99"):
        model.check()


def test_ctrl_c_is_not_caught_as_a_limit(write_model, monkeypatch):
    model = verij.load(write_model(COIN), timeout=99)
    monkeypatch.setattr(checking, "check", lambda *_, **__: (os.kill(os.getpid(), signal.SIGINT), watch().poll()))
    with pytest.raises(KeyboardInterrupt):
        model.check()
