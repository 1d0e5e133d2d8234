"""Searching sets of states by images, and the extensions of a graph that remember something of the run.

A set may depend on bits that a graph knows nothing of, those of its extensions. Its images leave them as they are.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from verij.diagrams.cudd import Bdd
from verij.program.expressions import Slot
from verij.program.graph import State
from verij.program.operators import INT
from verij.space import Force, Move
from verij.symbolic.encoding import NEXT, Encoding
from verij.symbolic.relation import Relation


def smaller(a: Bdd, b: Bdd) -> Bdd:
    return a if a.size <= b.size else b


class SymbolicGraph(ABC):
    initial: Bdd
    states: Bdd

    def __init__(self, encoding: Encoding, slots: tuple[Slot, ...]) -> None:
        self.encoding, self.slots = encoding, slots

    @abstractmethod
    def pre(self, targets: Bdd) -> Bdd: ...

    @abstractmethod
    def post(self, sources: Bdd) -> Bdd: ...

    @property
    @abstractmethod
    def is_chained(self) -> bool:
        """Whether `leap` gets anywhere."""

    @abstractmethod
    def leap(self, states: Bdd, within: Bdd, is_forward: bool) -> Bdd:
        """The states, and some that are many steps after or before them. Every step starts `within`."""

    def closure(self, states: Bdd, within: Bdd, is_forward: bool) -> Bdd:
        found = new = states
        while new and (is_forward or within - found):
            if self.is_chained:
                new = found = self.leap(found, within, is_forward)
            source = smaller(new, found)
            new = (self.post(source & within) if is_forward else self.pre(source) & within) - found
            found |= new
        return found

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

    def path(self, sources: Bdd, within: Bdd, targets: Bdd) -> list[State] | None:
        layers, seen = [sources], sources
        while not layers[-1].meets(targets):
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

    def farthest(self, sources: Bdd, within: Bdd) -> Bdd:
        last = seen = sources
        while new := (self.post(last) & within) - seen:
            last, seen = new, seen | new
        return last

    def product(self, moves: Sequence[Move[Bdd]], starts: Bdd) -> "Product":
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

    @property
    def is_chained(self) -> bool:
        return self._base.is_chained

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
        formula = self._staying = manager.false
        for source, guard, target in moves:
            manager.poll()
            leaving = encoding.having([(phase, source)]) & guard
            formula |= leaving & encoding.having([(phase, target)]).renamed({bit: bit + NEXT for bit in bits})
            self._staying |= leaving if source == target else manager.false
        self._moves = Relation(formula, bits, None, bits)
        self.initial = starts & self._blank
        self.states = self.closure(self.initial, manager.true, is_forward=True)

    def pre(self, targets: Bdd) -> Bdd:
        return self._moves.preimage(self._base.pre(targets)) & self.states

    def post(self, sources: Bdd) -> Bdd:
        return self._base.post(self._moves.image(sources))

    def leap(self, states: Bdd, within: Bdd, is_forward: bool) -> Bdd:
        return self._base.leap(states, within & self._staying, is_forward)


class Labelled(_Extension):
    """The labels are the bits of temporaries, which are live where the step ends."""

    def __init__(
        self,
        base: SymbolicGraph,
        labels: tuple[Slot, ...],
        deadlocks: Bdd,
        image: Callable[[Bdd], Bdd],
        preimage: Callable[[Bdd], Bdd],
    ) -> None:
        super().__init__(base, labels)
        self._deadlocks, self._image, self._preimage = deadlocks, image, preimage
        self.initial = base.initial & self._blank
        self.states = self.initial | self.post(base.states)

    def pre(self, targets: Bdd) -> Bdd:
        return self.states & (self._preimage(targets) | (self._deadlocks & self.lowered(targets & self._blank)))

    def post(self, sources: Bdd) -> Bdd:
        plain = self.lowered(sources)
        return self._image(plain) | (plain & self._deadlocks & self._blank)

    def leap(self, states: Bdd, within: Bdd, is_forward: bool) -> Bdd:
        """Through the states that are `within` whatever their labels."""
        inside = self._base.states - self.lowered(self.states - within)
        if is_forward:
            return states | self.post(self._base.leap(self.lowered(states & within), inside, True) & inside)
        return states | self.lifted(self._base.leap(self.lowered(self.pre(states)) & inside, inside, False))
