"""Seeded random games, against solvers that follow the definitions, and random plants against libFAUDES."""

import math
import random
import re
from itertools import product

import faudes
import pytest
from commands import answer, properties

_SIZE = 6
_STATES = frozenset(range(_SIZE))


def _step(chance, depth=0):
    """A tree: a player and its moves, or an end."""
    if depth and chance.random() < 0.28 * depth:
        return chance.choice([*_STATES, *_STATES, "drop", "drop", "fail"])
    player = chance.choice(["we", "we", "we", "they", "they", "luck"])
    return player, [_step(chance, depth + 1) for _ in range(chance.choice([1, 2, 2, 3]))]


def _java(step):
    if not isinstance(step, tuple):
        return {"drop": "VeriJ.assume(false);", "fail": "assert false;"}.get(step, f"s = {step};")
    cases = " ".join(f"case {index} -> {{ {_java(move)} }}" for index, move in enumerate(step[1]))
    return f"switch ({step[0]}({len(step[1])})) {{ {cases} }}"


def _members(steps):
    cases = " ".join(f"case {state} -> {{ {_java(step)} }}" for state, step in enumerate(steps))
    return f"""int s; void transition() {{ switch (s) {{ {cases} }} }}
        int they(int n) {{ return VeriJ.random(0, n - 1); }} @Controller int we(int n) {{ return they(n); }}
        int luck(int n) {{ return VeriJ.uniform(0, n - 1); }}"""


def _among(states):
    return " || ".join([f"s == {state}" for state in sorted(states)] or ["false"])


def _is_torn(step):
    return step[0] == "luck" and len({_distance(move, {}) is None for move in step[1]}) > 1


def _distance(step, ranks):
    """None if the step is dropped whatever is chosen."""
    if not isinstance(step, tuple):
        return None if step == "drop" else ranks.get(step, math.inf)
    available = [each for move in step[1] if (each := _distance(move, ranks)) is not None]
    return math.inf if _is_torn(step) else (min if step[0] == "we" else max)(available, default=None)


def _ends(step, ranks):
    """Of the executions in which the controller makes its best moves."""
    if not isinstance(step, tuple):
        return {step} - {"drop"}
    moves = [move for move in step[1] if step[0] != "we" or _distance(move, ranks) == _distance(step, ranks)]
    return {"fail"} if _is_torn(step) else {end for move in moves for end in _ends(move, ranks)}


def _outcomes(step):
    return {end for move in step[1] for end in _outcomes(move)} if isinstance(step, tuple) else {step} & _STATES


def _closure(start, successors):
    found = set(start)
    while new := {each for state in found for each in successors(state)} - found:
        found |= new
    return found


def _winning(steps, safe, marked):
    """By brute force: the union of all sets that the controller can stay in, and reach a marked state from."""
    found = set()
    for flags in product([False, True], repeat=len(safe)):
        ranks = {state: 0 for state, flag in zip(sorted(safe), flags, strict=True) if flag}
        moves = {state: _ends(steps[state], ranks) for state in ranks}
        if all(each <= ranks.keys() for each in moves.values()) and (
            marked is None or all(_closure([state], moves.get) & marked for state in ranks)
        ):
            found |= ranks.keys()
    return dict.fromkeys(found, 0)


def _ranks(steps, safe, goal):
    ranks = dict.fromkeys(goal, 0)
    for rank in range(1, _SIZE):
        ranks |= {s: rank for s in safe - ranks.keys() if _distance(steps[s], ranks) not in (None, math.inf)}
    return ranks


def _assert_closed_loop(model, file, engine, moves, *formulas):
    states = _closure([0], moves.get)
    formulas += tuple(f"AG (s == {s} => (AX ({_among(moves[s])})))" for s in states)
    formulas += tuple(f"EF (s == {s} && (EX s == {t}))" for s in states for t in moves[s])
    answer("check", model, "--controller", file, *properties(*formulas), "--engine", engine)


def _assert_defeat(result, steps, winning, unsafe, marked=None):
    """Every move of the environment keeps its win, whatever the controller might have done after it."""
    trace = result["trace"]
    states = [state["s"] for state in trace["states"]]
    assert states[0] == 0 and winning.keys().isdisjoint(states)
    for state, recorded in zip(states, trace["steps"][1:], strict=False):
        step = steps[state]
        for choice in recorded["choices"]:
            assert _distance(step := step[1][choice["value"]], winning) == math.inf
    if result["loss"] == "blocked":
        assert _closure(states[-1:], lambda s: _outcomes(steps[s]) - unsafe).isdisjoint(marked)
    assert result["loss"] in (("unsafe", "error", "blocked") if marked else ("unsafe", "error", "never"))
    assert (result["loss"] == "unsafe") == (states[-1] in unsafe)
    assert (result["loss"] == "error") == ("forced_error" in result)
    assert result["loss"] != "never" or trace["loop"] is not None or _distance(steps[states[-1]], {}) is None


