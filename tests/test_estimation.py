"""Estimates against exact answers: fractions, the matrix exponential and closed forms."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from chances import markovs
from commands import answer, properties, refusal, run
from hypothesis import given, settings
from scipy.linalg import expm
from scipy.stats import binom

from verij.estimation.statistics import Tally, enough_runs, probability_range, reward_range

SURE = ("--confidence", 0.99999, "--seed", 1, "--workers", 1)
WALK = """
    int x = 2;
    void transition() { if (x > 0 && x < 5) { x += VeriJ.flip(0.4) ? 1 : -1; VeriJ.reward("cost", 2); } }"""


def _covers(folder, expected, *options):
    found = answer("estimate", folder, *properties(*expected), *SURE, "--runs", 3000, *options)["results"]
    for (formula, value), result in zip(expected.items(), found, strict=True):
        assert float(result["low"]) - 1e-9 <= value <= float(result["high"]) + 1e-9, (formula, float(value), result)
        assert not result["unsettled"]
    return found


def _from_first(expected):
    return {f"filter(state, {formula}, init && s == 0)": values[0] for formula, values in expected.items()}


@settings(max_examples=12)
@given(model=markovs(least_reward=-2).filter(lambda model: any(model.actions)))
def test_random_chains(write_model, model):
    (chain,), everywhere = model.chains(), set(model.states)
    until, bounded = chain.until(model.p, model.q), [s in model.q for s in model.states]
    total, later = [0] * len(everywhere), list(model.amounts)
    for turn in range(3, 0, -1):
        after = model.stepped(max, bounded)
        bounded = [1 if turn > 1 and s in model.q else after[s] * (s in model.p) for s in model.states]
        total, later = model.stepped(max, total, 1), model.stepped(max, later)
    expected = {
        "P=? [p() U q()]": until,
        "P=? [G !q()]": [1 - each for each in chain.until(everywhere, model.q)],
        "P=? [p() U[1,3] q()]": bounded,
        "P=? [X (p() U q())]": model.stepped(max, until),
        "P=? [F (q() && (Y H p()))]": [model.stepped(max, until)[0] * (0 in model.p)],
        "P=? [F deadlock]": chain.until(everywhere, {s for s in everywhere if not model.actions[s]}),
        'R{"r"}=? [C<=3]': total,
        "R{AMOUNTS[s]}=? [I=3]": later,
        'R{"r"}=? [F q()]': chain.reward(chain.earned(True), model.q),
        "R{AMOUNTS[s]}=? [F q()]": chain.reward(chain.earned(False), model.q),
    }
    _covers(write_model(model.members()), _from_first(expected))


@settings(max_examples=8)
@given(model=markovs(is_continuous=True).filter(lambda model: any(model.actions)))
def test_random_chains_in_continuous_time(write_model, model):
    size, (chain,) = len(model.actions), model.chains()

    def after(time, values, moving, rates=0):
        generator = np.zeros((size + 1, size + 1))
        generator[:size, size] = rates
        for state in moving:
            for outcome in (model.actions[state] or [()])[0]:
                generator[state, outcome.target] += outcome.weight
                generator[state, state] -= outcome.weight
        return (expm(generator * time) @ [*values, 1])[:size]

    within = after(0.25, [s in model.q for s in model.states], model.p - model.q)
    earning = [sum(o.weight * o.reward for o in (each or [()])[0]) for each in model.actions]
    expected = {
        "P=? [p() U<=0.25 q()]": within,
        "P=? [p() U[0.125,0.375] q()]": after(0.125, within * [s in model.p for s in model.states], model.p),
        "P=? [p() U q()]": chain.until(model.p, model.q),
        "R{AMOUNTS[s]}=? [I=0.3]": after(0.3, model.amounts, model.states),
        "R{AMOUNTS[s]}=? [C<=0.3]": after(0.3, [0] * size, model.states, model.amounts),
        'R{"r"}=? [C<=0.3]': after(0.3, [0] * size, model.states, earning),
        "R{AMOUNTS[s]}=? [F q()]": chain.reward(chain.earned(False), model.q),
    }
    _covers(write_model(model.members()), _from_first(expected))


def test_real_numbers(write_model):
    folder = write_model("double x, u; void transition() { x += VeriJ.gaussian(1, 2); u = VeriJ.uniformReal(2, 6); }")
    expected = {
        "P=? [F[9,9] x < 6]": NormalDist(9, 6).cdf(6),
        "P=? [G[2,4] u > 3]": 0.75**3,
        "R{x * x}=? [I=4]": 32,
        "R{u}=? [C<=3] / R{x}=? [I=4]": 2,
    }
    _covers(folder, expected)


@pytest.mark.parametrize("chance", [0.0005, 0.02, 0.3, 0.5, 0.999])
def test_intervals_of_probabilities_cover_and_are_narrow(chance):
    runs = enough_runs(0.03, 0.05)
    ranges = [probability_range(Tally(runs, is_random=True, count=runs, total=k), 0.05) for k in range(runs + 1)]
    assert sum(binom.pmf(k, runs, chance) for k, each in enumerate(ranges) if each.low <= chance <= each.high) >= 0.95
    assert max(each.radius for each in ranges) <= 0.03


@pytest.mark.parametrize(
    ("draw", "mean", "unit"),
    [
        (lambda chance: chance.geometric(0.01, 1000), 100, 1),
        (lambda chance: chance.lognormal(0, 2, 1000), math.exp(2), 0),
        (lambda chance: 1000 * (chance.random(1000) < 0.0005), 0.5, 1000),
    ],
    ids=["geometric", "heavy tail", "seldom seen"],
)
def test_intervals_of_rewards_cover(draw, mean, unit):
    chance = np.random.default_rng(1)
    ranges = [reward_range(Tally.of(draw(chance) * 1.0, True, unit), 0.05) for _ in range(1000)]
    assert sum(each.low <= mean <= each.high for each in ranges) >= 950


def test_the_whole_command_covers_as_often_as_it_says(write_model):
    import verij

    model, ruin = verij.load(write_model(WALK)), (1.5**2 - 1) / (1.5**5 - 1)
    formulas = "P=? [F x == 5]", 'R{"cost"}=? [F x == 0 || x == 5]'
    results = [model.estimate(*formulas, error=0.2, confidence=0.8, seed=seed, workers=1) for seed in range(60)]
    for place, exact in enumerate((ruin, 2 * (2 - 5 * ruin) / 0.2)):
        assert sum(each[place].low <= exact <= each[place].high for each in results) >= binom.ppf(0.005, 60, 0.8)
        assert all(each[place].high - each[place].low <= 0.4 for each in results)
    assert len({each[0].value for each in results}) > 30


def test_a_rare_cost_that_no_run_has_seen_is_allowed_for(write_model):
    folder = write_model('void transition() { if (VeriJ.flip(1e-6)) VeriJ.reward("damage", 5e4); }')
    assert _covers(folder, {'R{"damage"}=? [C<=2]': 0.1})[0]["value"] == 0


def test_thresholds_stop_early_or_stay_open(write_model):
    folder = write_model("boolean b; void transition() { b = VeriJ.flip(0.7); }")
    far, near, wrong, tie = answer(
        "estimate", folder, *properties(*(f"P>={each} [X b]" for each in (0.2, 0.66, 0.9, 0.7))), "--seed", 1, status=1
    )["results"]
    assert [each["holds"] for each in (far, near, wrong, tie)] == [True, True, False, None]
    assert far["runs"] == 128 < near["runs"] < tie["runs"]
    assert answer("estimate", folder, "-p", "P>=1 [F<=90 b]", status=3)["results"][0]["holds"] is None
    assert answer("estimate", folder, "-p", "P>0 [X b]", "-p", "R{b ? 2 : 0}<1.5 [I=1]")["results"][1]["holds"]


def test_runs_that_do_not_settle_are_not_false(write_model):
    folder = write_model("int x; void transition() { x += VeriJ.flip(0.6) ? 1 : -1; }")
    formulas = properties("P=? [F x < 0]", "P=? [G x >= 0]", "R{1}=? [F x < 0]", "P>=0.9 [F x < 0]", "P>0.5 [F x < 0]")
    *undecided, proven = answer("estimate", folder, *formulas, *SURE, "--steps", 200, status=3)["results"]
    assert all(each["value"] is None and each["unsettled"] and each["undecided"] for each in undecided)
    assert undecided[0]["low"] < 2 / 3 < undecided[0]["high"] == 1 and undecided[1]["low"] == 0
    assert undecided[3]["holds"] is None and proven["holds"]


def test_runs_that_are_caught_in_a_few_states_settle(write_model):
    folder = write_model("""
        int mode, clock, noise;
        void transition() {
            if (mode == 0) mode = VeriJ.weighted(1, 1, 2);
            clock = (clock + 1) % 3;
            noise = VeriJ.uniform(0, 1);
            if (mode == 1) VeriJ.event("up");
        }""")
    expected = {"P=? [F mode == 1]": 1 / 3, "P=? [F G mode == 2]": 2 / 3, "R{1}=? [F mode == 1]": math.inf}
    _covers(folder, expected | {'P=? [G F happened("up")]': 1 / 3})


def test_without_chance_the_value_is_exact(write_model):
    (found,) = _covers(write_model("double x = 1; void transition() { x /= 2; }"), {"R{x}=? [C<=3]": 1.75})
    assert found["low"] == found["high"]


def test_free_choices_are_refused_or_uniform_among_the_available(write_model):
    folder = write_model("""
        int a = -1, b;
        void transition() {
            if (a >= 0) return;
            a = VeriJ.random(0, 3);
            b = VeriJ.random(1, 9);
            VeriJ.assume(a != 2 && b % 3 == 0 && b <= 3 + 3 * a);
        }""")
    assert (refusal("estimate", folder, "-p", "P=? [X a == 0]")["code"]) == "free-choice"
    expected = {"P=? [X a == 0]": 1 / 3, "P=? [X b == 9]": 1 / 9, "P=? [X b == 6]": 5 / 18, "P=? [F a == 2]": 0}
    _covers(folder, expected, "--free", "uniform")
    assert refusal("estimate", folder, "-p", "Pmax=? [X a == 0]", "--free", "uniform")["code"] == "estimate"


def test_initial_states_by_choices_or_by_states(write_model):
    folder = write_model("boolean low = VeriJ.random(0, 3) == 0; void transition() {}")
    assert "constructor" in refusal("estimate", folder, "-p", "P=? [X low]")["message"]
    _covers(folder, {"P=? [X low]": 1 / 4, "filter(avg, P=? [X low], init)": 1 / 2}, "--free", "uniform")
    assert refusal("estimate", folder, "-p", "filter(state, P=? [X low], init)")["code"] == "filter"


def test_under_a_supervisor_and_a_scheduler(write_model, tmp_path):
    folder = write_model("""
        int x;
        @Controller int push() { return VeriJ.random(0, 3); }
        void transition() { if (x == 0) x = push() + (VeriJ.flip(0.25) ? 2 : 1); }""")
    answer("synth", folder, "--safe", "x < 4", "-o", tmp_path / "safe.json")
    _covers(folder, {"P=? [F x > 3]": 0, "P=? [F x == 3]": 1 / 8}, "--controller", tmp_path / "safe.json")
    answer("check", folder, "-p", "Pmax=? [F x == 3]", "--scheduler-out", tmp_path / "best.json")
    _covers(folder, {"P=? [F x == 3]": 3 / 4}, "--controller", tmp_path / "best.json")


def test_the_seed_decides_whatever_the_workers(write_model, monkeypatch):
    from verij.analyses import estimating

    monkeypatch.setattr(estimating, "_WORTH_SHARING", 0)
    folder = write_model("""
        List<Integer> queue = new ArrayList<>();
        void transition() { if (VeriJ.flip(0.3)) queue.add(VeriJ.uniform(1, 6)); else queue.clear(); }""")
    words = "estimate", folder, "-p", "R{queue.size()}=? [C<=12]", "--runs", 15_000
    one, three, other = (answer(*words, "--seed", seed, "--workers", n) for seed, n in ((5, 1), (5, 3), (6, 1)))
    assert one == three and one["results"] != other["results"]


@pytest.mark.parametrize(
    ("body", "exception"),
    [
        ("x += VeriJ.uniformReal(0, 1); assert x < 2.5;", "AssertionError"),
        ("if (VeriJ.flip(0.5)) x++; VeriJ.assume(x < 3);", "IllegalStateException"),
    ],
)
def test_an_error_comes_with_a_run_that_replays(write_model, tmp_path, body, exception):
    folder, trace = write_model(f"double x; void transition() {{ {body} }}"), tmp_path / "run.json"
    found = answer("estimate", folder, "-p", "P=? [F<=9 x < 0]", "--trace-out", trace, status=1)["error"]
    assert (found["exception"], found["line"]) == (exception, 3)
    assert answer("simulate", folder, "--trace", trace, status=1)["error"]["exception"] == exception


@pytest.mark.parametrize(
    ("body", "formula", "code"),
    [
        ("x = VeriJ.uniform(0, 1);", "S=? [x == 0]", "estimate"),
        ("x = VeriJ.uniform(0, 1);", "AG x < 2", "estimate"),
        ("x = VeriJ.uniform(0, 1);", "P=? [F P>0.5 [X x == 0]]", "estimate"),
        ("x = VeriJ.uniform(0, 1);", "P=? [F<=2.5 x == 1]", "logic"),
        ("x = VeriJ.uniform(0, 1);", "P=? [X 1 / x == 1]", "formula-throws"),
        ("x = VeriJ.uniform(0, 1);", "R{1.0 / x}=? [C<=2]", "reward"),
        ("VeriJ.assume(VeriJ.gaussian(0, 1) > 0);", "P=? [X x == 1]", "continuous"),
        ("x = VeriJ.race(VeriJ.flip(0.5) ? 1 : 9, 1);", "P=? [F<=1 x == 1]", "model-kind"),
        ("x = VeriJ.race(1, 1) + VeriJ.race(1, 1);", "P=? [F<=1 x == 1]", "unsupported"),
        ("x = x == 0 ? VeriJ.race(1, 1) : 0;", "P=? [F<=9 x == 2]", "unsupported"),
    ],
)
def test_refusals(write_model, body, formula, code):
    assert refusal("estimate", write_model(f"int x; void transition() {{ {body} }}"), "-p", formula)["code"] == code


def test_too_small_an_error_is_refused_at_once(write_model):
    result = run("estimate", write_model(WALK), "-p", "P=? [F x == 5]", "--error", 1e-9)
    assert result.exit_code == 3 and "precision-limit" in result.output


@pytest.mark.parametrize(
    "body",
    [
        'x = (x + VeriJ.weighted(x, 2, 1) + VeriJ.uniform(-1, x % 3)) & 7; VeriJ.reward("r", x); VeriJ.event("e" + x);',
        'int by = VeriJ.random(1, 4); VeriJ.assume(x + by < 23 && by != x % 4); x += by; VeriJ.reward("r", by);',
        'x = (x + VeriJ.race(x < 9 ? 1 : 0, x == 5 ? 0 : 2, x % 2)) % 11; VeriJ.reward("r", 1);',
    ],
)
def test_remembered_steps_are_the_same_steps(write_model, monkeypatch, body):
    from verij.estimation import memo

    formulas = properties('R{"r"}=? [C<=9]', "R{x}=? [I=7]", 'P=? [F<=8 happened("e3") || deadlock]')
    words = "estimate", write_model(f"int x; void transition() {{ {body} }}"), *formulas, *SURE, "--free", "uniform"
    remembering = answer(*words, "--runs", 5000)
    monkeypatch.setattr(memo, "_MAX_VALUES", 0)
    assert answer(*words, "--runs", 5000) == remembering
