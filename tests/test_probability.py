"""Probabilistic checking where it is easily wrong, against closed forms."""

import json
import math

import pytest
import scipy.sparse.linalg
from chances import markovs
from commands import CASES, answer, defines, properties, refusal, run
from hypothesis import given, settings
from hypothesis import strategies as st

from verij.limits import watch
from verij.logic import grounds
from verij.sparse import equations

_RIDGE = """
    static final int N = 100;
    int at;
    void transition() {
        if (at == 0) at = VeriJ.flip(%s) ? -1 : 1;
        else if (Math.abs(at) < N) at = VeriJ.flip(0.5) ? 0 : at + Integer.signum(at);
    }"""
_RETRIES = """
    int sent;
    void transition() { if (VeriJ.flip(0.3)) VeriJ.event("lost"); else sent = Math.min(sent + 1, 3); }"""


def _results(model, formulas, *options, status=0):
    return answer("check", model, *properties(*formulas), *options, status=status)["results"]


def _expect(model, expected, *options, precision=1e-6):
    for (formula, value), result in zip(expected.items(), _results(model, expected, *options), strict=True):
        assert float(result["value"]) == pytest.approx(value, rel=precision, abs=0), formula
        low, high = map(float, result["bounds"]["min"])
        assert low <= value * (1 + 1e-15) and value * (1 - 1e-15) <= high, formula


def test_a_choice_on_a_ridge_that_iteration_cannot_cross(write_model):
    expected = {
        "Pmax=? [F at == -N]": 0.7,
        "Pmin=? [F at == -N]": 0.6,
        "R{1}max=? [F Math.abs(at) == N]": 3 * 2**99 - 2,
    }
    _expect(write_model(_RIDGE % "VeriJ.NDChoice() ? 0.7 : 0.6"), expected)


@pytest.mark.parametrize("chance", ["0.7", "VeriJ.NDChoice() ? 0.7 : 0.6"])
def test_runs_too_long_for_doubles_give_no_number(write_model, chance):
    (result,) = _results(write_model(_RIDGE % chance), ["Pmax=? [F at == -N]"], *defines(N=1500), status=3)
    low, high = result["bounds"]["min"]
    assert result["value"] is None and low <= 0.7 <= high


def test_rare_states_of_three_queues(write_model):
    model = write_model("""
        int[] queues = new int[3];
        void transition() {
            double[] rates = new double[6];
            for (int i = 0; i < 6; i++) rates[i] = i < 3 ? (queues[i] < 25 ? 1 : 0) : queues[i - 3] > 0 ? 8 : 0;
            int winner = VeriJ.race(rates);
            queues[winner % 3] += winner < 3 ? 1 : -1;
        }""")
    empty = (1 - 1 / 8) / (1 - 8**-26)
    expected = {
        "S=? [queues[0] == 0]": empty,
        "S=? [queues[0] == 25 && queues[1] == 25]": (empty * 8**-25) ** 2,
        "R{1}=? [F queues[2] == 4]": sum((8 ** (k + 1) - 1) / 7 for k in range(4)),
    }
    _expect(model, expected)


def test_a_walk_in_a_square_leaves_by_each_side_alike(write_model):
    model = write_model("""
        int x = 40, y = 40;
        void transition() {
            if (x % 80 == 0 || y % 80 == 0) return;
            int step = VeriJ.flip(0.5) ? 1 : -1;
            if (VeriJ.flip(0.5)) x += step; else y += step;
        }""")
    _expect(model, {"P=? [F x == 0]": 0.25, "P=? [F<=40 x == 0]": 4.0**-40}, "--precision", 1e-9, precision=1e-9)


@pytest.mark.parametrize("size, is_singular", [(200, False), (90, True)])
def test_two_queues_at_full_load_are_factored(write_model, monkeypatch, size, is_singular):
    attempts, factor = [], scipy.sparse.linalg.splu

    def factor_or_fail(*arguments, **options):
        attempts.append(True)
        if is_singular:
            raise RuntimeError("Factor is exactly singular")
        return factor(*arguments, **options)

    monkeypatch.setattr(scipy.sparse.linalg, "splu", factor_or_fail)
    model = write_model(f"""
        int[] queues = new int[2];
        void transition() {{
            int event = VeriJ.race(1, 1, 1, 1);
            queues[event % 2] = Math.max(0, Math.min({size}, queues[event % 2] + (event < 2 ? 1 : -1)));
        }}""")
    expected = {
        "R{queues[0]}=? [S]": size / 2,
        f"R{{1}}=? [F queues[1] == {size}]": size * (size + 1) / 2,
        f"P=? [queues[0] < {size} U queues[1] == {size}]": 0.5,
    }
    _expect(model, expected)
    assert attempts


