"""A log as the acceleration, speed and distance of each car."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from verij.errors import Refusal
from verij.limits import watch
from verij.logs.headers import simplified
from verij.logs.settings import QUANTITIES, Settings
from verij.logs.table import Table
from verij.program.operators import Column

_MARK = "\u3007"  # stands for the car's number while a pattern is simplified


@dataclass
class PlatoonLog:
    """NaN is unknown."""

    name: str
    titles: list[list[str]]
    time_name: str  # empty if the log has no numeric time; its rows are then counted from 1
    time: Column
    cars: dict[int, dict[str, Column]]  # from the leader on; a distance is to the car ahead

    def of_all(self, quantity: str) -> dict[int, Column]:
        return {number: car[quantity] for number, car in self.cars.items() if quantity in car}


def _matcher(pattern: str) -> re.Pattern[str]:
    before, after = simplified(re.sub("{car}|{ahead}", _MARK, pattern)).split(_MARK)
    return re.compile(rf"{re.escape(before.rstrip('_'))}_?(\d{{1,9}})_?{re.escape(after.lstrip('_'))}")


def _places(table: Table, settings: Settings) -> dict[tuple[int, str], int]:
    """The column of each car and quantity, by the first of its patterns that any column has."""
    found: dict[tuple[int, str], int] = {}
    for quantity, patterns in settings.patterns.items():
        for pattern in patterns:
            matches = list(map(_matcher(pattern).fullmatch, map(simplified, table.names)))
            for place, match in enumerate(matches):
                key = (int(match[1]) + ("{ahead}" in pattern), quantity) if match else None
                if key and found.setdefault(key, place) != place:
                    names = f"{table.names[found[key]]} and {table.names[place]}"
                    message = f"in {table.name}, {names} could both be the {quantity} of car {key[0]}"
                    raise Refusal("column", message, remedy="rename one of them")
            if any(matches):
                break
    return found


def no_quantity(log: str, settings: Settings, *quantities: str) -> Refusal:
    patterns = ", ".join(pattern for each in quantities for pattern in settings.patterns[each])
    remedy = "name your columns under [columns] in a TOML file, and give that with --settings"
    return Refusal("column", f"{log} has no column like {patterns}", remedy=remedy)


def read_platoon(path: Path, settings: Settings) -> PlatoonLog:
    matchers = [_matcher(pattern) for patterns in settings.patterns.values() for pattern in patterns]
    table = Table(path, lambda name: any(each.fullmatch(name) for each in matchers), settings.time, settings.decimal)
    watch().begin(f"reading {table.name}", lambda: f"{table.rows:,} rows")
    places = _places(table, settings)
    if not places:
        raise no_quantity(table.name, settings, *QUANTITIES)
    parts = [[chunk.times(), *map(chunk.numbers, places.values())] for chunk in table.chunks()]
    time, *columns = map(np.concatenate, zip(*parts, strict=True))
    time_name = table.names[table.time] if table.time is not None and table.has_numeric_time else ""
    cars: dict[int, dict[str, Column]] = {number: {} for number, _ in sorted(places)}
    for (number, quantity), column in zip(places, columns, strict=True):
        cars[number][quantity] = column
    for number, car in cars.items():
        if "acceleration" not in car and "speed" in car and time_name:
            cars[number] = {"acceleration": _slope(car["speed"], time)} | car
    return PlatoonLog(table.name, table.titles, time_name, time if time_name else np.arange(table.rows) + 1.0, cars)


def _slope(values: Column, time: Column) -> Column:
    """Since the row before."""
    with np.errstate(all="ignore"):
        slopes = np.diff(values, prepend=np.nan) / np.diff(time, prepend=np.nan)
    return np.where(np.isfinite(slopes), slopes, np.nan)
