"""Searching sets of states by images, and the extensions of a graph that remember something of the run.

A set may depend on bits that a graph knows nothing of, those of its extensions. Its images leave them as they are.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

from verij.diagrams.cudd import Bdd
from verij.program.expressions import Slot
from verij.program.graph import State
from verij.program.operators import INT
from verij.space import Force, Move
from verij.symbolic.chaining import sweep
from verij.symbolic.encoding import NEXT, Encoding
from verij.symbolic.relation import Relation

_LARGE_LAYER = 5000  # nodes


class Link(NamedTuple):
    """Some of a graph's steps."""

    post: Callable[[Bdd], Bdd]
    pre: Callable[[Bdd], Bdd]


def smaller(a: Bdd, b: Bdd) -> Bdd:
    return a if a.size <= b.size else b


class SymbolicGraph(ABC):
    initial: Bdd
    states: Bdd
    _links_suffice = False  # whether, if there are any, every step that leads elsewhere is in one

    def __init__(self, encoding: Encoding, slots: tuple[Slot, ...]) -> None:
        self.encoding, self.slots = encoding, slots

    @abstractmethod
    def pre(self, targets: Bdd) -> Bdd: ...

    @abstractmethod
    def post(self, sources: Bdd) -> Bdd: ...

    @property
    @abstractmethod
    def links(self) -> Sequence[Link]:
        """For chaining; there may be none."""

    def _growth(self, states: Bdd, within: Bdd, is_forward: bool) -> Iterator[tuple[Link, Bdd]]:
        """Ever more of what lies after or before the states, each time with the steps that have added to it."""

        def step(link: Link, found: Bdd) -> Bdd:
            return link.post(found & within) if is_forward else link.pre(found) & within

        whole, new = Link(self.post, self.pre), states
        while new and (is_forward or within - states):
            before = states
            for link, states in sweep(self.links, states, step):  # noqa: B020
                new = states
                yield link, states
            if self.links and self._links_suffice:
                new = states - before
            elif new := step(whole, smaller(new, states)) - states:
                yield whole, (states := states | new)

    def closure(self, states: Bdd, within: Bdd, is_forward: bool) -> Bdd:
        """Every step starts `within`."""
        last = deque(self._growth(states, within, is_forward), maxlen=1)
        return last[0][1] if last else states

    def attractor(self, targets: Bdd, within: Bdd, force: Force) -> Bdd:
        if force is Force.ANYONE:
            return self.closure(targets, within, is_forward=False)
        found = targets
        while within - found and (new := (self._forced(found, force) & within) - found):
            found |= new
        return found

    def _forced(self, targets: Bdd, force: Force) -> Bdd:
        return self.states - self.pre(self.states - targets)

    def _stepping_back(self, sources: Bdd) -> Callable[[Bdd], Bdd]:
        """Like `pre`, at least within the sources."""
        return self.pre

    def path(self, sources: Bdd, within: Bdd, targets: Bdd, is_shortest: bool = True) -> list[State] | None:
        layers, seen = [sources], sources
        while not layers[-1].meets(targets):
            if not is_shortest and layers[-1].size > _LARGE_LAYER and self.links:
                return self._chained_path(sources, within, targets)
            layers[-1] &= within
            if not (new := self.post(layers[-1]) - seen):
                return None
            layers.append(new)
            seen |= new
        states = [self.pick(layers.pop() & targets)]
        pre = self._stepping_back(seen & within) if layers else self.pre
        for layer in reversed(layers):
            states.append(self.pick(layer & pre(self.only(states[-1]))))
        return states[::-1]

    def _chained_path(self, sources: Bdd, within: Bdd, targets: Bdd) -> list[State] | None:
        rings, links = [sources], []
        for link, found in self._growth(sources, within, is_forward=True):
            rings.append(found)
            links.append(link)
            if found.meets(targets):
                break
        else:
            return None
        states = [self.pick(rings[-1] & targets)]
        while age := bisect_left(rings, True, key=(here := self.only(states[-1])).meets):
            states.append(self.pick(rings[age - 1] & within & links[age - 1].pre(here)))
        return states[::-1]

    def farthest(self, sources: Bdd, within: Bdd) -> Bdd:
        last = seen = sources
        while new := (self.post(last) & within) - seen:
            last, seen = new, seen | new
        return last

    def product(self, moves: Sequence[Move[Bdd]], starts: Bdd) -> Product:
        return Product(self, moves, starts)

    def count(self, states: Bdd) -> int:
        return self.encoding.count(states, self.slots)

    def pick(self, states: Bdd) -> State:
        return self.encoding.pick(states, self.slots)

    def only(self, state: State) -> Bdd:
        return self.encoding.only(state, self.slots)


