"""verij.vehicles, in verij and on a JVM, against equations 3.1 to 3.19 of Ferreira's thesis worked out in Python."""

import subprocess
from itertools import product
from math import exp, gamma, log, log10, sqrt

import pytest
from commands import HIGHWAY, answer, properties
from judge import compile_java
from scipy.integrate import quad

from verij.model import Model

_IMPORTS = "import verij.vehicles.*;"
_TABLE_3_1 = {"car": (120 / 3.6, 1.5, 2, 1.4, 2, 4), "truck": (85 / 3.6, 2, 4, 0.7, 2, 4)}


def _kinematics():
    yield "Kinematics.fromKmh(n(90))", 25
    for v, a, t in [(10, 2, 3), (0, 1.4, 1), (8, -4, 0.5), (8, -4, 3)]:
        yield f"Kinematics.displacement(n({v}), {a}, {t})", v * t + a / 2 * t**2
        yield f"Kinematics.speedAfter(n({v}), {a}, {t})", v + a * t
        moved = quad(lambda time, v=v, a=a: max(v + a * time, 0), 0, t, points=[2] if t > 2 else None)[0]
        yield f"Kinematics.forwardDistance(n({v}), {a}, {t})", moved
    yield "Kinematics.speedAfterDistance(n(3), 2, 4)", 5
    yield "Kinematics.speedAfterDistance(n(3), -2, 4)", 0
    yield "Kinematics.brakingDistance(n(20), 4)", 50
    yield "Kinematics.brakingToStop(n(20), 80)", 2.5
    for v, a, metres, speed in [(5, 0.2, 6, 6), (5, -0.9, 5, 5), (5, -2, 4, 3), (5, -30, 0, 0), (7, 1.4, 8, 7)]:
        yield f"Kinematics.nextMetres({v}, n({a}))", metres
        yield f"Kinematics.nextSpeed({v}, n({a}), 7)", speed


def _idm():
    drivers = {
        "Idm.car(Kinematics.fromKmh(120))": _TABLE_3_1["car"],
        "Idm.truck(Kinematics.fromKmh(85))": _TABLE_3_1["truck"],
        "new Idm(9, 3, 1, 2.5, 3, 1.5).withDesiredSpeed(20).withTimeGap(0.8)": (20, 0.8, 1, 2.5, 3, 1.5),
    }
    for driver, (v0, time_gap, s0, a, b, delta) in drivers.items():
        for v, leader, s in [(0, 0, 10), (25, 20, 40), (15, 16, 8), (36, 0, 150)]:
            wanted = s0 + v * time_gap + v * (v - leader) / (2 * sqrt(a * b))
            yield f"{driver}.freeAcceleration(n({v}))", a * (1 - (v / v0) ** delta)
            yield f"{driver}.desiredGap(n({v}), {leader})", wanted
            yield f"{driver}.acceleration(n({v}), {leader}, {s})", a * (1 - (v / v0) ** delta - (wanted / s) ** 2)
        yield f"{driver}.desiredGap(n(5), 30)", s0


def _mobil():
    for p, (own, new, old) in product(
        (0, 0.5), [(0.3, -0.7, 0.2), (0.45, -0.2, -0.1), (-0.1, 0.8, -0.3), (0.05, 0, 0)]
    ):
        rules = f"Mobil.withPoliteness({p})"
        yield f"{rules}.favoursChange(n({own}), {new}, {old}) ? 1 : 0", own + p * (new + old) > 0.1
        yield f"{rules}.favoursRight(n({own}), {old}) ? 1 : 0", own + p * old > 0.1 - 0.3
        yield f"{rules}.favoursLeft(n({own}), {new}) ? 1 : 0", own + p * new > 0.1 + 0.3
    for before, after in [((0.2, 0.5, -1), (1, -0.5, -0.7)), ((0.2, 0.5, -1), (1, -0.5, -0.9))]:
        gains = ", ".join(f"n({new - old})" for old, new in zip(before, after, strict=True))
        yield f"new Mobil(1, 0, 4, 0).favoursChange({gains}) ? 1 : 0", sum(after) > sum(before)
    for braking, safe in [(3.9, True), (4, True), (4.1, False)]:
        yield f"Mobil.withPoliteness(1).isSafe(n({-braking})) ? 1 : 0", safe
    for left, speed, leader, wanted in [(-1, 30, 20, -1), (0.9, 30, 20, 0.5), (-1, 15, 20, 0.5), (-1, 30, 5, 0.5)]:
        yield f"Mobil.withoutPassingOnTheRight(0.5, {left}, n({speed}), {leader}, 8.3)", wanted


