"""Models with known answers. Each run in an expected.json names the source of its answer."""

import json

import pytest
from commands import CASES, ROOT, answer, defines

# Diagrams do not suit these models' arithmetic, so only their smallest instances are worth the time.
_SYMBOLIC_LIMIT = {"quarry": 200, "vtl": 100, "overtaking": 0, "warning": 53_000, "hazard": 20_000}


def _model(case):
    """A case with no Java of its own holds the answers of an example."""
    places = (case, ROOT / "examples" / case.name, ROOT / "examples" / "vanet" / case.name)
    return next(each for each in places if any(each.rglob("*.java")))


def _runs():
    for file in sorted(CASES.glob("*/expected.json")):
        name, folder = file.parent.name, _model(file.parent)
        for number, run in enumerate(json.loads(file.read_text())):
            size = run.get("expect", {}).get("states", 10_000)
            engines = {"explicit", "symbolic"} & set(run.get("engines", ["explicit", "symbolic"]))
            for engine in sorted(engines - ({"symbolic"} if size > _SYMBOLIC_LIMIT.get(name, size) else set())):
                yield pytest.param(folder, run, engine, id=f"{name}-{number}-{engine}")


def _relevant(got, wanted):
    if isinstance(wanted, dict) and isinstance(got, dict):
        got = got | ({"length": len(got["states"])} if "length" in wanted else {})
        return {key: _relevant(got.get(key), each) for key, each in wanted.items()}
    if isinstance(wanted, list) and len(got) == len(wanted):
        return [_relevant(*pair) for pair in zip(got, wanted, strict=True)]
    return got


def _with_tolerance(wanted, key=None):
    """Probabilities and rewards are known to a relative 1e-6 on either side. Counts stay exact."""
    if isinstance(wanted, dict):
        return {name: _with_tolerance(each, name) for name, each in wanted.items()}
    if isinstance(wanted, list):
        return [_with_tolerance(each) for each in wanted]
    if key in ("value", "min", "max") and wanted != "Infinity":
        return pytest.approx(wanted, rel=2e-6, abs=0 if wanted else 1e-12)
    return wanted


@pytest.mark.parametrize(("folder", "run", "engine"), list(_runs()))
def test_known_answer(folder, run, engine):
    options = [*run.get("args", []), *defines(**run.get("define", {})), "--engine", engine, "--max-depth", 5000]
    got = answer(run["command"], folder, *options, status=run.get("exit", 0))
    assert _relevant(got, run.get("expect", {})) == _with_tolerance(run.get("expect", {}))


@pytest.mark.parametrize("variant", ["absolute", "array"])
@pytest.mark.parametrize(
    ("parameters", "states", "supervised"),
    [({"LENGTH": 6}, 157_901, 11_981), ({"LENGTH": 2, "LANES": 3}, 12_981, 1_953)],
)
def test_the_same_road_written_another_way(variant, parameters, states, supervised):
    folder = ROOT / "examples" / "highway-variants" / variant
    assert answer("states", folder, *defines(**parameters))["states"] == states
    assert answer("synth", folder, *defines(**parameters))["supervised_states"] == supervised
