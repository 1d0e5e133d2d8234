"""Column names and thresholds for platoon logs. The defaults are those of FORESEEN's report D4.1 (2025)."""

import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from verij.errors import Refusal, did_you_mean

QUANTITIES = ("acceleration", "speed", "distance")
_DEFAULTS: dict[str, dict[str, Any]] = {
    "columns": {
        "time": None,
        "acceleration": ["Acceleration{car}", "Acc{car}"],
        "speed": ["Speed{car}"],
        "distance": ["Distance{car}", "Gap{car}", "IVS{ahead}"],
    },
    "severity": {"collision": 4, "violation": 10, "too_close": 12, "too_far": 18},
    "distance": {"critical_low": 12, "low": 13.5, "optimal": 14.5, "high": 16},
    "percentiles": {"extreme_low": 5, "low": 25, "medium": 75, "high": 95},
    "physical": {"acceleration": [-10, 10], "speed": [0, 100]},  # the report gives no figures for these
    "modes": {"window": 20, "signatures": {}, "references": {}},
}


@dataclass
class Settings:
    time: str | None
    patterns: dict[str, list[str]]  # by quantity
    severity: list[float]
    distance: list[float]
    percentiles: list[float]
    physical: dict[str, list[float]]
    window: float
    signatures: dict[str, list[float]]  # by mode: the mean and the standard deviation
    references: dict[str, list[Path]]  # by mode
    decimal: str | None = None


def read_settings(path: Path | None) -> Settings:
    given = _parsed(path) if path else {}

    def wrong(key: str, what: str) -> Refusal:
        return Refusal("settings", f"in {path}, {key} must be {what}", remedy="docs/logs.md shows each setting")

    def numbers(key: str, values: Any, what: str, count: int, must_rise: bool = True) -> list[float]:
        is_list = isinstance(values, list) and len(values) == count
        if not (is_list and all(type(each) in (int, float) and -1e300 < each < 1e300 for each in values)):
            raise wrong(key, f"{what}, with decimal points and without quotes")
        if must_rise and any(a > b for a, b in pairwise(values)):
            raise wrong(key, f"{what} that do not fall, but they are {', '.join(map(str, values))}")
        return [float(each) for each in values]

    def texts(key: str, values: Any) -> list[str]:
        found = values if isinstance(values, list) else [values]
        if not (found and all(isinstance(each, str) for each in found)):
            raise wrong(key, "a text in quotes, or a list of them")
        return found

    def table(key: str, values: Any, known: dict[str, Any] | None = None) -> dict[str, Any]:
        if not isinstance(values, dict):
            raise wrong(key, f"a table, which starts with [{key}]")
        for name in values if known else ():
            if known and name not in known:
                remedy = did_you_mean(name, known, f"the settings there are {', '.join(known)}")
                raise Refusal(
                    "settings", f"{path} has the unknown setting {f'{key}.{name}'.lstrip('.')}", remedy=remedy
                )
        return (known or {}) | values

    tables = {key: table(key, each, _DEFAULTS[key]) for key, each in table("", given, _DEFAULTS).items()}
    columns, modes = tables["columns"], tables["modes"]
    if not isinstance(columns["time"], str | None):
        raise wrong("columns.time", "a text in quotes")
    patterns = {name: texts(f"columns.{name}", columns[name]) for name in QUANTITIES}
    for name, each in patterns.items():
        if any(pattern.count("{car}") + pattern.count("{ahead}") != 1 for pattern in each):
            raise wrong(f"columns.{name}", "a name with {car} or {ahead} in the place of a number")
    severity, distance, percentiles = (
        numbers(f"the values of [{key}]", list(tables[key].values()), "numbers", 4)
        for key in ("severity", "distance", "percentiles")
    )
    if percentiles[0] < 0 or percentiles[-1] > 100:
        raise wrong("the values of [percentiles]", "from 0 to 100")
    (window,) = numbers("modes.window", [modes["window"]], "a number", 1)
    if window <= 0:
        raise wrong("modes.window", "positive")
    signatures, references = (table(f"modes.{key}", modes[key]) for key in ("signatures", "references"))
    folder = path.parent if path else Path()
    return Settings(
        columns["time"],
        patterns,
        severity,
        distance,
        percentiles,
        {name: numbers(f"physical.{name}", each, "two numbers", 2) for name, each in tables["physical"].items()},
        window,
        {name: numbers(f"modes.signatures.{name}", each, "two numbers", 2, False) for name, each in signatures.items()},
        {
            name: [folder / file.replace("\\", "/") for file in texts(f"modes.references.{name}", each)]
            for name, each in references.items()
        },
    )


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy="give a TOML file") from None
    except UnicodeDecodeError:
        raise Refusal("encoding", f"{path} is not UTF-8 text", remedy="save the file as UTF-8") from None
    except ValueError as error:
        remedy = "write numbers with decimal points, and texts in straight quotes"
        raise Refusal("settings", f"{path} is not valid TOML: {error}", remedy=remedy) from None
