"""One random step from each of many states."""

from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from verij.errors import LimitReached, Refusal, unsupported
from verij.estimation.permitting import Permits
from verij.estimation.streams import normal, uniform
from verij.estimation.trail import Trail
from verij.estimation.walking import ALL, Columns, Group, Rows, Walk, Walker, taken, unchanged
from verij.explicit.evaluation import Evaluator
from verij.limits import watch
from verij.program.graph import Choose, Chooser, Program
from verij.program.operators import DOUBLE, Column
from verij.program.weights import NO_RACE, SECOND_RACE, for_value
from verij.space import kind_of, raise_if_unanswerable

_NONE = np.zeros(0, np.int64)


class ModelFails(Exception):
    """The execution in this row ends in an error of the model."""

    def __init__(self, row: int, trail: Trail | None) -> None:
        self.row, self.trail = row, trail


class Draw(NamedTuple):
    """How some executions have made a choice."""

    rows: Column
    chance: Column
    sums: list[Column]  # of the weights up to each value; or else just how many values there were
    is_weighted: bool


@dataclass
class Sample:
    walk: Walk  # a row that is dropped is a deadlock, and has kept its state
    sources: Columns
    streams: Column
    had_options: Column  # whether it could have gone another way
    rates: Column  # of the race; 0 without one
    trail: Trail | None
    draws: list[Draw] | None = None  # of the first attempt, if they are wanted
    first_dropped: Rows = field(default_factory=lambda: _NONE)


class Sampler:
    def __init__(
        self, program: Program, rewards: int, permits: Permits | None, is_uniform: bool, is_start: bool = False
    ) -> None:
        """`is_uniform` lets free choices be drawn too."""
        self.program, self._walker, self._permits = program, Walker(program, rewards), permits
        self._is_uniform, self._is_start = is_uniform, is_start
        self.race = next((n for n in program.nodes if isinstance(n, Choose) and n.chooser is Chooser.RACE), None)
        self.drawn: set[Chooser] = set()  # whose free choices have been drawn
        self._options: dict[int, Evaluator] = {}

    def sample(self, states: Columns, streams: Column, keeps_trail: bool = False, keeps_draws: bool = False) -> Sample:
        count = len(streams)
        trail = Trail(count) if keeps_trail or self._permits or self.program.can_drop else None
        nothing = Walk(count, states, [], _NONE)
        sample = Sample(nothing, states, streams, np.zeros(count, np.bool_), np.zeros(count), trail)
        sample.draws = [] if keeps_draws else None
        sample.walk = walk = self._attempt(sample, ALL, count)
        if walk.dropped.any():
            sample.first_dropped = np.flatnonzero(walk.dropped)
            self._try_again(sample)
        if self.race:
            self._require_races(sample)
        return sample

    def _attempt(self, sample: Sample, rows: Rows, count: int) -> Walk:
        sample.rates[rows] = 0
        walk = self._walker.walk(taken(sample.sources, rows), count, partial(self._choose, sample, rows))
        raise_if_unanswerable([node for node, _ in walk.stops])
        if walk.stops:
            first = min(int(failing.min()) for _, failing in walk.stops)
            raise ModelFails(first if isinstance(rows, slice) else int(rows[first]), sample.trail)
        return walk

    def _try_again(self, sample: Sample) -> None:
        walk, trail, nodes = sample.walk, sample.trail, self.program.nodes
        assert trail is not None
        rows, attempts = np.flatnonzero(walk.dropped), 0
        kept = (*self.program.state, *self.program.labels)
        walk.columns = {
            slot: np.where(walk.dropped, False, walk.columns.get(slot, False))
            if slot in self.program.labels
            else np.where(walk.dropped, sample.sources[slot], walk.columns[slot])
            for slot in kept
        }
        for total in walk.earned:
            total[rows] = 0
        while len(rows):
            watch().poll()
            rows, places = trail.go_back(rows)
            for node in (nodes[each] for each in np.unique(places).tolist()):
                assert isinstance(node, Choose)
                if node.slot.sort is DOUBLE:
                    remedy = "assume before drawing, draw again in a loop, or clamp the value"
                    raise Refusal("continuous", "an assume drops real numbers that are drawn here", node.at, remedy)
                if attempts > watch().limits.iterations:
                    message = f"an assume has dropped {attempts:,} executions in a row that come from this choice"
                    raise LimitReached("iteration-limit", message, node.at, "assume earlier, or raise --max-iterations")
            if not len(rows):
                break
            again, attempts = self._attempt(sample, rows, len(rows)), attempts + 1
            ended = np.flatnonzero(~again.dropped)
            for slot in kept if len(ended) else ():
                walk.columns[slot][rows[ended]] = again.columns[slot][ended]
            for total, earned in zip(walk.earned, again.earned, strict=True):
                total[rows[ended]] = earned[ended]
            walk.dropped[rows[ended]], rows = False, rows[again.dropped]
        sample.had_options &= ~walk.dropped
        sample.rates[walk.dropped] = 0
        rows, places = trail.second_tries()
        torn = [each for each in np.unique(places).tolist() if nodes[each] in self.program.tearable]
        if torn:
            raise ModelFails(int(rows[np.isin(places, torn)].min()), trail)

    def _require_races(self, sample: Sample) -> None:
        assert self.race is not None
        idle = np.flatnonzero(sample.rates == 0)
        if sample.had_options[idle].any():
            raise _chance_before_race(self.race)
        if len(unchanged(sample.sources, sample.walk.columns, list(self.program.state), idle)) < len(idle):
            raise unsupported(NO_RACE[0], self.race.at, NO_RACE[1])

    def _choose(
        self, sample: Sample, attempt: Rows, index: int, node: Choose, group: Group
    ) -> tuple[Column, Column | None]:
        rows, trail = group.rows if isinstance(attempt, slice) else attempt[group.rows], sample.trail
        numbers = np.arange(group.count) if isinstance(rows, slice) else rows
        if index not in self._options:
            weights = [for_value(node.weight, node.slot, k) for k in range(node.slot.high + 1)] if node.weight else []
            self._options[index] = Evaluator(weights or [node.low, node.high])
        given = self._options[index](group.read)
        tried = trail.tried(numbers) if trail and attempt is not ALL else (_NONE, _NONE)
        is_supervised, chance, sums = False, uniform(sample.streams, rows), None
        if self._permits and trail and self._permits.governs(node):
            values, options = self._permits.drawn(sample.sources, trail, numbers, chance)
            is_supervised = self._permits.is_supervisor and not self._is_start
        elif node.slot.sort is DOUBLE:
            is_normal, options = np.isinf(given[0]).all(), np.array(2)
            values = (
                normal(chance, uniform(sample.streams, rows))
                if is_normal
                else given[0] + (given[1] - given[0]) * chance
            )
        elif node.weight:
            values, options, sums = _weighted(given, chance, *tried)
            if node.chooser is Chooser.RACE:
                self._note_race(sample, node, rows, sums[-1], is_first_attempt=attempt is ALL)
        else:
            values, options = _ranged(given[0], given[1], chance, *tried)
        if sample.draws is not None and attempt is ALL:
            sample.draws.append(Draw(numbers, chance, sums or [options], sums is not None))
        has_options = options > 1
        if not node.is_chance and has_options.any():
            kind_of({node, *filter(None, [self.race])})
            if not (self._is_uniform or is_supervised):
                raise _free_choice(node, self._is_start, bool(self._permits))
            self.drawn.add(node.chooser)
        sample.had_options[rows] |= has_options
        if trail:
            options = np.broadcast_to(options, group.count)
            values = trail.recorded(numbers, index, values, options)
        return values, None if options.all() else np.broadcast_to(options > 0, group.count)

    def _note_race(self, sample: Sample, node: Choose, rows: Rows, total: Column, is_first_attempt: bool) -> None:
        if sample.rates[rows].any():
            raise unsupported(SECOND_RACE[0], node.at, SECOND_RACE[1])
        if is_first_attempt and sample.had_options[rows].any():
            raise _chance_before_race(node)
        sample.rates[rows] = total


