"""The emitted class runs in closed loop with the model on a JVM, and is compared with the simulator's game search."""

import json
import re
import shutil
import subprocess

import pytest
from commands import CASES, HIGHWAY, ROOT, answer, refusal
from judge import compile_java

from verij.model import Model
from verij.program.graph import Choose, Drop
from verij.simulation.playback import Playback
from verij.strategies.storage import load_supervisor
from verij.strategies.supervisor import supervised_set

_ARITHMETIC = r"""import verij.*;
@Objective(safe = "level < 9 && !note.equals(\"*/ \\\\u000a\") &&\n true")
public class Mixer {
    int level; long parity = -1; byte small = 126; double heat; String note = "\"; System.exit(1); // é \\u0022\n";
    void transition() {
        int share = VeriJ.weighted(1, 0, level % 2, 2);
        heat = Math.min(Math.sqrt(heat + share), 1.0) * (VeriJ.flip(0.5) ? 1 : 0);
        level = Math.max(level + share - (share == 0 ? 0 : pour() / share) - (int) (float) heat, 0);
        while (level > 11) level = (level >>> 1) + 4;
        parity = -parity << (level >> 9);
        small = small < 0 ? 127 : (byte) (small + 1);
        note = level == 7 ? "*/ \\u000a" : note;
    }
    @Controller int pour() { int amount = VeriJ.random("${data}", -1, 12); VeriJ.assume(amount != 5); return amount; }
}"""
# A model, its class, parameters, and the number of supervised states where an independent source gives it.
_MODELS = [
    (HIGHWAY, "Highway", {"LENGTH": 4}, 951),
    (ROOT / "examples" / "catmouse", "Tower", {"FLOORS": 3}, 199),
    (ROOT / "examples" / "nim", "Nim", {"HEAPS": 3, "SMALLEST": 3, "GAP": 1}, None),
    (CASES / "game-error-in-synthesis", "Loader", {}, 5),
    (ROOT / "tests" / "formats", "Depot Van", {}, None),
    (None, "Mixer", {}, None),
]


@pytest.fixture(scope="module")
def runtime(java, tmp_path_factory):
    compile_java(classes := tmp_path_factory.mktemp("runtime"))
    return classes


def _with_parameters(source, folder, parameters):
    folder.mkdir()
    for file in source.glob("*.java"):
        text = file.read_text()
        for name, value in parameters.items():
            text = re.sub(rf"(static final \w+ {name} = )[^;]*", rf"\g<1>{value}", text)
        (folder / file.name).write_text(text)


def _allowed(stepper, point):
    if not isinstance(point.node, Choose):
        return [] if isinstance(point.node, Drop) else [[]]
    onward = [(value, stepper.take(point, value)) for value in stepper.options(point)]
    kept = [(value, after) for value, after in onward if not stepper.is_forbidden(point, after)]
    return [[value, *rest] for value, after in kept for rest in _allowed(stepper, after)]


def _state_after(playback, known, depth, answers):
    """Each state that the JVM prints is one step from an earlier one."""
    start = next((size for size in range(len(answers) + 1) if (depth - 1, *answers[:size]) in known), 0)
    stepper = playback.stepper(state := known.get((depth - 1, *answers[:start])))
    point = stepper.begin(playback.values_before(state))
    for value in answers[start:]:
        point = stepper.take(point, value)
    known[depth, *answers] = stepper.outcome(point)
    return stepper.outcome(point)


@pytest.mark.parametrize(("source", "names", "parameters", "count"), _MODELS, ids=[each[1] for each in _MODELS])
def test_it_allows_what_the_supervisor_does(runtime, tmp_path, engine, source, names, parameters, count):
    folder, file = tmp_path / "model", tmp_path / "c.json"
    _with_parameters(source or tmp_path, folder, parameters)
    if source is None:
        (folder / "Mixer.java").write_text(_ARITHMETIC, encoding="utf-8")
    answer("synth", folder, "--engine", engine, "--emit", "java", "-o", tmp_path / "Sup.java")
    answer("synth", folder, "-o", file)
    assert (tmp_path / "Sup.java").read_text().isascii() and "import" not in (tmp_path / "Sup.java").read_text()
    sources = [tmp_path / "Sup.java", ROOT / "tests" / "jvm" / "Loop.java", *folder.glob("*.java")]
    quick = "-J-XX:TieredStopAtLevel=1"
    subprocess.run(["javac", quick, "-encoding", "UTF-8", "-cp", runtime, "-d", tmp_path, *sources], check=True)
    command = ["java", quick[2:], "-ea", "-cp", f"{runtime}:{tmp_path}", "Loop", *names.split()]
    *lines, allocated = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    assert allocated == "allocated\t0"

    model, supervisor = Model(folder), load_supervisor(file)
    rows = [(kind, *map(json.loads, rest)) for kind, *rest in (line.split("\t") for line in lines)]

    def compare():
        playback, known = Playback(model, supervised_set(model, supervisor)), {}
        for kind, depth, answers, *ways in rows:
            stepper = playback.stepper(state := _state_after(playback, known, depth, answers))
            if kind == "outside":
                assert "reach" in supervisor.goal and stepper.rank(state) == 0
            else:
                assert stepper.rank(state) is not None and ways == [_allowed(stepper, stepper.begin(state))]
        return len(set(known.values()))

    assert model.attempt(compare) == len(rows) == supervisor.states == (count or supervisor.states)


def test_it_never_replaces_or_joins_a_models_source(tmp_path):
    folder = shutil.copytree(CASES / "game-controller-assume", tmp_path / "pump")
    (tmp_path / "Mine.java").write_text("class Mine { }")
    for target, words in (
        (folder / "Pump.java", "part of the model"),
        (folder, "part of the model"),
        (tmp_path / "Mine.java", "not a supervisor"),
        (tmp_path / "class.java", "cannot be the name"),
        (tmp_path / "missing" / "S.java", "cannot write"),
    ):
        assert words in refusal("synth", folder, "--emit", "java", "-o", target)["message"]
    assert (tmp_path / "Mine.java").read_text() == "class Mine { }"
    for _ in range(2):
        answer("synth", folder, "--emit", "java", "-o", tmp_path / "c.json")
    assert {each.name for each in tmp_path.iterdir()} == {"pump", "Mine.java", "c.json", "PumpSupervisor.java"}
