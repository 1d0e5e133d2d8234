import os
import signal
import subprocess
import sys
import time

import pexpect
import pytest
from commands import HIGHWAY, PROGRAM, answer, refusal

_HUGE = ["states", str(HIGHWAY), "-D", "LENGTH=24"]


@pytest.mark.parametrize(
    ("members", "code", "words"),
    [
        (
            "List<Boolean> log = new ArrayList<>(); void transition() { log.add(VeriJ.NDChoice()); }",
            "capacity-limit",
            "log grows",
        ),
        (
            "static class N { N next; } N head; void transition() { N n = new N(); n.next = head; head = n; }",
            "capacity-limit",
            "head grows",
        ),
        ("int a = 5, ticks; void transition() { a = -a; ticks++; }", "depth-limit", "ticks keeps growing"),
        ("double heat; void transition() { heat += 0.5; }", "depth-limit", "heat keeps growing"),
        (
            "int x; void transition() { while (VeriJ.flip(0.5)) x = VeriJ.random(0, 1); }",
            "iteration-limit",
            "may never end",
        ),
        ("void transition() { while (true) { } }", "iteration-limit", "may never end"),
        (
            "int x; int f(int n) { return f(n + 1); } void transition() { x = f(x); }",
            "recursion-limit",
            "f may never return",
        ),
        ("int[] cells = new int[200_000]; void transition() { }", "array-limit", "100,000"),
        ("int x = " + "(" * 600 + "1" + ")" * 600 + "; void transition() { }", "nesting-limit", "500"),
        (
            "int x; int f(int n) { return n == 0 ? x : f(n - 1) + f(n - 1); } void transition() { x = f(40); }",
            "code-limit",
            "--max-code",
        ),
    ],
)
def test_what_never_ends_is_named(write_model, engine, members, code, words):
    limits = ["--max-depth", 500, "--max-iterations", 2000, "--max-code", 20_000]
    found = refusal("states", write_model(members), "--engine", engine, *limits, status=3)
    assert found["code"] == code and words in f"{found['message']} {found['help']}"


def test_several_growing_fields_are_found_long_before_the_depth_limit(write_model):
    model = write_model("int a, b; void transition() { if (VeriJ.NDChoice()) a++; else b++; }")
    assert "keeps growing" in refusal("states", model, status=3)["message"]


def test_limits_do_not_apply_to_code_that_never_runs(write_model, engine):
    model = write_model("""int x; int f(int n) { return f(n); }
        void transition() { x = (x + 1) % 3; if (x > 5) { x = f(1) + new int[1 << 30].length; while (true) { } } }""")
    assert answer("states", model, "--engine", engine)["states"] == 3


def test_the_defaults_admit_a_deep_model(write_model):
    assert answer("states", write_model("int x; void transition() { if (x < 250_000) x++; }"))["states"] == 250_001


def test_a_file_that_is_too_large(write_model):
    assert refusal("states", write_model("//" + "x" * 2**21), status=3)["code"] == "file-limit"


@pytest.mark.parametrize("limit", [("--timeout", "3"), ("--memory", "90M", "--timeout", "200")], ids=["time", "memory"])
def test_a_limit_ends_the_run_and_says_how_far_it_got(engine, limit):
    done = subprocess.run([*PROGRAM, *_HUGE, "--engine", engine, *limit], capture_output=True, text=True, timeout=250)
    assert done.returncode == 3 and f"{limit[0][2:6]}" in done.stderr and " while " in done.stderr
    assert "Traceback" not in done.stderr and not done.stdout


def test_a_terminal_shows_progress_and_ctrl_c_ends_the_run(engine):
    terminal = pexpect.spawn(
        PROGRAM[0],
        [*PROGRAM[1:], *_HUGE, "--engine", engine],
        timeout=120,
        env=os.environ | {"TERM": "xterm"},
        dimensions=(24, 150),
    )
    terminal.expect(r"exploring \([\d,]{7,} states so far")
    terminal.sendintr()
    terminal.expect(r"interrupted after [\d.]+ s while exploring \([\d,]+ states")
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 130


def test_one_long_cudd_call_can_be_stopped():
    """Under its worst order, this conjunction of two small diagrams would have 2^30 nodes."""
    script = """if True:
        from verij.diagrams.cudd import Manager
        from verij.limits import Limits, watching
        with watching(Limits()):
            manager = Manager()
            bits = [manager.variables[manager.new_variable(level)] for level in range(60)]
            halves = [manager.true, manager.true]
            for i in range(30):
                halves[i % 2] -= bits[i] ^ bits[30 + i]
            print(flush=True)
            halves[0] & halves[1]
    """
    process = subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    process.stdout.readline()
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=20)[1]
    assert "in _conjunction" in errors and "Interrupted" in errors


def test_without_cudd_it_says_so_once_and_still_answers(tmp_path):
    for package in ("verij_cudd", "dd"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("")
    command = [*PROGRAM, "synth", HIGHWAY, "-D", "LENGTH=4", "--engine", "symbolic", "-o", tmp_path / "c.json"]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(tmp_path)}, timeout=120
    )
    assert "951 states" in done.stdout and done.stderr.count("without CUDD") == 1