class _Extension(SymbolicGraph):
    def __init__(self, base: SymbolicGraph, memory: tuple[Slot, ...]) -> None:
        super().__init__(base.encoding, base.slots + memory)
        self._base, self._memory = base, memory
        self._memory_bits = self.encoding.manager.cube(self.encoding.bits(memory))
        self._blank = self.encoding.having((slot, 0) for slot in memory)

    def lifted(self, states: Bdd) -> Bdd:
        return states & self.states

    def lowered(self, states: Bdd) -> Bdd:
        return states.exists(self._memory_bits)

    def remembering(self, values: Iterable[int], place: int = 0) -> Bdd:
        each_value = (self.encoding.having([(self._memory[place], value)]) for value in values)
        return self.states & reduce(Bdd.__or__, each_value, self.encoding.manager.false)


class Product(_Extension):
    def __init__(self, base: SymbolicGraph, moves: Sequence[Move[Bdd]], starts: Bdd) -> None:
        encoding, manager = base.encoding, base.encoding.manager
        phase = Slot("phase", object(), INT, (0, max((move.target for move in moves), default=0)))
        encoding.add_on_top(phase)
        super().__init__(base, (phase,))
        bits = frozenset(encoding.bits([phase]))
        formula = manager.false
        for source, guard, target in moves:
            manager.poll()
            leaving = encoding.having([(phase, source)]) & guard
            formula |= leaving & encoding.having([(phase, target)]).renamed({bit: bit + NEXT for bit in bits})
        self.moves = Relation(formula, bits, None, bits)
        self.initial = starts & self._blank
        self.states = self.closure(self.initial, manager.true, is_forward=True)

    def pre(self, targets: Bdd) -> Bdd:
        return self.moves.preimage(self._base.pre(targets)) & self.states

    def post(self, sources: Bdd) -> Bdd:
        return self._base.post(self.moves.image(sources))

    @cached_property
    def links(self) -> list[Link]:
        def link(inner: Link) -> Link:
            return Link(lambda s: inner.post(self.moves.image(s)), lambda t: self.moves.preimage(inner.pre(t)))

        return list(map(link, self._base.links))


class Labelled(_Extension):
    """The labels are the bits of temporaries, which are live where the step ends."""

    def __init__(
        self, base: SymbolicGraph, labels: tuple[Slot, ...], deadlocks: Bdd, steps: Link, links: Sequence[Link]
    ) -> None:
        super().__init__(base, labels)
        self._deadlocks, self._steps, self._links = deadlocks, steps, links
        self.initial = base.initial & self._blank
        self.states = self.initial | self.post(base.states)

    def pre(self, targets: Bdd) -> Bdd:
        return self.states & (self._steps.pre(targets) | (self._deadlocks & self.lowered(targets & self._blank)))

    def post(self, sources: Bdd) -> Bdd:
        plain = self.lowered(sources)
        return self._steps.post(plain) | (plain & self._deadlocks & self._blank)

    @cached_property
    def links(self) -> list[Link]:
        def link(inner: Link) -> Link:
            return Link(lambda sources: inner.post(self.lowered(sources)), inner.pre)

        return list(map(link, self._links))
