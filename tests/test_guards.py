"""Guards are read back as conditions, and compared with the simulator's game search in every situation."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from commands import CASES, ROOT, answer, defines

from verij.diagrams.portable import diagram_of, sampled
from verij.model import Model
from verij.program.graph import Chooser
from verij.program.values import Composite, Constant, Primitive, member_path
from verij.simulation.execution import Execution
from verij.simulation.playback import Playback
from verij.simulation.stepper import Prospect
from verij.strategies.storage import load_supervisor
from verij.strategies.supervisor import supervised_set

_NAME = re.compile(r'old\([^ ]*\)|"[^"]*"(?:#\d+)?|[A-Za-z][\w.\[\]]*(?:\(\))?')

# The controller chooses before anything has changed, so a field is as in the state.
_QUEUE = """enum Kind { SMALL, LARGE } final List<Kind> queue = new ArrayList<>(); int load;
    @Controller int admit() { return VeriJ.random("admit", 0, 2); }
    void transition() {
        Kind kind = VeriJ.choose("kind", Kind.values());
        int first = admit(), second = VeriJ.NDChoice("again") ? admit() : 0;
        if (first > 0) queue.add(kind);
        if (second > 0 && !queue.isEmpty()) load += queue.remove(0) == Kind.LARGE ? 2 : 1;
        load = Math.max(load - first, 0);
    }"""


def _fields(value, path=""):
    if isinstance(value, Composite):
        yield from [(f"{path}.size()", len(value.members))] if value.is_sequence else []
        for key, member in value.members.items():
            yield from _fields(member, member_path(path, key))
    else:
        yield (
            path,
            value.value if isinstance(value, Primitive) else value.name if isinstance(value, Constant) else value,
        )


def _holds(rule, known):
    """A test of something that is not there is false."""

    def test(text):
        if found := re.fullmatch(r"(!?)has\((.*)\)", text):
            return (found[2] in known) != bool(found[1])
        is_named = lambda name: name in known.values() or re.fullmatch(r"[A-Z]+|\w+\[\d\]", name)  # noqa: E731
        if any(name not in known and not is_named(name) for name in _NAME.findall(text)):
            return False
        return eval(re.sub("^!", "not ", _NAME.sub(lambda name: repr(known.get(name[0], name[0])), text)))

    return all(map(test, rule.split(" && ")))


def _situations(playback, goal_ends_play):
    """The name of a controller's choice, what is known, and whether the value is forbidden."""
    start = Execution(playback, None)
    waiting = [start.finish()]
    for state in waiting:
        stepper, fields = playback.stepper(state), dict(_fields(playback.snapshot(state).root))
        scripts = [] if goal_ends_play and stepper.rank(state) == 0 else [[]]
        for script in scripts:
            (execution := Execution(playback, state)).take_all(script)
            if not execution.choice:
                waiting += {execution.finish()} - set(waiting)
                continue
            for value in stepper.options(execution.point):
                after = stepper.take(execution.point, value)
                if stepper.prospect(after) is Prospect.DROPPED:
                    continue
                is_forbidden = stepper.is_forbidden(execution.point, after)
                scripts += [] if is_forbidden else [[*script, value]]
                if execution.choice.chooser is Chooser.CONTROLLER:
                    known, turns = fields | {"true": True}, Counter()
                    for choice in (*execution.step.choices, execution.described(value)):
                        turns[choice.label] += 1
                        name = json.dumps(choice.label) + f"#{turns[choice.label]}" * (turns[choice.label] > 1)
                        known[name] = choice.shown or choice.value
                    yield name, known | {"value": known[name]}, is_forbidden


@pytest.mark.parametrize(
    ("folder", "parameters", "goal"),
    [
        (ROOT / "examples" / "catmouse", {"FLOORS": 2}, []),
        (ROOT / "examples" / "nim", {"HEAPS": 3, "SMALLEST": 2, "GAP": 1}, []),
        (CASES / "game-controller-assume", {}, []),
        (None, {}, ["--safe", "queue.size() <= 3 && load <= 2"]),
    ],
    ids=["catmouse", "nim", "pump", "queue"],
)
def test_a_guard_is_exact(write_model, tmp_path, engine, folder, parameters, goal):
    folder, file = folder or write_model(_QUEUE), tmp_path / "c.json"
    result = answer("synth", folder, *defines(**parameters), *goal, "--guards", "--engine", engine, "-o", file)
    guards = {each["choice"]: each for each in result["guards"]}
    model, supervisor = Model(folder, {name: str(each) for name, each in parameters.items()}), load_supervisor(file)
    found = model.attempt(
        lambda: list(_situations(Playback(model, supervised_set(model, supervisor)), "reach" in supervisor.goal))
    )
    for name, known, is_forbidden in found:
        known["level"] = known.get("level", 0) + known.get('"rain"', 0)  # the pump's has risen by then
        assert any(_holds(rule, known) for rule in guards[name]["rules"]) == (
            is_forbidden != guards[name]["rules_allow"]
        )
    for name, guard in guards.items():
        verdicts = [is_forbidden for own, _, is_forbidden in found if own == name]
        totals = [sum(each[key] for each in guard["values"].values()) for key in ("forbidden", "available")]
        assert totals == [sum(verdicts), len(verdicts)]
    assert any(is_forbidden for *_, is_forbidden in found)


def test_a_large_supervisor_is_described_from_a_sample(write_model):
    model = write_model("""boolean[] on = new boolean[30]; int level;
        @Controller boolean fills() { return VeriJ.NDChoice("fill"); }
        void transition() { if (fills()) level++; else if (level > 0) level--; on[VeriJ.random(0, 29)] ^= true; }""")
    result = answer("synth", model, "--safe", "level < 4", "--guards", "--engine", "symbolic")
    assert result["supervised_states"] > 2**30 > result["sampled_states"]
    assert result["guards"][0]["rules"] == ["value && level >= 3"]


def test_samples_are_uniform():
    numbers = np.array([0, 1, 2, 3, 9, 14])
    bits = sampled(diagram_of(6, 4, lambda place: numbers >> place & 1), 4, 6000, np.random.default_rng(1))
    counts = Counter(sum(each.astype(int) << place for place, each in enumerate(bits)).tolist())
    assert counts.keys() == set(numbers.tolist()) and all(abs(each - 1000) < 5 * 29 for each in counts.values())
