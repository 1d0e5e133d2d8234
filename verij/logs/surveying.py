"""What is worth knowing of each log in a folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from verij.files import read_json
from verij.logs.labelling import Modes, Severity, severities, signature, worst_of
from verij.logs.platoons import PlatoonLog, read_platoon
from verij.logs.settings import QUANTITIES, Settings
from verij.program.operators import Column

_CONFIGURATION = "config.mm.json"  # which INTO-CPS leaves beside a log


@dataclass
class Labelled:
    path: Path
    rows: int
    cars: dict[int, Severity]

    @property
    def worst(self) -> Severity:
        return worst_of(list(self.cars.values()))


@dataclass
class Entry:
    """Of an index."""

    labelled: Labelled
    mode: str
    parameters: dict[str, str]
    time_name: str
    time: Column
    curves: dict[str, dict[int, Column]]  # by quantity and car


def labelled(path: Path, log: PlatoonLog, settings: Settings) -> Labelled:
    return Labelled(path, len(log.time), severities(log, settings))


def by_folder(logs: Sequence[Labelled]) -> dict[Path, Counter[str]]:
    """How many logs have each label."""
    found: dict[Path, Counter[str]] = {}
    for log in logs:
        found.setdefault(group_of(log.path), Counter())[log.worst.label] += 1
    return found


def group_of(path: Path) -> Path:
    """A co-simulation gives each run a folder of its own, so the one around that is the group."""
    return path.parent.parent if path.with_name(_CONFIGURATION).is_file() else path.parent


def entry(path: Path, settings: Settings, modes: Modes, points: int) -> Entry:
    """Curves have at most so many points."""
    log = read_platoon(path, settings)
    mode = modes.nearest(signature(log, settings))
    parameters = {title[0]: ", ".join(title[1:]) for title in log.titles if len(title) > 1}
    parameters |= dict(part.split("=", 1) for part in path.stem.replace(",", " ").split() if "=" in part)
    if (configuration := path.with_name(_CONFIGURATION)).is_file():
        content = read_json(configuration, "configuration")
        parameters |= _flattened(content.get("parameters", {}) if isinstance(content, dict) else {}, "")
    size = -(-len(log.time) // (points // 2)) if len(log.time) > points else 0
    curves = {name: {car: _thinned(each, size) for car, each in log.of_all(name).items()} for name in QUANTITIES}
    found = labelled(path, log, settings)
    return Entry(found, mode[0] if mode else "", parameters, log.time_name, _thinned(log.time, size), curves)


def _flattened(content: Any, name: str) -> Iterator[tuple[str, str]]:
    if not isinstance(content, dict):
        yield name, str(content)
    for key, each in content.items() if isinstance(content, dict) else ():
        yield from _flattened(each, f"{name}.{key}" if name else key)


def _thinned(values: Column, size: int) -> Column:
    """Keeps the least and the greatest of every so many values, in their order, so that no spike is lost."""
    if not size:
        return values
    groups = np.append(values, [np.nan] * (-len(values) % size)).reshape(-1, size)
    is_empty = np.isnan(groups)
    ends = np.where(is_empty, np.inf, groups).argmin(axis=1), np.where(is_empty, -np.inf, groups).argmax(axis=1)
    return np.take_along_axis(groups, np.sort(np.stack(ends, axis=1)), axis=1).ravel()
