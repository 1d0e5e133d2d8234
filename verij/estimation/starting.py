"""The initial states of runs: drawn by the constructor, or from a list of them all."""

from collections.abc import Hashable
from functools import cached_property
from typing import cast

import numpy as np

from verij.engines import explore, no_initial_state
from verij.errors import Refusal
from verij.estimation.moments import Moment, Observers
from verij.estimation.permitting import Permits
from verij.estimation.questions import start_condition
from verij.estimation.sampling import ModelFails, Sample, Sampler
from verij.estimation.streams import uniform
from verij.estimation.walking import ALL, Columns, Walk, as_words, columns_of, state_at, taken
from verij.explicit.scalar import blank_state
from verij.explicit.space import ExplicitSpace
from verij.logic.formulas import Atom, Filter, subformulas
from verij.program.graph import Drop
from verij.program.operators import REF, Column
from verij.program.passes import assemble, bare
from verij.simulation.playback import Playback


class Starter:
    def __init__(self, playback: Playback, observers: Observers, is_uniform: bool) -> None:
        self._playback, self._observers, self._stepper = playback, observers, playback.stepper(None)
        self._program = bare(playback.compilation.start, keeps_weights=True)
        permits = Permits(self._stepper) if self._stepper.strategy else None
        self._sampler = Sampler(self._program, 0, permits, is_uniform, is_start=True)
        self._chosen: dict[Hashable, Column] = {}

    @property
    def has_drawn(self) -> bool:
        return bool(self._sampler.drawn)

    def kind(self, start: Filter | None) -> Hashable:
        """Equal for filters that pick the same states."""
        if start is None:
            return None
        parts = subformulas(start_condition(start))
        return start.operator, *(each.routine if isinstance(each, Atom) else type(each).__name__ for each in parts)

    def sample(self, start: Filter | None, streams: Column, trails: list[list[float]] | None = None) -> Sample:
        """The first run's choices are added to the trails."""
        count, blank, trails = len(streams), blank_state(self._program), [] if trails is None else trails
        if start:
            numbers = self._among(start)
            states = taken(self._listed, numbers[(uniform(streams, ALL) * len(numbers)).astype(np.intp)])
            if count == 1:
                trails.append([*(self._stepper.search(blank, state_at(states, self._program.state, 0), None) or ())])
            walk = Walk(count, states, [], numbers[:0])
            return Sample(walk, states, streams, np.full(count, len(numbers) > 1), np.zeros(count), None)
        blanks = taken(columns_of(self._program.state, [blank]), np.zeros(count, np.intp))
        try:
            sample = self._sampler.sample(blanks, streams, keeps_trail=count == 1)
        except ModelFails as failure:
            trails += [failure.trail.values(0)] if failure.trail else []
            raise
        if sample.walk.dropped.any():
            raise no_initial_state(self._playback.model)
        trails += [sample.trail.values(0)] if sample.trail else []
        return sample

    @cached_property
    def _listed(self) -> Columns:
        """In an order that does not depend on the compiler's guesses."""
        model, slots = self._playback.model, self._program.state
        explored = explore(model, "explicit", within=assemble({0: Drop(())}, 0, slots))
        if explored.failure:
            raise Refusal("estimate", "the constructor can fail", explored.failure.node.at, "verij check shows how")
        space, strategy = cast(ExplicitSpace, explored.space), self._stepper.strategy
        numbers = (space.satisfying(strategy, space.initial) if strategy else space.initial).numbers
        columns = {slot: space.store.column(slot, numbers) for slot in slots}
        keys = [as_words(columns[slot]) for slot in sorted(slots, key=lambda each: (each.sort is not REF, each.name))]
        return taken(columns, np.lexsort([numbers, *keys]))

    def _among(self, start: Filter) -> Column:
        if (kind := self.kind(start)) not in self._chosen:
            count = len(next(iter(self._listed.values()), [0]))
            moment = Moment(self._observers, self._listed, np.zeros(count, np.bool_), {})
            self._chosen[kind] = np.flatnonzero(moment.holds(start_condition(start)))
        count = len(self._chosen[kind])
        if not count or (count > 1 and start.operator == "state"):
            message = f"{count:,} initial states satisfy the filter, so it has no {start.operator}"
            raise Refusal("filter", message, start.at, "use avg" if count else "widen its condition")
        return self._chosen[kind]
