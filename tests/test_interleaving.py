"""Chaining, and the order of the variables, on processes that interleave."""

from itertools import groupby

import pytest
from commands import ROOT, answer, defines, properties

from verij.engines import explore
from verij.model import Model
from verij.symbolic.arrangement import arranged
from verij.symbolic.exploration import SymbolicExploration

# The dining philosophers with all forks declared before all phases, the worst order for a diagram.
_PHILOSOPHERS = """static final int N = 3, THINKING = 0, HUNGRY = 1, HAS_LEFT = 2, HAS_RIGHT = 3, EATING = 4;
    static final boolean STRICT = false;
    boolean[] taken = new boolean[N]; int[] phase = new int[N];
    void take(int fork, int i, int next) { VeriJ.assume(!taken[fork]); taken[fork] = true; phase[i] = next; }
    void transition() {
        int i = VeriJ.random(0, N - 1), right = (i + 1) % N;
        switch (phase[i]) {
            case THINKING -> phase[i] = HUNGRY;
            case HUNGRY -> { if (VeriJ.NDChoice()) take(i, i, HAS_LEFT); else take(right, i, HAS_RIGHT); }
            case HAS_LEFT -> take(right, i, EATING);
            case HAS_RIGHT -> take(i, i, EATING);
            default -> {
                assert !STRICT || phase[(i + 2) % N] != EATING || phase[(i + 4) % N] != EATING;
                taken[i] = taken[right] = false;
                phase[i] = THINKING;
            }
        }
    }"""


def _lucas(index):
    a, b = 2, 1
    for _ in range(index):
        a, b = b, a + b
    return a


@pytest.fixture
def sweeps(monkeypatch):
    """The explorations that have chained."""
    found, chain = [], SymbolicExploration._chain
    monkeypatch.setattr(SymbolicExploration, "_chain", lambda self: (found.append(self), chain(self)))
    return found


def test_separate_arrays_get_a_good_order(write_model, sweeps):
    count = 40
    model = Model(write_model(_PHILOSOPHERS), {"N": str(count)})
    space = model.attempt(lambda: explore(model, "symbolic")).space
    assert (space.count(space.states), space.count(space.deadlocks)) == (_lucas(3 * count), 2)
    # In the declared order it would need a node for each set of taken forks.
    assert space.states.size < 100 * count and sweeps


def test_a_pipeline_s_buffers_stand_between_its_machines():
    machines = 12
    model = Model(ROOT / "benchmarks/models/line", {"MACHINES": str(machines)})
    step = model.compilation().step
    owners = [owner for owner, _ in groupby(slot.name.partition("[")[0] for slot in arranged(step))]
    assert len(owners) > machines  # as declared, all buffers come before all machines
    space = model.attempt(lambda: explore(model, "symbolic")).space
    assert space.count(space.states) == 3**machines * (3 * 2) ** (machines - 1)  # modes; parts, spilled or not


def test_an_error_met_while_chaining_has_a_shortest_trace(write_model, sweeps):
    options = [*defines(N=7, STRICT=True), "--engine", "symbolic"]
    states = answer("check", write_model(_PHILOSOPHERS), *options, status=1)["error"]["trace"]["states"]
    assert sweeps
    assert len(states) - 1 == 3 * 3  # three must eat, and each takes three steps to
    assert sorted(states[-1][f"phase[{i}]"] for i in range(7)) == [0] * 4 + [4] * 3


def test_broken_invariants_have_shortest_traces_after_chaining(write_model, sweeps):
    formulas = properties("AG !deadlock", "AG VeriJ.count(p -> p == EATING, phase) < 4")
    found = answer("check", write_model(_PHILOSOPHERS), *defines(N=12), *formulas, "--engine", "symbolic", status=1)
    assert sweeps
    assert [len(each["trace"]["states"]) - 1 for each in found["results"]] == [2 * 12, 3 * 4]