def test_a_limit_names_the_formula_once_the_matrix_is_built(write_model, monkeypatch):
    def run_out(*_):
        raise watch().out_of_memory()

    monkeypatch.setattr(equations, "chain_total", run_out)
    found = refusal("check", write_model(_RIDGE % 0.7), "-p", "P=? [F at == N]", "--engine", "explicit", status=3)
    assert "while checking P=? [F at == N]" in found["message"]


def test_a_grid_that_takes_too_long_to_leave_for_iteration(write_model):
    model = write_model("""
        int queue, clock;
        void transition() {
            switch (VeriJ.race(1, queue > 0 ? 2 : 0, clock < 59 ? 1 : 0, clock > 0 ? 1 : 0)) {
                case 0 -> queue = Math.min(queue + 1, 60);
                case 1 -> queue--;
                case 2 -> clock++;
                default -> clock--;
            }
        }""")
    _expect(model, {"R{1}=? [F queue == 60]": sum(2 ** (k + 1) - 1 for k in range(60))})


def test_tiny_probabilities_keep_their_precision(write_model, engine):
    model = write_model("int n; void transition() { if (n < 30) n += VeriJ.race(2) + 1; }")
    tail = sum(math.exp(-0.2) * 0.2**k / math.factorial(k) for k in range(30, 60))
    _expect(model, {"P=? [F<=0.1 n == 30]": tail, "P=? [G<=100 n < 1]": math.exp(-200)}, "--engine", engine)


def test_steps_that_share_vertices_give_hermans_worst_time():
    # McIver and Morgan's 4abc/N, for three tokens that are a, b and c apart.
    _expect(CASES / "herman", {'filter(max, R{"rounds"}=? [F isStable()], init)': 4 * 4 * 4 * 5 / 13}, *defines(N=13))


def test_merged_states_give_the_values_of_the_whole(write_model):
    model = write_model("""
        int[] dice = new int[6];
        void transition() {
            int i = VeriJ.random(0, 5);
            VeriJ.assume(dice[i] < 4);
            if (VeriJ.flip(VeriJ.NDChoice() ? 0.3 : 0.6)) dice[i]++;
        }""")
    expected = {
        "R{1}max=? [F deadlock]": 24 / 0.3,
        "R{1}min=? [F deadlock]": 24 / 0.6,
        "R{1}min=? [F dice[0] == 4]": 4 / 0.6,
    }
    _expect(model, expected)


def test_events_and_the_past_inside_a_probability(write_model, engine):
    expected = {
        'P=? [X happened("lost")]': 0.3,
        'P=? [F (sent == 3 && !(O happened("lost")))]': 0.7**3,
        'P=? [G (!(happened("lost") && (Y happened("lost"))) || sent == 3)]': (1 - 0.3**2) ** 3,
        'filter(count, O happened("lost"))': 4,
    }
    _expect(write_model(_RETRIES), expected, "--engine", engine)


def test_a_tie_is_undecided_unless_doubles_are_exact(write_model):
    (tie,) = _results(write_model(_RETRIES), ["P>=0.49 [X X sent == 2]"], status=3)
    assert tie["holds"] is None and "too close" in tie["undecided"]
    near = _results(write_model(_RETRIES), ["P>=0.48999999999 [X X sent == 2]", "P<0.49000000001 [X X sent == 2]"])
    assert [each["holds"] for each in near] == [True, True]
    coin = write_model("int n; void transition() { if (n < 3 && VeriJ.flip(0.5)) n++; }")
    exact = _results(coin, ["P>=0.5 [X n == 1]", "R{1}<=6 [F n == 3]", "R{1}<6 [F n == 3]"], status=1)
    assert [each["holds"] for each in exact] == [True, True, False]


def test_ranges_name_their_states_and_set_infinities_apart(write_model, engine):
    model = write_model("int n = VeriJ.random(-1, 2); void transition() { if (n > 0 && VeriJ.flip(0.25)) n--; }")
    formulas = [
        "R{1}=? [F n == 0]",
        "filter(argmin, P=? [X n == 0], n >= 0)",
        "filter(first, n * 3)",
        "filter(range, 2)",
    ]
    time, least, first, both = _results(model, formulas, "--engine", engine)
    assert (time["min"], time["max"], time["finite"], time["infinite_states"]) == (
        0,
        "Infinity",
        {"min": 0, "max": 8},
        1,
    )
    assert (time["min_state"], time["max_state"], "value" in time) == ({"n": 0}, {"n": -1}, False)
    assert [each["state"] for each in least["states"]] == [{"n": 2}]
    assert (first["value"], both["min"], both["max"], "value" in both) == (-3, 2, 2, False)


