"""Severity, driving modes and symbolic values, after sections 4, 5.1 and 5.2 of FORESEEN's report D4.1 (2025)."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verij.errors import Refusal
from verij.logs.lines import log_files
from verij.logs.platoons import PlatoonLog, no_quantity, read_platoon
from verij.logs.settings import Settings
from verij.program.operators import Column

# From the least severe. UNKNOWN is for a log or car with no distance at all.
SEVERITIES = ("UNKNOWN", "OK", "TOO FAR", "TOO CLOSE", "VIOLATION", "COLLISION")
_BY_PERCENTILE = ("non_physical_min", "extreme_low", "low", "medium", "high", "extreme_high", "non_physical_max")
LABELS = {
    "acceleration": ("unknown", *_BY_PERCENTILE),
    "speed": ("unknown", *_BY_PERCENTILE),
    "distance": ("unknown", "critical_low", "low", "optimal", "high", "critical_high"),
}
ACTIONS = {"acceleration": "acc", "speed": "speed", "distance": "dist"}

# By car and quantity, each row's place among the `LABELS`.
Symbols = dict[int, dict[str, Column]]


class Severity(NamedTuple):
    """The worst among the distances that are known."""

    label: str
    since: float | None  # the first time with that label, if it is worse than OK
    least: float | None
    empty_cells: int


class Signature(NamedTuple):
    """Of the leader's acceleration at the start of a log."""

    mean: float
    deviation: float


def severities(log: PlatoonLog, settings: Settings) -> dict[int, Severity]:
    collision, violation, too_close, too_far = settings.severity
    found = {}
    for car, gaps in log.of_all("distance").items():
        is_empty = np.isnan(gaps)
        cases = [is_empty, gaps <= collision, gaps <= violation, gaps <= too_close, gaps >= too_far]
        ranks = np.select(cases, [0, 5, 4, 3, 2], 1)
        worst = int(ranks.argmax())
        since = float(log.time[worst]) if ranks[worst] > 1 and math.isfinite(log.time[worst]) else None
        least = float(gaps[~is_empty].min(initial=np.inf))
        least_known = least if math.isfinite(least) else None
        found[car] = Severity(SEVERITIES[ranks[worst]], since, least_known, int(is_empty.sum()))
    if not found:
        raise no_quantity(log.name, settings, "distance")
    return found


def worst_of(cars: Sequence[Severity]) -> Severity:
    label = max((each.label for each in cars), key=SEVERITIES.index)
    since = min((each.since for each in cars if each.label == label and each.since is not None), default=None)
    least = min((each.least for each in cars if each.least is not None), default=None)
    return Severity(label, since, least, sum(each.empty_cells for each in cars))


def signature(log: PlatoonLog, settings: Settings) -> Signature | None:
    """None if the log has no time, or no acceleration of its leader in the window."""
    accelerations = next(iter(log.cars.values())).get("acceleration")
    if accelerations is None or not log.time_name:
        return None
    early = accelerations[(log.time - np.fmin.reduce(log.time) < settings.window) & np.isfinite(accelerations)]
    return Signature(float(early.mean()), float(early.std())) if len(early) else None


def required_signature(log: PlatoonLog, settings: Settings) -> Signature:
    if found := signature(log, settings):
        return found
    message = f"{log.name} does not give the leader's acceleration in its first {settings.window:g} s"
    raise Refusal("column", message, remedy="a mode needs a time in seconds, and the leader's acceleration or speed")


class Modes:
    """The known driving modes: each has a signature, or clean logs to take one from."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _references(self) -> dict[str, list[PlatoonLog]]:
        paths = self._settings.references
        return {mode: [read_platoon(each, self._settings) for each in log_files(paths[mode])] for mode in paths}

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        measured = {
            mode: Signature(*np.mean([required_signature(each, self._settings) for each in logs], axis=0).tolist())
            for mode, logs in self._references.items()
        }
        return measured | {mode: Signature(*given) for mode, given in self._settings.signatures.items()}

    def nearest(self, found: Signature | None) -> tuple[str, float] | None:
        """A mode, and how far its signature is."""
        distances = [(mode, math.dist(each, found)) for mode, each in self.signatures.items() if found]
        return min(distances, key=lambda each: each[1], default=None)

    def symbols(self, log: PlatoonLog) -> Symbols:
        """Percentiles are those of all cars in the reference logs of the log's mode, or else the car's own."""
        mode = self.nearest(required_signature(log, self._settings)) if self._references else None
        references = self._references.get(mode[0], []) if mode else []
        found: Symbols = {number: {} for number in log.cars}
        for quantity in LABELS:
            pooled = [column for each in references for column in each.of_all(quantity).values()]
            for number, values in log.of_all(quantity).items():
                limits = self._limits(quantity, np.concatenate(pooled or [values]))
                found[number][quantity] = np.where(np.isnan(values), 0, np.searchsorted(limits, values) + 1)
        return found

    def _limits(self, quantity: str, sample: Column) -> list[float]:
        """The greatest value of each label but the last."""
        if quantity == "distance":
            *open_ends, high = self._settings.distance
            return [*map(_just_below, open_ends), high]
        least, greatest = self._settings.physical[quantity]
        valid = sample[(least <= sample) & (sample <= greatest)]
        first, second, *upper = np.percentile(valid if len(valid) else [least, greatest], self._settings.percentiles)
        return [*map(_just_below, (least, first, second)), *upper, greatest]


def _just_below(limit: float) -> float:
    return math.nextafter(limit, -math.inf)
