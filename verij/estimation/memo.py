"""Remembers the steps that runs have made, where they come to the same states again and again.

Each state has a tree of the choices that were met from it. A run goes down it with the very numbers that the sampler
would draw, so it is the same run whether or not it is remembered.
"""

from typing import Any

import numpy as np

from verij.estimation.sampling import Draw, ModelFails, Sample, Sampler
from verij.estimation.streams import uniform
from verij.estimation.walking import Columns, Some, Walk, as_words
from verij.explicit.table import RowTable
from verij.program.graph import Choose
from verij.program.operators import DOUBLE, DTYPE, Column

_MAX_VALUES = 32  # of a choice
_MAX_BYTES = 2**27
_TRIAL = 100_000  # steps that may be new, beyond a third of all
_UNKNOWN = 0


class _Table:
    """Columns that grow."""

    def __init__(self, blanks: dict[Any, Column]) -> None:
        self.count, self._blanks = 0, blanks
        self.columns = {key: blank[None][:0] for key, blank in blanks.items()}
        self.row_bytes = sum(each.nbytes for each in blanks.values())

    def more(self, count: int) -> Column:
        self.count += count
        for key, column in self.columns.items():
            if self.count > len(column):
                self.columns[key] = np.full((2 * self.count, *column.shape[1:]), self._blanks[key])
                self.columns[key][: len(column)] = column
        return np.arange(self.count - count, self.count)


