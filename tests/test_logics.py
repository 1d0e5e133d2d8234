import pytest
from commands import CASES, answer, defines, properties, refusal, run
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import Edge, Reading, parts, systems, text

_ATOMS = st.sampled_from(["p()", "q()", "p()", "q()", "init", "deadlock", 'happened("a")', 'happened("b")'])
_BOUNDS = st.sampled_from([(0, None)] * 6 + [(0, 0), (0, 1), (0, 2), (1, 2), (1, None)])


def _formulas(unary, bounded, leaves=_ATOMS, size=4):
    return st.recursive(
        leaves,
        lambda inner: (
            st.tuples(st.sampled_from(["!", *unary]), inner)
            | st.tuples(st.sampled_from(["&&", "||", "=>", "<=>", *["W"] * ("U" in bounded)]), inner, inner)
            | st.tuples(st.sampled_from(bounded), inner, inner, _BOUNDS)
            | st.tuples(st.sampled_from(bounded), inner, inner, _BOUNDS)
        ),
        max_leaves=size,
    )


_FUTURE, _PAST = ["F", "G", "F", "G", "U", "R"], ["O", "H", "since"]
_LINEAR = _formulas("XY", _FUTURE + _PAST, size=6)
_BRANCHING = _formulas("XAE", _FUTURE, _ATOMS | _ATOMS | _formulas("Y", _PAST, size=2), size=5)


def _check(model, engine, formulas, expected, *options):
    arguments = ["check", model, "--engine", engine, *properties(*formulas), *options]
    results = answer(*arguments, status=0 if all(expected) else 1)["results"]
    assert [each["holds"] for each in results] == expected
    return results


def _run_of(system, trace):
    states = [state["s"] for state in trace["states"]]
    steps = [
        Edge(state, "".join(step.get("events", ())), step["choices"][0]["value"] if step["choices"] else None)
        for state, step in zip([*states[1:], states[trace["loop"] or 0]], trace["steps"][1:], strict=False)
    ]
    assert states[0] in system.initial
    assert all(step in system.next(state) for state, step in zip(states, steps, strict=False))
    return Edge(states[0]), *steps


@settings(max_examples=120)
@given(system=systems(3), formulas=st.lists(_LINEAR | _BRANCHING, min_size=3, max_size=3), is_fair=st.booleans())
def test_random_formulas_against_all_short_runs(write_model, engine, system, formulas, is_fair):
    formulas = [("G", "", formulas[0], (0, None)), *formulas[1:]]
    reading = Reading(system, system.q if is_fair else None, 7)
    is_fair = is_fair and all(map(reading.lassos, system.initial))
    reading = reading if is_fair else Reading(system, None, 7)
    expected = [all(reading.holds(formula, state) for state in system.initial) for formula in formulas]
    texts = [f"A[{text(formula)}]" for formula in formulas]
    results = _check(write_model(system.members()), engine, texts, expected, *["--fairness", "q()"] * is_fair)
    for formula, result in zip(formulas, results, strict=True):
        if not result["holds"]:
            steps, loop = _run_of(system, result["trace"]), result["trace"]["loop"]
            assert not reading.holds(formula, steps[0].target)
            if loop is not None:
                assert reading.is_fair(steps[loop + 1 :])
                assert _has_quantifier(formula) or not reading.on_run(formula, steps[: loop + 1], steps[loop + 1 :])[0]


def _has_quantifier(formula):
    return formula[0] in ("A", "E") or any(map(_has_quantifier, parts(formula)))


_LABELS = {"-": lambda e: True, '"a"': lambda e: "a" in e, '"a","b"': bool, '-"a"': lambda e: "a" not in e}


@st.composite
def _modal(draw, variables=(), depth=4):
    kind = draw(st.sampled_from(["leaf", "&&", "||", "<", "[", "<", "[", "mu", "nu"] if depth else ["leaf"]))
    if kind == "leaf":
        return draw(st.sampled_from(["p()", "!q()", *variables, *variables]))
    if kind in ("mu", "nu"):
        return kind, (name := f"Z{len(variables)}"), draw(_modal((*variables, name), depth - 1))
    first = st.sampled_from(list(_LABELS)) if kind in "<[" else _modal(variables, depth - 1)
    return kind, draw(first), draw(_modal(variables, depth - 1))