def _path_loss():
    loss, decoder = "new PathLoss(3, 80, 10, 2.7)", "new Fsk(30, 19.2, 25, 0.01)"
    radio, noise = f"new SinrRadio({loss}, -100, {decoder})", 10 ** (-100 / 10)
    threshold = -2 * 19.2 / 30 * log(2 * (1 - 0.01 ** (1 / 200)))

    def dbm(d):
        return 3 - 80 - 10 * 2.7 * log10(d / 10)

    def decoded(snr):
        return (1 - 0.5 * exp(-0.5 * 30 / 19.2 * snr)) ** 200

    yield "Decibels.toMilliwatts(n(20))", 100
    yield "Decibels.toDbm(n(0.001))", -30
    for d in (0.5, 10, 75):
        yield f"{loss}.receivedDbm(n({d}))", dbm(d)
        yield f"{loss}.receivedMilliwatts(n({d}))", 10 ** (dbm(d) / 10)
    yield f"{decoder}.threshold()", threshold
    yield f"{decoder}.bitError(n(0))", 0.5
    yield f"{decoder}.reception(n({threshold * (1 + 1e-12)}))", 0.01
    for snr in (1, threshold - 0.01, 6, 12):
        yield f"{decoder}.reception(n({snr}))", 0 if snr < threshold else decoded(snr)
        yield f"new Fsk(30, 19.2, 25, 0).reception(n({snr}))", decoded(snr)
    # The receiver is at 0 and sends too, which must not count as interference.
    for near, far, far_sends in [(34, -90, False), (30, -90, True), (30, 31, True)]:
        power = [10 ** (dbm(abs(d)) / 10) for d in (near, far)]
        ratios = [power[0] / (noise + power[1] * far_sends), power[1] / (noise + power[0])]
        links = [0 if snr < threshold else decoded(snr) for snr in ratios]
        stations = f"stations(n({near}), {far}, {str(far_sends).lower()})"
        yield f"with({stations}, s -> {radio}.sinr(s[1], s[0], s))", ratios[0]
        yield f"with({stations}, s -> {radio}.link(s[1], s[0], s))", links[0]
        yield f"with({stations}, s -> {radio}.exclusiveReception(s[0], s))", links[0] + links[1] * far_sends


def _nakagami():
    def density(x, m, omega):
        return 2 * m**m * x ** (2 * m - 1) / (gamma(m) * omega**m) * exp(-m * x**2 / omega)

    def heard(d):
        return exp(-3 * (d / 20) ** 2) * (1 + 3 * (d / 20) ** 2 + 9 / 2 * (d / 20) ** 4)

    for d in (0, 7, -20, 60):
        yield f"new Nakagami(3, 20).reception(n({d}))", heard(d)
    for m, x, omega in [(0.5, 0, 1), (0.5, 0.7, 2), (1, 1, 1), (2.3, 1.2, 0.8), (50, 3, 9)]:
        yield f"new Nakagami({m}, 20).density(n({x}), {omega})", density(x, m, omega)
    for m, d in [*product((0.5, 1.5), (3, 25, 36, 80)), (1, 25), (49.5, 20.1), (49.5, 20.3)]:
        # At the range the mean power is 1, which is also the least that is heard.
        tail = quad(density, 1, 1 + 400 / d, args=(m, (20 / d) ** 2), epsabs=0, epsrel=1e-12)[0]
        yield f"new Nakagami({m}, 20).reception(n({d}))", tail
    yield "new Nakagami(1.5, 20).reception(n(0))", 1
    radio, two = "new Nakagami(3, 20)", "stations(n(18), -25, true)"
    yield f"with({two}, s -> {radio}.reception(s[0], s))", heard(18) + heard(25) - heard(18) * heard(25)
    yield f"with({two}, s -> {radio}.exclusiveReception(s[0], s))", heard(18) + heard(25)
    for d, wanted in [(5, 1), (18, heard(18)), (36, 0)]:
        yield f"with(stations(n({d}), 1, false), s -> {radio}.rounded(0.01).reception(s[0], s))", wanted


