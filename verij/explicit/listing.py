"""Lists the states that either engine has found, so that sparse matrices can take over."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from verij.diagrams.portable import SIGN, CodedSet, StoredRanks
from verij.explicit.matrix import FAR, Builder, Steps
from verij.explicit.packing import Packing
from verij.explicit.process import ListedProcess, ListedStates
from verij.explicit.space import ExplicitSpace
from verij.explicit.store import StateStore
from verij.limits import watch
from verij.program.expressions import Slot
from verij.program.graph import Program
from verij.program.operators import DOUBLE, Column
from verij.program.weights import weighed
from verij.space import Region, Space
from verij.sparse.graphs import Mask


class Listing:
    def __init__(
        self,
        space: Space[Any],
        step: Program,
        rewards: Sequence[str],
        has_choices: bool,
        is_continuous: bool,
        supervisor: StoredRanks | None,
        keeps_trails: bool,
    ) -> None:
        self._space, self._step, self._rewards = space, step, rewards
        self._supervisor, self._plans, self._keeps_trails = (
            supervisor,
            supervisor.plans if supervisor else None,
            keeps_trails,
        )
        self._states = space.satisfying(supervisor, space.states) if supervisor and self._plans else space.states
        if isinstance(space, ExplicitSpace):
            # In the order of their values, states lie near their successors, which makes products far quicker.
            numbers, explored = self._states.numbers, space.store
            self._order = numbers[np.lexsort(explored.words(numbers))]
            self._store = _filled(StateStore(explored.packing), explored.words(self._order))
        else:
            self._store = _store_of(space.coded(self._states), step.state)
        numbers = np.arange(len(self._store))
        self.process = ListedProcess(
            self._store, numbers, lambda: self._builder(step).built(), has_choices, is_continuous
        )
        self.process.graph = ListedStates(self.process, self._listed(space.initial))

    @cached_property
    def deadlocks(self) -> Mask:
        return self._listed(self._space.deadlocks)

    def satisfying(self, region: Region, within: Mask) -> Mask:
        return self.process.graph.mask(self._store.inside(region, within.numbers))

    def choices(self, *_: object) -> None:
        """As `Space.choices`: a search is as quick."""

    def labelled(self, step: Program) -> ListedProcess:
        """As `Space.labelled`."""
        builder, initial = self._builder(step), self.process.graph.initial.numbers
        builder.pairs.add([initial, *[np.zeros_like(initial)] * len(step.labels)])
        steps: Steps = builder.built()
        states, *labels = (word[: builder.pairs.count] for word in builder.pairs.words)
        return self.process.remembering(steps, states, labels)

    def _listed(self, states: Any) -> Mask:
        if isinstance(self._space, ExplicitSpace):
            return Mask(states.flags[self._order])
        states &= self._states
        flags = np.full(len(self.process.origins), not self._states - states)
        if states and not flags.all():
            flags[self._store.table.add(_words(self._space.coded(states), self._store))] = True
        return Mask(flags)

    def _builder(self, step: Program) -> Builder:
        process, ranks = self.process, None
        if self._supervisor:
            ranks, ranked = np.full(len(process.origins), FAR), self._store.inside(self._supervisor, process.origins)
            ranks[ranked] = 0
            for place, bit in enumerate(self._supervisor.bit_sets()):
                ranks[self._store.inside(bit, ranked)] += 1 << place
        builder = partial(Builder, self._store, len(process.origins), weighed(step, self._rewards), self._rewards)
        if self._plans is None or ranks is None:
            return builder(process.is_continuous, ranks, self._keeps_trails)
        plans = [self._plans[each] for each in ranks.tolist()]
        return builder(process.is_continuous, follows=lambda trail: trail.values in plans[trail.state])


def _filled(store: StateStore, words: list[Column]) -> StateStore:
    store.table.count = len(words[0])
    store.table.replace(words)
    return store


def _store_of(coded: CodedSet, slots: Sequence[Slot]) -> StateStore:
    ranges: dict[object, tuple[int, int]] = {}
    for slot, coding in coded.codings.items():
        (low, high), (least, greatest) = coding.span, ranges.get(slot.family, (0, 0))
        ranges[slot.family] = min(low, least), max(high, greatest)
    store = StateStore(Packing(slots, ranges))
    return _filled(store, _words(coded, store))


def _words(coded: CodedSet, store: StateStore) -> list[Column]:
    """The members of the set. A packed state is a sum with a term for each bit, so it grows along the diagram."""
    packing, diagram = store.packing, coded.diagram
    nodes = np.concatenate(([[len(coded.variables), 0, 0], [len(coded.variables), 1, 1]], diagram.nodes))
    tested, successors, at = nodes[:, 0].copy(), nodes[:, 1:].astype(np.int32), np.array([diagram.root], np.int32)
    words = [np.zeros(1, np.int64) for _ in range(packing.width)]
    for word, shift, _, low in packing.fields.values():
        words[word] -= low << shift
    for variable, (slot, bit) in enumerate(coded.variables):
        watch().reserve(len(at) * (64 + 16 * packing.width))
        watch().poll()
        pairs = successors.take(at, axis=0)
        if len(skipping := np.flatnonzero(tested.take(at) != variable)):
            pairs[skipping] = at[skipping, None]
        pairs = pairs.ravel()
        kept, field = np.flatnonzero(pairs), packing.fields[slot]
        if len(kept) > len(at):
            words = [word.take(kept >> 1) for word in words]
        at = pairs.take(kept)
        words[field.word] += (kept & 1) * (
            (-1 << coded.codings[slot].width if bit == SIGN else 1 << bit) << field.shift
        )
    for slot, coding in coded.codings.items():
        if slot.sort is DOUBLE:
            words[packing.fields[slot].word] = np.array(coding.doubles, np.int64)[words[packing.fields[slot].word]]
    return words
