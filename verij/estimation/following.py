"""Takes a batch of runs from their initial states to their outcomes."""

import math
from collections.abc import Sequence

import numpy as np

from verij.estimation.memo import Memo
from verij.estimation.moments import Memory, Moment, Observers
from verij.estimation.monitors import Monitor, Outlook, Stay
from verij.estimation.sampling import ModelFails, Sample
from verij.estimation.streams import uniform
from verij.estimation.traps import Traps, outlook_in
from verij.estimation.walking import ALL, Columns, Rows, Some, as_words, taken, unchanged
from verij.explicit.table import distinct_rows
from verij.limits import watch
from verij.program.operators import DTYPE, Column

_FIRST_SEARCH = 8  # steps; then at every power of two
_FAR = 1000  # a horizon before which searching for traps is not worth it


class Followed:
    """A monitor, and what it has found."""

    def __init__(self, monitor: Monitor, count: int, limit: float) -> None:
        self.monitor, self.limit = monitor, limit
        self.outcomes, self.is_random = np.full(count, np.nan), False
        self.is_open = np.ones(count, np.bool_)  # for each run that is still being simulated
        monitor.begin(count)


class Batch:
    def __init__(self, memo: Memo, observers: Observers, traps: Traps, rewards: Sequence[str], start: Sample) -> None:
        self._memo, self._observers, self._traps, self._rewards = memo, observers, traps, rewards
        self._sampler = sampler = memo.sampler
        self._numbers: Column | None = None  # of the states, in the memo
        program, count = sampler.program, len(start.streams)
        self._slots = [*program.state, *program.labels]
        self._states: Columns = {slot: start.walk.columns[slot] for slot in program.state}
        self._states |= {slot: np.zeros(count, DTYPE[slot.sort]) for slot in program.labels}
        self._memory: Memory = {each: np.zeros(count, np.int64) for each in observers.past}
        self._streams, self._is_random = start.streams, start.had_options
        self._runs, self._times = np.arange(count), np.zeros(count)
        self._open: list[Followed] = []
        self.depth = self.steps = 0
        self.trails: list[list[float]] | None = None  # if wanted, the first run's choices

    def follow(self, followed: Sequence[Followed]) -> None:
        self._open = list(followed)
        while self._open:
            before, (sample, stay) = self._states, self.advance()
            for each in self._open:
                if (outcomes := each.monitor.see(stay)) is not None:
                    self._note(each, ALL, outcomes)
            self._settle_resting(before, sample)
            is_last = any(self.depth > each.limit for each in self._open)
            if is_last or (self.depth >= _FIRST_SEARCH and self.depth.bit_count() == 1):
                self._settle_trapped()
            self._drop_settled()

    def advance(self) -> tuple[Sample, Stay]:
        """A state is seen after the step out of it, which tells how long it lasts, and if it is a deadlock."""
        watch().poll()
        sample = self._step()
        stay = self._stay(sample, Moment(self._observers, self._states, sample.walk.dropped, self._memory))
        self._states = sample.walk.columns
        self._memory, self.depth = stay.moment.remembered(), self.depth + 1
        return sample, stay

    def _step(self) -> Sample:
        try:
            if self._memo.is_useful and self.trails is None:
                sample, self._numbers = self._memo.sample(self._states, self._streams, self._numbers)
            else:
                states, self._numbers = self._rows_of_states(ALL), None
                sample = self._sampler.sample(states, self._streams, keeps_trail=self.trails is not None)
        except ModelFails as failure:
            if self.trails is not None and failure.trail:
                self.trails.append(failure.trail.values(0))
            raise ModelFails(int(self._runs[failure.row]), None) from None
        if self.trails is not None and sample.trail:
            self.trails.append(sample.trail.values(0))
        self.steps += len(self._runs)
        self._is_random |= sample.had_options
        return sample

    def _rows_of_states(self, rows: Rows) -> Columns:
        return taken({slot: self._states[slot] for slot in self._slots}, rows)

    def _stay(self, sample: Sample, moment: Moment) -> Stay:
        earned = dict(zip(self._rewards, sample.walk.earned, strict=True))
        if not self._sampler.race:
            return Stay(moment, self.depth, self.depth + 1, 1, earned)
        length = -np.log(uniform(self._streams, ALL)) / sample.rates
        start, self._times = self._times, self._times + length
        self._is_random |= (has_raced := sample.rates > 0)
        return Stay(moment, start, self._times, length, {name: each * has_raced for name, each in earned.items()})

    def _note(self, followed: Followed, rows: Rows, outcomes: Column) -> None:
        places = np.flatnonzero(followed.is_open[rows] & ~np.isnan(outcomes))
        settled = places if isinstance(rows, slice) else rows[places]
        followed.outcomes[self._runs[settled]] = outcomes[places]
        followed.is_open[settled] = False
        followed.is_random = followed.is_random or bool(self._is_random[settled].any())

    def _waiting(self, followed: Sequence[Followed]) -> Column:
        return np.asarray(np.logical_or.reduce([each.is_open for each in followed]))

    def _foresee(self, followed: Sequence[Followed], rows: Column, outlook: Outlook) -> None:
        for each in followed:
            self._note(each, rows, each.monitor.foresee(outlook, rows))

    def _settle_resting(self, before: Columns, sample: Sample) -> None:
        """A step that changes nothing, and had no other way to go, repeats for ever."""
        if hopeful := [each for each in self._open if each.monitor.can_foresee]:
            rows = unchanged(before, self._states, self._slots, np.flatnonzero(~sample.had_options))
            if len(rows) and len(rows := rows[self._waiting(hopeful)[rows]]):
                states, memory = Some(self._states, rows), taken(self._memory, rows)
                moment = Moment(self._observers, states, sample.walk.dropped[rows], memory)
                self._foresee(hopeful, rows, outlook_in(moment, np.arange(len(rows))))

    def _settle_trapped(self) -> None:
        hopeful = [each for each in self._open if each.monitor.can_foresee and each.monitor.horizon > _FAR]
        if not (hopeful and len(rows := np.flatnonzero(self._waiting(hopeful)))):
            return
        columns = [np.zeros(len(self._runs)), *self._rows_of_states(ALL).values(), *self._memory.values()]
        kinds, _ = distinct_rows([as_words(each[rows]) for each in columns])
        _, firsts, sizes = np.unique(kinds, return_index=True, return_counts=True)
        commonest = rows[firsts[np.lexsort((firsts, -sizes))]]
        trapped, outlook = self._traps.around(self._states, self._memory, commonest, 2 * self.depth)
        if outlook:
            trap_of = np.full(len(firsts), -1)
            trap_of[kinds[np.searchsorted(rows, trapped)]] = np.arange(len(trapped))
            traps = trap_of[kinds]
            self._foresee(hopeful, rows[traps >= 0], lambda formula: outlook(formula)[traps[traps >= 0]])

    def _drop_settled(self) -> None:
        for each in self._open:
            each.is_random |= self.depth > each.limit and bool(self._is_random[each.is_open].any())
        self._open = [each for each in self._open if self.depth <= each.limit and each.is_open.any()]
        if not self._open or (is_needed := self._waiting(self._open)).all():
            return
        rows = np.flatnonzero(is_needed)
        self._numbers, self._memory = None if self._numbers is None else self._numbers[rows], taken(self._memory, rows)
        self._states = self._rows_of_states(rows) if self._numbers is None else self._memo.states(self._numbers)
        self._runs, self._times = self._runs[rows], self._times[rows]
        self._streams, self._is_random = self._streams[rows], self._is_random[rows]
        for each in self._open:
            each.is_open, each.monitor.progress = each.is_open[rows], each.monitor.progress[rows]


def step_limit(monitor: Monitor, is_continuous: bool, steps: int) -> float:
    """After which a run counts as unsettled."""
    if monitor.horizon == math.inf:
        return steps
    return max(steps, watch().limits.depth) if is_continuous else math.inf