def _modal_text(formula):
    if isinstance(formula, str):
        return formula
    kind, a, b = formula
    start = {"<": f"<{a}>", "[": f"[{a}]", "mu": f"mu {a}. ", "nu": f"nu {a}. "}.get(kind)
    return f"{start or f'({_modal_text(a)}) {kind} '}({_modal_text(b)})"


def _modal_states(system, formula, values):
    states = set(range(len(system.edges)))
    if isinstance(formula, str):
        return ({"p()": system.p, "!q()": states - system.q} | values)[formula]
    kind, a, b = formula
    if kind in ("mu", "nu"):
        found = set() if kind == "mu" else states
        for _ in states:
            found = _modal_states(system, b, values | {a: found})
        return found
    right = _modal_states(system, b, values)
    if kind in ("&&", "||"):
        left = _modal_states(system, a, values)
        return left & right if kind == "&&" else left | right
    combine = any if kind == "<" else all
    return {s for s in states if combine(e.target in right for e in system.edges[s] if _LABELS[a](e.events))}


@settings(max_examples=100)
@given(
    system=systems(5),
    formulas=st.lists(st.tuples(st.sampled_from(["mu", "nu"]), st.just("Z0"), _modal(("Z0",))), min_size=5, max_size=5),
)
def test_random_fixed_points_against_their_definition(write_model, engine, system, formulas):
    expected = [_modal_states(system, formula, {}) >= system.initial for formula in formulas]
    results = _check(write_model(system.members()), engine, map(_modal_text, formulas), expected, "--fairness", "false")
    for formula, result in zip(formulas, results, strict=True):
        assert result.get("failing_initial_states", 0) == len(system.initial - _modal_states(system, formula, {}))


_LINK = """enum Kind { DATA, ACK }
    int x, H = 3, Y; List<Integer> xs = new ArrayList<>();
    void transition() {
        VeriJ.assume(x < 12);
        VeriJ.event("send " + x + (x % 2 == 0 ? Kind.DATA : Kind.ACK));
        if (++x == 2) xs.add(7);
    }"""


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ('X happened("send 0DATA")', True),
        ('G (happened("send 1" + "1ACK") <=> x == 12 && Y x == 11)', True),
        ('F happened("send 1DATA")', False),
        ('G F happened("send 11ACK")', False),
        ("G ((H<=5 x >= 0) <=> x >= 5)", True),
        ("G (x == 9 => O[4,4] x == 5)", True),
        ("G (x == 9 => (x > 5 since<=3 x == 5))", False),
        ("AG (x == 3 => AF (x == 5 && O x == 1))", True),
        ("G (x == 3 => Y F x == 2)", True),
        ("G ((Y !xs.isEmpty()) => xs.get(0) == 7)", True),
        ("G (!xs.isEmpty() => xs.get(0) == 7 && X x > 2)", True),
        ("G H <= 3 && Y == 0", True),
        ("x < H U x == H", True),
        ("x == 0 <-> H > 2", True),
        ('EF <"send 2DATA">x == 3', True),
        ("AF [-]false", True),
        ("mu Z. x == 12 || <->Z", True),
    ],
)
def test_events_the_past_and_spelling(write_model, engine, formula, holds):
    _check(write_model(_LINK), engine, [formula], [holds])


@pytest.mark.parametrize(
    ("formula", "words", "column"),
    [
        ("mu Z. !Z", "under a negation", 1),
        ("nu Z. (Z => x > 0)", "under a negation", 1),
        ("nu Z. AX Z", "under a temporal operator", 7),
        ("<->(F x > 0)", "path formula", 4),
        ("AG E[Y F x > 0]", "outermost", 4),
        ("<->x > 0 && x < 2", "tools disagree", 10),
        ("F happened(3)", "String", 12),
    ],
)
def test_formulas_without_a_meaning_are_refused(write_model, formula, words, column):
    found = refusal("check", write_model(_LINK), "-p", formula)
    assert words in found["message"] and found["column"] == column