_TOPICS = {each.__name__[1:]: dict(each()) for each in (_kinematics, _idm, _mobil, _path_loss, _nakagami)}


def _source(name, expressions):
    """`n` makes a number depend on the state, so that the engines do the arithmetic, and not the compiler."""
    printing = " ".join(f"System.out.println({each});" for each in expressions)
    return f"""{_IMPORTS}
        public class {name} {{
            static class Unit implements Station {{
                final double at; final boolean sends;
                Unit(double at, boolean sends) {{ this.at = at; this.sends = sends; }}
                public double position() {{ return at; }}
                public boolean isSending() {{ return sends; }}
            }}
            interface Query {{ double of(Station[] all); }}
            boolean moved;
            double n(double value) {{ return moved ? 1 : value; }}
            Station[] stations(double near, double far, boolean farSends) {{
                return new Station[] {{new Unit(0, true), new Unit(near, true), new Unit(far, farSends)}};
            }}
            double with(Station[] all, Query query) {{ return query.of(all); }}
            void transition() {{ moved = true; }}
            void print() {{ {printing} }}
            public static void main(String[] none) {{ new {name}().print(); }}
        }}"""


def _assert_right(topic, values):
    wanted = {expression: float(value) for expression, value in _TOPICS[topic].items()}
    assert dict(zip(wanted, values, strict=True)) == pytest.approx(wanted, rel=1e-9, abs=0)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vehicles")
    for topic, expressions in _TOPICS.items():
        (folder / f"Of_{topic}.java").write_text(_source(f"Of_{topic}", expressions))
    return folder


@pytest.fixture(scope="module")
def classes(java, models):
    compile_java(models / ".classes", "-Xlint:all", "-Werror", *models.glob("*.java"))
    return models / ".classes"


@pytest.mark.parametrize("topic", _TOPICS)
def test_the_equations_on_a_jvm(classes, topic):
    printed = subprocess.run(["java", "-cp", classes, f"Of_{topic}"], capture_output=True, check=True, timeout=60)
    _assert_right(topic, map(float, printed.stdout.split()))


@pytest.mark.parametrize("topic", _TOPICS)
def test_the_equations_in_verij(models, topic, engine):
    formulas = [f"R{{{expression}}}=? [I=0]" for expression in _TOPICS[topic]]
    results = answer("check", models / f"Of_{topic}.java", *properties(*formulas), "--engine", engine)["results"]
    _assert_right(topic, [each["value"] for each in results])


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("Idm.car(0)", "the desired speed must be positive"),
        ("Idm.car(30).withTimeGap(-1)", "the time gap must be zero or more"),
        ("Idm.car(30).acceleration(10, 10, 0)", "the gap to the leader must be positive"),
        ("Kinematics.brakingDistance(10, -4)", "the braking must be positive"),
        ("new Mobil(0.5, 0.1, -4, 0.3)", "the safe braking must be positive"),
        ("new PathLoss(0, 55, 1, 2).receivedDbm(0)", "between two antennas must be positive"),
        ("new Fsk(30, 19.2, 25, 1.5)", "the cut-off must be from 0.0 to 1.0"),
        ("new Nakagami(0.4, 20)", "m must be from 0.5 to 50.0"),
        ("new Nakagami(3, Double.NaN)", "the range must be positive, not NaN"),
        ("new Nakagami(3, 20).rounded(0.6)", "negligible probability"),
    ],
)
def test_misuse_is_an_error_at_the_line_of_the_model(write_model, expression, words):
    error = answer("check", write_model(f"void transition() {{ {expression}; }}", _IMPORTS), status=1)["error"]
    assert (error["exception"], error["file"], error["line"]) == ("IllegalArgumentException", "M.java", 3)
    assert words in error["message"]


def test_only_the_classes_in_use_are_parsed(write_model):
    def parsed(folder):
        model = Model(folder)
        model.compilation()
        return {name.rpartition(".")[2] for name in model.checked.checker.table.classes if ".vehicles." in name}

    follower = write_model("double a; void transition() { a = Idm.car(30).freeAcceleration(3); }", _IMPORTS)
    assert (parsed(HIGHWAY), parsed(follower)) == (set(), {"Idm", "Require"})