class Memo:
    def __init__(self, sampler: Sampler, rewards: int) -> None:
        self.sampler, program = sampler, sampler.program
        choices = [node for node in program.nodes if isinstance(node, Choose)]
        width = max((each.slot.high + 1 - (0 if each.weight else each.slot.low) for each in choices), default=0)
        self.is_useful = 0 < width <= _MAX_VALUES and all(each.slot.sort is not DOUBLE for each in choices)
        self._width, self._slots = min(width, _MAX_VALUES), (*program.state, *program.labels)
        self._numbers = RowTable(len(self._slots) + 1)
        self._states = _Table({"tree": np.zeros((), np.int32), **{s: np.zeros((), DTYPE[s.sort]) for s in self._slots}})
        of_choices = {"limits": np.full(max(self._width - 1, 0), np.inf), "onward": np.zeros(self._width, np.int32)}
        of_ends = {"state": np.zeros((), np.int32), "had_options": np.array(False), "earned": np.zeros(rewards)}
        # A choice has the sum of its weights as its total, and an end the rate of its race.
        self._nodes = _Table(of_choices | of_ends | {"is_choice": np.array(False), "total": np.zeros(())})
        self._nodes.more(1)
        self._steps = self._missed = 0

    def sample(self, states: Columns, streams: Column, numbers: Column | None) -> tuple[Sample, Column]:
        """As the sampler's. The states' numbers, if they are known, are those that the last call has given."""
        numbers = self._numbered(states, len(streams)) if numbers is None else numbers
        nodes, before = self._nodes.columns, streams.copy()
        at = self._states.columns["tree"].take(numbers)
        rows = np.flatnonzero(nodes["is_choice"].take(at))
        while len(rows):
            at[rows] = onward = nodes["onward"].take(self._way(at.take(rows), uniform(streams, rows)))
            rows = rows[nodes["is_choice"].take(onward)]
        targets = nodes["state"].take(at)
        walk = Walk(len(at), {}, list(nodes["earned"].T.take(at, axis=1)), np.zeros(len(at), np.bool_))
        sample = Sample(walk, states, streams, nodes["had_options"].take(at), nodes["total"].take(at), None)
        if len(missed := np.flatnonzero(at == _UNKNOWN)):
            targets[missed] = self._fill(sample, missed, before[missed], numbers[missed])
        self._steps, self._missed = self._steps + len(at), self._missed + len(missed)
        size = sum(each.count * each.row_bytes for each in (self._nodes, self._states))
        size += 8 * self._states.count * len(self._slots)
        self.is_useful = size < _MAX_BYTES and self._missed < _TRIAL + self._steps / 3
        walk.columns = self.states(targets)
        return sample, targets

    def states(self, numbers: Column) -> Columns:
        return Some(self._states.columns, numbers)

    def _way(self, choices: Column, chance: Column) -> Column:
        """Places in the flattened column of what lies onward."""
        point, limits = chance * self._nodes.columns["total"].take(choices), self._nodes.columns["limits"]
        found = choices * self._width
        for each in limits.take(choices, axis=0).T:
            found += each <= point
        return found

    def _numbered(self, states: Columns, count: int) -> Column:
        known = self._numbers.count
        numbers = self._numbers.add([np.zeros(count, np.int64), *(as_words(states[slot]) for slot in self._slots)])
        self._states.more(self._numbers.count - known)
        new = np.flatnonzero(numbers >= known)
        for slot in self._slots:
            self._states.columns[slot][numbers[new]] = states[slot][new]
        return numbers

    def _fill(self, sample: Sample, rows: Column, streams: Column, sources: Column) -> Column:
        """Makes these rows' steps, and gives the numbers of their next states."""
        try:
            made = self.sampler.sample(
                {s: self._states.columns[s].take(sources) for s in self._slots}, streams, keeps_draws=True
            )
        except ModelFails as failure:
            raise ModelFails(int(rows[failure.row]), None) from None
        for total, earned in zip(sample.walk.earned, made.walk.earned, strict=True):
            total[rows] = earned
        sample.streams[rows], sample.walk.dropped[rows] = streams, made.walk.dropped
        sample.had_options[rows], sample.rates[rows] = made.had_options, made.rates
        targets = self._numbered(made.walk.columns, len(rows))
        self._learn(made, sources, targets)
        return targets

    def _learn(self, made: Sample, sources: Column, targets: Column) -> None:
        """An execution that was dropped at its first attempt teaches nothing."""
        assert made.draws is not None
        links, is_clean = ~sources.astype(np.intp), np.ones(len(sources), np.bool_)
        is_clean[made.first_dropped] = False
        for draw in made.draws:
            if len(places := np.flatnonzero(is_clean[draw.rows])):
                rows = draw.rows[places]
                choices, new = self._linked(links[rows])
                self._describe(choices[new], draw, places[new])
                links[rows] = self._way(choices, draw.chance[places])
        rows = np.flatnonzero(is_clean)
        ends, new = self._linked(links[rows])
        ends, rows, nodes = ends[new], rows[new], self._nodes.columns
        nodes["state"][ends], nodes["total"][ends] = targets[rows], made.rates[rows]
        nodes["had_options"][ends] = made.had_options[rows]
        for place, earned in enumerate(made.walk.earned):
            nodes["earned"][ends, place] = earned[rows]

    def _linked(self, links: Column) -> tuple[Column, Column]:
        """The node behind each link, which is a way or a state's complement; and places at which new ones stand."""
        distinct, firsts, places = np.unique(links, return_index=True, return_inverse=True)
        split = int(np.searchsorted(distinct, 0))
        trees, ways = ~distinct[:split], distinct[split:]
        found = np.concatenate((self._states.columns["tree"][trees], self._nodes.columns["onward"].take(ways)))
        is_new = found == _UNKNOWN
        found[is_new] = self._nodes.more(int(is_new.sum()))
        self._states.columns["tree"][trees] = found[:split]
        self._nodes.columns["onward"].put(ways, found[split:])
        return found[places], firsts[is_new]

    def _describe(self, choices: Column, draw: Draw, places: Column) -> None:
        nodes = self._nodes.columns
        *limits, total = (each[places] if each.ndim else each for each in draw.sums)
        nodes["is_choice"][choices], nodes["total"][choices] = True, total
        for value, limit in enumerate(limits if draw.is_weighted else range(1, self._width)):
            nodes["limits"][choices, value] = limit