@pytest.mark.parametrize(
    ("formula", "premise"),
    [
        ("G (x > 12 => F x == 0)", "x > 12"),
        ("AG (x < 0 || (x & 1) == 2 -> false)", "x < 0 || (x & 1) == 2"),
        ("AG (!xs.isEmpty() => xs.get(0) == 8 => false)", "xs.get(0) == 8"),
        ("(G F x == 0) => false", "(G F x == 0)"),
        ("x == 1 => false", "x == 1"),
        ("G ((x == 4 && Y x == 1) => false)", "(x == 4 && Y x == 1)"),
        ("G (x == 1 => X x == 2)", None),
        ("AG ((x > 20 => false) => x >= 0)", None),
    ],
)
def test_vacuous_implications_are_reported(write_model, engine, formula, premise):
    (result,) = _check(write_model(_LINK), engine, [formula], [True])
    assert (result["vacuous"], result.get("impossible_premise")) == (premise is not None, premise)


def test_a_misspelt_event_is_pointed_out():
    printed = run("check", CASES / "logic-mu-events", "-p", 'G !happened("recieve")').stdout
    assert 'no step has the event "recieve"; did you mean receive?' in printed


def test_starvation_is_pointed_out(engine):
    options = ["check", CASES / "logic-fair-scheduler", "--engine", engine]
    printed = run(*options, *defines(FAIR=False), "-p", "F workers[1].done").stdout
    assert "fairness may be missing" in printed and "1 (workers[1])" in printed
    assert "fairness may be missing" not in run(*options, "-p", "F workers[0].done").stdout


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ("void transition() { if (VeriJ.NDChoice()) x = VeriJ.chooseFairly(List.of(0, 1)); }", "first choice"),
        ("void transition() { if (xs.size() < 3) xs.add(xs.size()); x = VeriJ.chooseFairly(xs); }", "never changes"),
    ],
)
def test_a_fair_choice_must_be_first_and_fixed(write_model, members, words):
    model = write_model(f"int x; List<Integer> xs = new ArrayList<>(); {members}")
    assert words in refusal("check", model, "-p", "F x == 1")["message"]


def test_fairness_follows_the_element_from_one_call_to_another(write_model, engine):
    model = write_model("""enum Job { A, B } boolean odd, ran;
        void transition() {
            Job job = odd ? VeriJ.chooseFairly(List.of(Job.A, Job.B)) : VeriJ.chooseFairly(List.of(Job.B, Job.A));
            odd = !odd;
            ran |= job == Job.B;
        }""")
    _check(model, engine, ["F ran"], [True])


def test_events_in_a_closed_loop(write_model, tmp_path, engine):
    model = write_model("""int x; @Controller boolean up() { return VeriJ.NDChoice(); }
        void transition() { if (up()) { VeriJ.event("up"); x++; } else x = 0; }""")
    answer("synth", model, "--safe", "x < 2", "-o", tmp_path / "c.json")
    formulas = ['["up"]["up"]false', 'G (happened("up") => X !happened("up"))', 'G F happened("up")', "F G x == 0"]
    _check(model, engine, formulas, [True, True, False, False], "--controller", tmp_path / "c.json")


def test_a_lasso_is_as_short_as_its_run_allows(write_model, engine):
    model = write_model("int x; void transition() { x = (x + 1) % 2; }")
    (result,) = _check(model, engine, ["(F G x == 0) || (x == 0 U X X X G x == 0)"], [False])
    assert (len(result["trace"]["states"]), result["trace"]["loop"]) == (2, 0)


def test_a_formula_too_large_is_refused(write_model):
    assert refusal("check", write_model(_LINK), "-p", "G O<=1000000 x == 0", status=3)["code"] == "formula-limit"