def test_the_likeliest_path_keeps_to_the_bound(write_model, engine, tmp_path):
    model = write_model("int n; void transition() { if (n < 3) n = VeriJ.flip(0.9) ? n + 1 : 3; }")
    formulas, file = ["P=? [F n == 3]", "P=? [F<=2 n == 3]", "P>0.5 [G<=1 n < 3]"], tmp_path / "path.json"
    results = _results(model, formulas, "--explain", "--engine", engine, "--trace-out", file)
    found = [([state["n"] for state in each["trace"]["states"]], each["trace_probability"]) for each in results]
    assert found == [([0, 1, 2, 3], 0.81), ([0, 3], 0.1), ([0, 3], 0.1)]
    assert len(answer("simulate", model, "--trace", file)["trace"]["states"]) == 4


@settings(max_examples=25)
@given(model=markovs(choices=2), is_max=st.booleans(), kind=st.sampled_from(["U", "G", "R"]))
def test_a_saved_scheduler_gives_the_exact_optimum(write_model, tmp_path, model, is_max, kind):
    pick, direction = (max, "max") if is_max else (min, "min")
    query, of_chain = {
        "U": ("P%s=? [p() U q()]", lambda chain: chain.until(model.p, model.q)),
        "G": ("P%s=? [G !q()]", lambda chain: [1 - each for each in chain.until(set(model.states), model.q)]),
        "R": ("R{AMOUNTS[s]}%s=? [F q()]", lambda chain: chain.reward(chain.earned(False), model.q)),
    }[kind]
    folder, file = write_model(model.members()), tmp_path / "scheduler.json"
    _results(folder, [query % direction], "--scheduler-out", file)
    (result,) = _results(folder, [f"filter(print, {query % ''})"], "--controller", file)
    assert [float(each["value"]) for each in result["states"]] == pytest.approx(model.best(pick, of_chain), rel=1e-6)


def test_a_scheduler_sees_earlier_chance_in_the_simulator(write_model, engine, tmp_path):
    model = write_model("""
        int right;
        void transition() {
            boolean isRight = VeriJ.uniform(1, 4) == VeriJ.random(1, 4);
            right = isRight && right >= 0 ? Math.min(right + 1, 20) : -1;
        }""")
    file = tmp_path / "guess.json"
    _results(model, ["Pmax=? [F right == 20]"], "--scheduler-out", file, "--engine", engine)
    assert answer("simulate", model, "--controller", file, "--seed", 1)["trace"]["states"][-1] == {"right": 20}
    assert _results(model, ["AF right == 20"], "--controller", file, "--engine", engine)[0]["holds"]
    assert refusal("check", model, "-p", "Pmax=? [F<=3 right == 2]", "--scheduler-out", file)["code"] == "scheduler"


def test_a_stored_scheduler_still_opens():
    folder = CASES.parent / "formats"
    file, model = folder / "v1.scheduler.json", CASES / "chance-zero-reward-cycle"
    assert json.loads(file.read_text())["version"] == 1
    _expect(model, {'R{"fare"}=? [F across]': 2.5}, "--controller", file)


@pytest.mark.parametrize("goal", [["--safe", "at >= 0"], ["--reach", "at == 4"]])
def test_probabilities_on_the_closed_loop(write_model, engine, tmp_path, goal):
    model = write_model(
        """
        int at;
        @Controller boolean hurries() { return VeriJ.NDChoice(); }
        void transition() {
            if (at < 0 || at == 4) return;
            if (hurries()) { at = VeriJ.flip(0.9) ? 4 : -1; return; }
            boolean isWindy = VeriJ.NDChoice();
            at += %s;
        }"""
        % ("VeriJ.flip(isWindy ? 0.25 : 0.5) ? 1 : 0" if goal[0] == "--safe" else "1")
    )
    _expect(model, {"Pmax=? [F at < 0]": 0.1})
    answer("synth", model, *goal, "-o", file := tmp_path / "controller.json")
    least, greatest = (8, 16) if goal[0] == "--safe" else (4, 4)
    expected = {"Pmax=? [F at < 0]": 0, "R{1}min=? [F at == 4]": least, "R{1}max=? [F at == 4]": greatest}
    _expect(model, expected, "--controller", file, "--engine", engine)


