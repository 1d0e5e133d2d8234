import itertools

import pytest
from commands import answer, properties, refusal, run
from graphs import graphs
from hypothesis import given, settings
from hypothesis import strategies as st

_BOUNDS = st.sampled_from([(0, None)] * 4 + [(0, 0), (0, 2), (1, 3), (2, None), (2, 2)])
_FORMULAS = st.recursive(
    st.sampled_from(["p()", "q()", "init", "deadlock"]),
    lambda inner: (
        st.tuples(st.just("!"), inner)
        | st.tuples(st.sampled_from(["&&", "||", "=>", "<=>"]), inner, inner)
        | st.tuples(st.sampled_from("AE"), st.sampled_from("XFGURW"), inner, inner, _BOUNDS)
    ),
    max_leaves=5,
)


def _text(formula):
    match formula:
        case ("!", a):
            return f"!({_text(a)})"
        case (connective, a, b):
            return f"({_text(a)}) {connective} ({_text(b)})"
        case (quantifier, operator, a, b, (low, high)):
            bound = (
                ""
                if operator in "XW" or (low, high) == (0, None)
                else f">={low}"
                if high is None
                else f"[{low},{high}]"
            )
            return f"{quantifier}[{f'({_text(a)}) ' if operator in 'URW' else ''}{operator}{bound} ({_text(b)})]"
    return formula


def _lassos(graph, start, length):
    """Every run that closes a loop within this many states: enough, on small graphs, to decide any path operator."""
    paths = [[start]]
    for _ in range(length):
        yield from ((path, loop) for path in paths for loop, state in enumerate(path) if state in graph.next(path[-1]))
        paths = [[*path, state] for path in paths for state in graph.next(path[-1])]


def _on_run(operator, left, right, bounds, path, loop):
    states = list(itertools.islice(itertools.chain(path, itertools.cycle(path[loop:])), 2 * len(path) + 5))
    low, high = (0, None) if operator == "W" else bounds

    def until(a, b):
        return any(
            b(states[k]) and all(map(a, states[:k])) for k in range(low, len(states) if high is None else high + 1)
        )

    match operator:
        case "X":
            return states[1] in right
        case "F" | "U":
            return until(lambda s: operator == "F" or s in left, right.__contains__)
        case "G" | "R":
            return not until(lambda s: operator == "G" or s not in left, lambda s: s not in right)
    return until(left.__contains__, right.__contains__) or left.issuperset(states)


def _holds_in(graph, formula, runs):
    everything = set(runs)
    match formula:
        case ("!", a):
            return everything - _holds_in(graph, a, runs)
        case (connective, a, b):
            a, b = _holds_in(graph, a, runs), _holds_in(graph, b, runs)
            return {"&&": a & b, "||": a | b, "=>": (everything - a) | b, "<=>": everything - (a ^ b)}[connective]
        case (quantifier, operator, a, b, bounds):
            a, b, combine = _holds_in(graph, a, runs), _holds_in(graph, b, runs), all if quantifier == "A" else any
            return {s for s in everything if combine(_on_run(operator, a, b, bounds, *each) for each in runs[s])}
    stuck = {state for state in everything if not graph.successors[state]}
    return set({"p()": graph.p, "q()": graph.q, "init": graph.initial, "deadlock": stuck}[formula])


@settings(max_examples=120)
@given(graph=graphs(4), formulas=st.lists(_FORMULAS, min_size=4, max_size=4), is_fair=st.booleans())
def test_random_formulas_against_all_short_runs(write_model, engine, graph, formulas, is_fair):
    runs = {
        state: [(path, loop) for path, loop in _lassos(graph, state, 7) if not is_fair or graph.q & set(path[loop:])]
        for state in range(len(graph.successors))
    }
    arguments = ["check", write_model(graph.members()), "--engine", engine, *properties(*map(_text, formulas))]
    arguments += ["--fairness", "q()"] * is_fair
    if not all(runs[state] for state in graph.initial):
        assert refusal(*arguments)["code"] == "no-fair-run"
        return
    expected = [_holds_in(graph, formula, runs).issuperset(graph.initial) for formula in formulas]
    results = answer(*arguments, status=0 if all(expected) else 1)["results"]
    assert [each["holds"] for each in results] == expected
    for formula, result in zip(formulas, results, strict=True):
        if trace := result.get("trace"):
            path, loop = [state["s"] for state in trace["states"]], trace["loop"]
            assert path[0] in graph.initial and (path[0] in _holds_in(graph, formula, runs)) == result["holds"]
            assert all(b in graph.next(a) for a, b in itertools.pairwise(path + ([] if loop is None else [path[loop]])))
            assert loop is None or not is_fair or graph.q & set(path[loop:])