def _ranged(low: Column, high: Column, chance: Column, places: Column, tried: Column) -> tuple[Column, Column]:
    """Uniformly among the values that are not tried yet; also how many those are."""
    options = np.maximum(high.astype(np.int64) - low + 1, 0)
    if not len(places):
        return low + (chance * options).astype(np.int64), options
    counts = np.bincount(places, minlength=len(chance))
    options = options - counts
    values = low + (chance * options).astype(np.int64)
    smaller_tried = np.arange(len(places)) - (np.cumsum(counts) - counts)[places]
    return values + np.bincount(places[tried - smaller_tried <= values[places]], minlength=len(chance)), options


def _weighted(
    weights: list[Column], chance: Column, places: Column, tried: Column
) -> tuple[Column, Column, list[Column]]:
    """The values, how many were possible, and the sums of the weights up to each."""
    weights = [np.maximum(each, 0) for each in weights]
    if len(places):
        table = np.array(np.broadcast_arrays(chance, *weights)[1:])
        table[tried, places] = 0
        weights = list(table)
    sums = list(accumulate(weights))
    point, values = chance * sums[-1], np.zeros(len(chance), np.int32)
    for each in sums[:-1]:
        values += each <= point
    return values, np.asarray(sum((each > 0).astype(np.int32) for each in weights)), sums


def _free_choice(node: Choose, is_start: bool, has_controller: bool) -> Refusal:
    if is_start:
        message = "the constructor's choices are free ones, so its initial states have no probabilities"
        remedy = "give --free uniform to draw them as verij simulate does, or ask for filter(avg, QUERY, init)"
    else:
        message = f"this choice is free{', and not made by the controller' * has_controller}, so it has no probability"
        others = "make it with flip or uniform" if has_controller else "a --controller"
        remedy = f"give --free uniform to make its available values equally likely, or {others}"
    return Refusal("free-choice", message, node.at, remedy)


def _chance_before_race(race: Choose) -> Refusal:
    message = "runs cannot be drawn where a step makes a chance choice before its race"
    return Refusal("model-kind", message, race.at, "choose after the race, or multiply the rates by the probabilities")
