"""The states, errors and deadlocks of a model are those that a JVM finds by running every execution."""

import shutil
from dataclasses import replace

import pytest
from commands import HIGHWAY, ROOT
from generator import random_model
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from judge import assert_agrees

from verij import racing
from verij.program.graph import Assign
from verij.program.splitting import with_late_temporaries, with_split
from verij.symbolic.exploration import SymbolicExploration


@pytest.mark.parametrize("name", sorted(each.name for each in (ROOT / "tests" / "models").iterdir()))
def test_written_model(judge, tmp_path, name, engine):
    folder = shutil.copytree(ROOT / "tests" / "models" / name, tmp_path / name)
    judgement = judge(folder, "M", 3000)
    assert judgement.states, judgement.rejection
    assert_agrees(folder, judgement, engine)


@settings(max_examples=60)
@given(seed=st.integers(0, 10**6))
def test_random_model(judge, tmp_path_factory, seed):
    folder = tmp_path_factory.mktemp("random")
    (folder / "M.java").write_text(random_model(seed))
    judgement = judge(folder, "M", 300)
    assume(judgement.states)
    assert_agrees(folder, judgement, "explicit")
    assert_agrees(folder, judgement, "symbolic")


@settings(max_examples=30)
@given(seed=st.integers(10**6, 10**7))
def test_steps_rewritten_for_smaller_relations(judge, tmp_path_factory, monkeypatch, seed):
    def rewritten(task):
        step = with_late_temporaries(task.step) if seed % 2 else task.step
        assignments = [node for node in step.nodes if isinstance(node, Assign)]
        return SymbolicExploration(replace(task, step=with_split(step, assignments) if assignments else step))

    monkeypatch.setitem(racing.ENGINE_BY_NAME, "symbolic", rewritten)
    folder = tmp_path_factory.mktemp("random")
    (folder / "M.java").write_text(random_model(seed))
    judgement = judge(folder, "M", 300)
    assume(judgement.states)
    assert_agrees(folder, judgement, "symbolic")


@pytest.mark.parametrize(
    "folder", [HIGHWAY, *sorted((ROOT / "examples" / "highway-variants").glob("*/"))], ids=lambda f: f.name
)
@pytest.mark.parametrize(
    "parameters",
    [
        {"LANES": 1, "LENGTH": 7, "MAX_SPEED": 3, "MIN_DELAY": 1},
        {"LANES": 2, "LENGTH": 4, "MIN_SPEED": 2, "MAX_SPEED": 3, "MIN_DELAY": 1},
    ],
    ids=["one lane, three speeds", "fast and dense"],
)
def test_highway_with_other_speeds_and_delays(judge, tmp_path, folder, parameters, engine):
    copy = shutil.copytree(folder, tmp_path / "road")
    (main,) = (each for each in copy.glob("*.java") if "void transition" in each.read_text())
    text = main.read_text()
    for name, value in parameters.items():
        before, _, after = text.partition(f"int {name} = ")
        text = f"{before}int {name} = {value}{after[after.index(';') :]}"
    main.write_text(text)
    judgement = judge(copy, main.stem, 30_000)
    assert len(judgement.states) > 500, judgement.rejection
    assert_agrees(copy, judgement, engine)


def test_the_comparison_notices_a_difference(judge, write_model):
    judgement = judge(write_model("int x; void transition() { x = (x + 1) % 3; }"), "M", 100)
    with pytest.raises(AssertionError):
        assert_agrees(write_model("int x; void transition() { x = (x + 2) % 6; }"), judgement, "explicit")