@pytest.mark.parametrize("seed", range(36))
def test_safety_and_nonblocking(write_model, tmp_path, engine, seed):
    chance = random.Random(f"{engine} {seed}")
    steps, unsafe = [_step(chance) for _ in _STATES], set(chance.sample(range(1, _SIZE + 1), 1))
    marked = set(chance.sample(sorted(_STATES), 2)) if seed % 3 else None
    model, file, winning = write_model(_members(steps)), tmp_path / "c.json", _winning(steps, _STATES - unsafe, marked)
    goal = ["--safe", f"!({_among(unsafe)})", *([] if marked is None else ["--marked", _among(marked)])]
    result = answer("synth", model, *goal, "--engine", engine, "-o", file, "--verify", status=0 if 0 in winning else 1)
    if 0 not in winning:
        _assert_defeat(result, steps, winning, unsafe, marked)
        return
    moves = {s: _ends(steps[s], winning) or {s} for s in winning}
    assert result["supervised_states"] == len(_closure([0], moves.get))
    _assert_closed_loop(model, file, engine, moves)


@pytest.mark.parametrize("seed", range(36))
def test_reachability(write_model, tmp_path, engine, seed):
    chance = random.Random(f"reach {engine} {seed}")
    steps, unsafe = [_step(chance) for _ in _STATES], set(chance.sample(range(1, 2 * _SIZE), 1))
    goal = set(chance.sample(range(1, _SIZE), chance.choice([1, 2, 2])))
    model, file, ranks = write_model(_members(steps)), tmp_path / "c.json", _ranks(steps, _STATES - unsafe, goal)
    options = ["--safe", f"!({_among(unsafe)})", "--reach", _among(goal), "--engine", engine, "-o", file, "--verify"]
    result = answer("synth", model, *options, status=0 if 0 in ranks else 1)
    assert result.get("steps_needed") == ranks.get(0)
    if 0 not in ranks:
        _assert_defeat(result, steps, ranks, unsafe)
        return
    stored = {s: ranks[s] for s in _closure([0], lambda s: set() if s in goal else _ends(steps[s], ranks))}
    moves = {s: _ends(step, stored) or {s} for s, step in enumerate(steps)} | {"fail": set()}
    if "fail" in _closure([0], moves.get):
        assert "error" in answer("check", model, "--controller", file, "--engine", engine, status=1)
    else:
        _assert_closed_loop(model, file, engine, moves, f"A[!({_among(unsafe)}) U {_among(goal)}]")


_PLANT_STATES, _EVENTS, _CONTROLLABLE = 14, 5, 3


def _automaton(table, states, marked):
    """Its events also name the state that they leave, so that a supervisor's transitions are known by them alone."""
    made = faudes.System()
    for state in states:
        made.InsState(state + 1)
    for state, event in product(range(_PLANT_STATES), range(_EVENTS)):
        name = f"e{state}_{event}"
        (made.InsControllableEvent if event < _CONTROLLABLE else made.InsUncontrollableEvent)(name)
        if state in states and table[state][event] in states:
            made.SetTransition(state + 1, made.EventIndex(name), table[state][event] + 1)
    for state in marked & states:
        made.SetMarkedState(state + 1)
    made.SetInitState(1)
    return made


@pytest.mark.parametrize("seed", range(20))
def test_the_same_supervisor_as_libfaudes(write_model, tmp_path, engine, seed):
    chance, states = random.Random(f"plant {engine} {seed}"), set(range(_PLANT_STATES))
    table = [
        [
            chance.randrange(_PLANT_STATES) if chance.random() < (0.55 if e < _CONTROLLABLE else 0.25) else -1
            for e in range(_EVENTS)
        ]
        for _ in states
    ]
    unsafe, marked = set(chance.sample(range(1, _PLANT_STATES), 2)), set(chance.sample(sorted(states), 2))
    supervisor = faudes.System()
    faudes.SupCon(_automaton(table, states, marked), _automaton(table, states - unsafe, marked), supervisor)
    allowed = {tuple(map(int, each)) for each in re.findall(r"e(\d+)_(\d+)", supervisor.UsedEvents().ToString())}

    rows = ", ".join(f"{{{', '.join(map(str, row))}}}" for row in table)
    model = write_model(f"""static final int[][] NEXT = {{{rows}}}; int s;
        @Controller boolean enables() {{ return VeriJ.NDChoice(); }}
        void transition() {{
            int event = VeriJ.random(0, {_EVENTS - 1}); VeriJ.assume(NEXT[s][event] >= 0);
            if (event >= {_CONTROLLABLE} || enables()) {{ VeriJ.event(s + "_" + event); s = NEXT[s][event]; }}
        }}""")
    options = [
        "--safe",
        f"!({_among(unsafe)})",
        "--marked",
        _among(marked),
        "--engine",
        engine,
        "-o",
        tmp_path / "c.json",
    ]
    result = answer("synth", model, *options, status=0 if supervisor.Size() else 1)
    assert result.get("supervised_states", 0) == supervisor.Size()
    if supervisor.Size():
        existing = [(s, e) for s in states for e in range(_EVENTS) if table[s][e] >= 0]
        formulas = [f'{"!" * (each not in allowed)}(mu Z. (<"{each[0]}_{each[1]}">true) || <->Z)' for each in existing]
        answer("check", model, "--controller", tmp_path / "c.json", *properties(*formulas), "--engine", engine)