def test_a_model_too_large_for_any_matrix(write_model):
    model = write_model("""
        boolean[] broken = new boolean[36];
        void transition() { for (int i = 0; i < 36; i++) broken[i] |= VeriJ.flip(0.1); }
        int count() { return VeriJ.count(i -> broken[i], 0, 36); }""")
    expected = {
        "R{count()}=? [I=2]": 36 * 0.19,
        "P=? [F<=3 broken[0] && broken[35]]": (1 - 0.9**3) ** 2,
        "R{1}=? [F broken[7]]": 10,
    }
    _expect(model, expected)
    assert _results(model, ["P>=1 [F count() == 36]"])[0]["holds"]


def test_diagrams_take_over_when_the_matrix_runs_out_of_memory(write_model, monkeypatch):
    from verij.explicit.matrix import Builder

    def too_large(_):
        raise grounds.watch().out_of_memory()

    monkeypatch.setattr(Builder, "built", too_large)
    _expect(write_model(_RETRIES), {"R{1}=? [F sent == 3]": 3 / 0.7}, "--engine", "symbolic")
    assert (
        refusal("check", write_model(_RETRIES), "-p", "S=? [true]", "--engine", "explicit", status=3)["code"]
        == "memory-limit"
    )


_FREE = 'int n; void transition() { if (VeriJ.NDChoice()) VeriJ.reward("gain", -1); else n = VeriJ.uniform(0, 1); }'
_TIMED = "int n; void transition() { n = VeriJ.race(1, 2); }"


@pytest.mark.parametrize(
    ("members", "formula", "code", "words"),
    [
        (_FREE, "P=? [F n == 1]", "logic", "Pmin=? or Pmax=?"),
        (_FREE, "Pmax=? [G F n == 1]", "logic", "finite run"),
        (_FREE, 'R{"gain"}min=? [F n == 1]', "reward", "negative reward"),
        (_FREE, 'R{"gian"}min=? [C<=1]', "reward", "did you mean gain"),
        (_FREE, 'R{"gain"}min=? [I=1]', "logic", "earned by steps"),
        (_RETRIES, "P=? [F<=0.5 sent == 1]", "logic", "whole"),
        (_RETRIES, "P>=90 [F sent == 1]", "logic", "not a probability"),
        (_RETRIES, "P>=1/2 [F sent == 1]", "logic", "write 1.0 / 2"),
        (_TIMED, "3 / 2 * P=? [F<=1 n == 1]", "logic", "so this is 1"),
        (_RETRIES, "R{sent > 0}=? [I=1]", "logic", "? 1 : 0"),
        (_RETRIES, "R=? [F sent == 1]", "logic", "which reward"),
        (_RETRIES, "R{1.0 / sent}=? [I=1]", "reward", "infinite or NaN"),
        (_RETRIES, "R{3 / sent}=? [I=1]", "formula-throws", "sent = 0"),
        (_RETRIES, "P=? [F false] / P=? [F false]", "undefined", "0 / 0"),
        (_RETRIES, "AG P=? [F sent == 1]", "logic", "is a number"),
        (_RETRIES, "S=? [F sent == 1]", "logic", "about a run"),
        (_RETRIES, "filter(state, sent, sent > 0)", "filter", "has 3"),
        (_RETRIES, "filter(max, sent, sent > 9)", "filter", "no state"),
        (_RETRIES, "filter(averg, sent)", "logic", "did you mean avg"),
        (_TIMED, "EF<=2 n == 1", "logic", "a bound is a time"),
        (_TIMED, "P=? [F<=2 G n == 1]", "logic", "no other temporal operator"),
        ("int n; void transition() { n = VeriJ.race(1, 2) + VeriJ.race(1, 2); }", "true", "unsupported", "second race"),
        ("int n; void transition() { n = n == 1 ? 0 : VeriJ.race(1, 2); }", "true", "unsupported", "without a race"),
    ],
)
def test_what_has_no_meaning_is_refused(write_model, engine, members, formula, code, words):
    found = refusal("check", write_model(members), "-p", formula, "--engine", engine)
    assert found["code"] == code and words in found["message"] + found["help"]


def test_a_step_may_undo_its_change_instead_of_racing(write_model, engine):
    model = write_model("""
        int n;
        void transition() {
            n++;
            if (n == 3) { n--; return; }
            if (VeriJ.flip(0.25)) { n--; return; }
            VeriJ.race(2);
        }""")
    _expect(model, {"R{1}=? [F n == 2]": 2 / 1.5}, "--engine", engine)


def test_fields_named_like_operators_stay_fields(write_model):
    model = write_model("int P = 3, R = 1, S; void transition() { S = VeriJ.uniform(0, 1); }")
    assert run("check", model, "-p", "AG P >= 3 && R < P && S <= 1", "-p", "P>0 [F S = 1]").exit_code == 0