_COUNTER = """int x; int F; List<Integer> xs = new ArrayList<>(); static final int T = 2;
    void transition() { x = Math.min(x + 1, 5); }"""


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("x = 0", True),
        ("AF x == 5 && x > 4", True),
        ("AG x == 0 -> x < 1 | false", True),
        ("false => false => false", True),
        ("false && true | true", True),
        ("AG (x & 8) == 0 & (x | 8) > 7", True),
        ("AG xs.isEmpty() | xs.get(0) > 0", True),
        ("AG (!init || deadlock || x == 0)", True),
        ("AG (init => 1 / (1 - x) == 1)", True),
        ("AG forall(i -> i != x | i < 6, 0, 9)", True),
        ("AG this.F == 0 && F == 0", True),
        ("AF<=T * 2 + 1 x == 5", True),
        ("AF<=T (x == 5)", False),
        ("(x < 3) U (x == 3)", True),
        ("[] x < 5", False),
        ("<> x == 5 <=> x > 4", True),
        ("!AG x == 0", True),
        ("AG x == 0 => false", False),
    ],
)
def test_grouping_and_spelling(write_model, formula, holds):
    assert (
        answer("check", write_model(_COUNTER), "-p", formula, status=0 if holds else 1)["results"][0]["holds"] is holds
    )


def test_an_ambiguous_grouping_is_refused_with_both_readings(write_model):
    found = refusal("check", write_model(_COUNTER), "-p", "AG x > 0 => AF x == 5")
    assert found["help"] == "write AG (x > 0 => AF x == 5) or (AG x > 0) => AF x == 5"


@pytest.mark.parametrize(
    ("formula", "code", "column"),
    [
        ("AG y > 0", "unknown-name", 4),
        ("AG x", "type", 4),
        ("AG (x > ", "syntax", 8),
        ("E[x > 0 U x > 1", "syntax", 16),
        ("AF<=x true", "static-context", 5),
    ],
)
def test_errors_point_into_the_formula(write_model, formula, code, column):
    found = refusal("check", write_model(_COUNTER), "-p", formula)
    assert (found["code"], found["column"]) == (code, column)


@pytest.mark.parametrize("formula", ["AG x++ < 9", "AG xs.add(1)", "AG NDChoice()", "AG x += 1"])
def test_a_formula_cannot_have_effects(write_model, formula):
    assert refusal("check", write_model(_COUNTER), "-p", formula)["code"] == "side-effect"


def test_an_atom_that_throws_is_refused_with_the_state(write_model, engine):
    found = refusal("check", write_model(_COUNTER), "-p", "AG 6 / (3 - x) != 9", "--engine", engine)
    assert "ArithmeticException" in found["message"] and "x = 3" in found["message"]


def test_a_counterexample_shows_choices_and_changes_only(write_model, engine):
    model = write_model("""enum Door { SHUT, OPEN }
        static class Cabin { Door door = Door.SHUT; int floor = 7; }
        final Cabin[] cabins = {new Cabin(), new Cabin()};
        void transition() { VeriJ.choose("cabin", cabins).door = VeriJ.choose("door", Door.values()); }""")
    lines = run("check", model, "-p", "AG cabins[1].door == Door.SHUT", "--engine", engine).stdout.splitlines()
    assert lines[lines.index("step 1") + 1 : lines.index("")] == [
        '  choice "cabin" = 1 (cabins[1])  [M.java:6]',
        '  choice "door" = 1 (OPEN)  [M.java:6]',
        "  cabins[1].door: SHUT -> OPEN",
    ]


def test_a_trace_through_a_choice_too_wide_to_search(write_model):
    model = write_model(
        "int x, y; void transition() { x = VeriJ.random(0, 1 << 30); y = x / 2; assert x != 999_999_999; }"
    )
    trace = answer("states", model, status=1)["error"]["trace"]
    assert trace["steps"][-1]["choices"][0]["value"] == 999_999_999


def test_a_lasso_at_the_end_of_a_long_run(write_model, engine):
    model = write_model("int x; void transition() { x = x < 600 ? x + 1 : 598; }")
    trace = answer("check", model, "-p", "AF x < 0", "--engine", engine, status=1)["results"][0]["trace"]
    assert trace["states"][trace["loop"]]["x"] >= 598 and len(trace["states"]) <= 603
