"""Random small models against exact solutions. The bounds must hold the exact value, and be as narrow as promised."""

import json
from collections import ChainMap
from fractions import Fraction

import numpy as np
import pytest
from chances import markovs
from commands import properties, run
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import Edge, Reading, System, text
from scipy.linalg import expm

from verij.explicit import process
from verij.logic import grounds
from verij.sparse import averages, chains, elimination, equations, lumping, transitions

_EXAMPLES = 10


@pytest.fixture(params=["explicit", "symbolic", "iterating", "mtbdd"])
def route(request, monkeypatch):
    """The last two take the ways that only large models would."""
    if request.param == "mtbdd":
        monkeypatch.setattr(grounds, "BYTES_A_STATE", 2**60)
    if request.param == "iterating":
        lazy = elimination.Effort(0, 1, 0)
        monkeypatch.setattr(chains.Chain.__init__, "__defaults__", (lazy,))
        monkeypatch.setattr(averages, "MODEST", lazy)
        monkeypatch.setattr(process, "MANY_ENTRIES", 0)
        monkeypatch.setattr(equations, "FEW_VERTICES", 0)
        monkeypatch.setattr(transitions, "_WORTH_THREADS", 8)
        monkeypatch.setattr(lumping, "_GAIN", 1)
    return request.param


def _compare(folder, route, expected, slack=0):
    """From each formula to its value in each state."""
    engine = "symbolic" if route in ("symbolic", "mtbdd") else "explicit"
    result = run("check", folder, "--engine", engine, "--json", *properties(*map("filter(print, {})".format, expected)))
    if route == "mtbdd" and "needs the model as a sparse matrix" in result.stderr:
        return
    assert result.exit_code in (0, 1), result.output
    for (formula, values), found in zip(expected.items(), json.loads(result.stdout)["results"], strict=True):
        for value, got in zip(values, found.get("measured", found)["states"], strict=True):
            if isinstance(value, bool):
                assert got["value"] is value, (formula, got)
            else:
                low, high = map(float, got["bounds"])
                assert low - slack <= value <= high + slack, (formula, float(value), got)
                tolerance = slack + 1e-5 * formula.endswith(" - 0")
                assert float(got["value"]) == pytest.approx(float(value), rel=1e-6, abs=tolerance), (formula, got)


def _thresholds(operator, path, values):
    return {
        f"{operator}>0 [{path}]": [each > 0 for each in values],
        f"{operator}>=1 [{path}]": [each == 1 for each in values],
    }


def _bounded_until(model, pick, low, high, last=None):
    values = last or [Fraction(s in model.q) for s in model.states]
    for turn in range(high, 0, -1):
        after = model.stepped(pick, values)
        values = [1 if turn > low and s in model.q else after[s] * (s in model.p) for s in model.states]
    return values


@settings(max_examples=_EXAMPLES)
@given(model=markovs() | markovs(choices=2) | markovs(choices=2), is_max=st.booleans())
def test_probabilities(write_model, route, model, is_max):
    pick, other, operator = (max, min, "Pmax") if is_max else (min, max, "Pmin")
    until = model.best(pick, lambda chain: chain.until(model.p, model.q))
    paths = {
        "p() U q()": until,
        "G !q()": [1 - each for each in model.best(other, lambda chain: chain.until(set(model.states), model.q))],
        "p() U[1,3] q()": _bounded_until(model, pick, 1, 3),
        "p() U>=2 q()": _bounded_until(model, pick, 2, 2, until),
        "!(p() U<=4 q())": [1 - each for each in _bounded_until(model, other, 0, 4)],
        "X q()": model.stepped(pick, [s in model.q for s in model.states]),
        "X (p() U q())": model.stepped(pick, until),
    }
    expected = {f"{operator}=? [{path}]": values for path, values in paths.items()}
    for path, values in paths.items():
        expected |= _thresholds(operator, path, values)
    _compare(write_model(model.members()), route, expected)


@settings(max_examples=_EXAMPLES)
@given(
    model=markovs(least_reward=-2) | markovs(choices=2) | markovs(choices=2, least_reward=-2, is_acyclic=True),
    is_max=st.booleans(),
)
def test_rewards(write_model, route, model, is_max):
    pick, direction = (max, "max") if is_max else (min, "min")
    total, later = [0] * len(model.states), list(model.amounts)
    for _ in range(4):
        total, later = model.stepped(pick, total, 1), model.stepped(pick, later)
    target = (
        model.q
        if len(model.chains()) == 1 or "-" not in model.members().replace("->", "")
        else model.q | set(model.states[-2:])
    )
    goal = " || ".join(f"s == {each}" for each in target)
    expected = {'R{"r"}%s=? [C<=4]': total, "R{AMOUNTS[s]}%s=? [I=4]": later}
    for name, is_of_steps in (('"r"', True), ("AMOUNTS[s]", False)):
        totals = [chain.reward(chain.earned(is_of_steps), target) for chain in model.chains()]
        expected[f"R{{{name}}}%s=? [F {goal}]"] = list(map(pick, zip(*totals, strict=True)))
    _rewarded(write_model, route, model, {formula % direction: values for formula, values in expected.items()})


def _rewarded(write_model, route, model, expected, slack=0):
    members = model.members().replace("void transition() {", 'void transition() { if (s < 0) VeriJ.reward("r", 1);')
    is_signed = min(*model.amounts, *(o.reward for each in model.actions for action in each for o in action), 0) < 0
    _compare(
        write_model(members),
        route,
        {formula + " - 0" * is_signed: values for formula, values in expected.items()},
        slack,
    )


@settings(max_examples=_EXAMPLES)
@given(
    model=markovs(least_reward=-2)
    | markovs(choices=2)
    | markovs(choices=2, least_reward=-2)
    | markovs(is_continuous=True),
    is_max=st.booleans(),
)
def test_the_long_run(write_model, route, model, is_max):
    pick, direction = (max, "max") if is_max else (min, "min")
    expected = {
        f'R{{"r"}}{direction}=? [S]': model.best(pick, lambda chain: chain.average(chain.earned(True))),
        f"R{{AMOUNTS[s]}}{direction}=? [S]": model.best(pick, lambda chain: chain.average(chain.earned(False))),
        f"S{direction}=? [q()]": model.best(
            pick, lambda chain: chain.average([(s in model.q) * model.time(s) for s in model.states])
        ),
    }
    _rewarded(write_model, route, model, expected)
    _compare(
        write_model(model.members()), route, _thresholds(f"S{direction}", "q()", expected[f"S{direction}=? [q()]"])
    )


@settings(max_examples=_EXAMPLES)
@given(model=markovs(is_continuous=True, least_reward=-2).filter(lambda model: any(model.actions)))
def test_continuous_time_against_the_matrix_exponential(write_model, route, model):
    (chain,), size = model.chains(), len(model.states)
    generator = np.zeros((size, size))
    for s, row in enumerate(chain.rows):
        for p, t, _ in row:
            generator[s, t] += p / model.time(s)
            generator[s, s] -= p / model.time(s)
    p, q = (np.array([s in each for s in model.states]) * 1.0 for each in (model.p, model.q))
    soon = expm(generator * (p * (1 - q))[:, None] * 0.5) @ q
    earning = np.array([float(r / model.time(s)) for s, r in enumerate(chain.earned(True))])
    with_total = np.block([[generator, earning[:, None]], [np.zeros((1, size + 1))]])
    paths = {
        "p() U<=0.5 q()": soon,
        "p() U[0.25,0.75] q()": expm(generator * p[:, None] * 0.25) @ (p * soon),
        "p() U>=0.25 q()": expm(generator * p[:, None] * 0.25) @ (p * np.array(chain.until(model.p, model.q), float)),
        "!(p() U<=0.5 q())": 1 - soon,
    }
    expected = {
        "R{AMOUNTS[s]}=? [I=1.5]": expm(generator * 1.5) @ model.amounts,
        'R{"r"}=? [C<=1.5]': expm(with_total * 1.5)[:size, size],
        "R{AMOUNTS[s]}=? [F q()]": chain.reward(chain.earned(False), model.q),
        'R{"r"}=? [F q()]': chain.reward(chain.earned(True), model.q),
    }
    _rewarded(write_model, route, model, expected | {f"P=? [{path}]": values for path, values in paths.items()}, 1e-12)
    rounded = {path: [round(float(each), 12) for each in values] for path, values in paths.items()}
    _compare(write_model(model.members()), route, ChainMap(*(_thresholds("P", *each) for each in rounded.items())))


_BOUNDS = st.sampled_from([(0, None)] * 5 + [(0, 1), (0, 2), (1, 2), (2, None)])


def _paths(unary, bounded):
    return st.recursive(
        st.sampled_from(["p()", "q()"]),
        lambda inner: (
            st.tuples(st.sampled_from(["!", *unary]), inner)
            | st.tuples(st.sampled_from(["&&", "||", "<=>"]), inner, inner)
            | st.tuples(st.sampled_from(bounded), inner, inner, _BOUNDS)
        ),
        max_leaves=5,
    )


@settings(max_examples=2 * _EXAMPLES)
@given(model=markovs(is_acyclic=True), formula=_paths("X", "FGUR"))
def test_ltl_against_every_run(write_model, route, model, formula):
    (chain,), ends = model.chains(), model.states[-2:]
    reading = Reading(System(model.actions, frozenset(), model.p, model.q, False), None, 0)

    def probability(states):
        if states[-1] in states[:-1]:
            loop, steps = states.index(states[-1]) + 1, tuple(map(Edge, states))
            return Fraction(reading.on_run(formula, steps[:loop], steps[loop:])[0])
        return sum(p * probability([*states, t]) for p, t, _ in chain.rows[states[-1]])

    assert all(len(chain.rows[each]) == 1 for each in ends)
    values = [probability([s]) for s in model.states]
    _compare(
        write_model(model.members()),
        route,
        {f"P=? [{text(formula)}]": values} | _thresholds("P", text(formula), values),
    )


@settings(max_examples=_EXAMPLES)
@given(model=markovs())
def test_ltl_about_what_recurs(write_model, route, model):
    (chain,), p, q = model.chains(), model.p, model.q

    def has_step(bottom, sources, targets):
        return any(t in targets for s in bottom & sources for _, t, _ in chain.rows[s])

    tests = {
        "G F q()": lambda bottom: bottom & q,
        "F G p()": lambda bottom: bottom <= p,
        "(G F q()) => (G F !p())": lambda bottom: not bottom & q or bottom - p,
        "G F (p() && (X q()))": lambda bottom: has_step(bottom, p, q),
        "F G (p() U q())": lambda bottom: bottom <= p | q and bottom & q,
    }
    _compare(
        write_model(model.members()), route, {f"P=? [{path}]": chain.ending_in(test) for path, test in tests.items()}
    )
