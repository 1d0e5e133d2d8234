"""Slots as variables of the diagrams. A slot has as many bits as its values have needed, and gets more on demand."""

from bisect import bisect
from collections.abc import Iterable, Sequence

from verij.diagrams.cudd import Bdd, Manager
from verij.diagrams.portable import SIGN, Coding, coding_for
from verij.program.expressions import Slot
from verij.program.graph import Program, State
from verij.program.operators import BOOL, DOUBLE, REF
from verij.space import Ranges
from verij.symbolic.order import BitKey, Order
from verij.symbolic.words import Word

# A bit is named by its variable. The next variable is its value after an edge, and the one after that is for
# composing edges; the three are neighbours in the order.
NEXT, SPARE = 1, 2


class Encoding:
    def __init__(self, step: Program, ranges: Ranges, interleaved: frozenset[Slot] = frozenset()) -> None:
        self.manager = Manager()
        self.state = step.state
        self.order = Order(step, ranges, interleaved)
        self.doubles: list[int] = [0]  # the bit patterns met so far; a double's code is its place here
        self._double_codes = {0: 0}
        self._ranges = ranges
        self._keys: list[BitKey] = []
        self._codings: dict[Slot, Coding] = {}
        self._variables: dict[Slot, dict[int, int]] = {}
        for slot in step.state:
            self.coding(slot)

    def coding(self, slot: Slot) -> Coding:
        if slot not in self._codings:
            span = (0, len(slot.targets) - 1) if slot.sort is REF else (0, int(slot.sort is BOOL))
            self._variables[slot] = {}
            self._recode(slot, coding_for(*(self._ranges.get(slot.family, (0, 0)) if slot.has_open_range else span)))
        return self._codings[slot]

    def _recode(self, slot: Slot, coding: Coding) -> list[int]:
        self._codings[slot] = coding
        added = []
        for bit in coding.bits:
            if bit not in self._variables[slot]:
                key = self.order.key(slot, bit, bit == SIGN)
                place = bisect(self._keys, key)
                self._keys.insert(place, key)
                self._variables[slot][bit], _, _ = (self.manager.new_variable(3 * place + copy) for copy in range(3))
                added.append(bit)
        return added

    def widen(self, slot: Slot, low: int, high: int) -> Bdd:
        """Makes room for these codes. Returns what the new bits are in sets made before."""
        old_sign, (least, greatest) = self.word(slot)[-1], self.coding(slot).span
        same = self.manager.true
        for bit in self._recode(slot, coding_for(min(low, least), max(high, greatest))):
            same -= self.manager.variables[self._variables[slot][bit]] ^ old_sign
        return same

    def variables(self, slot: Slot) -> dict[int, int]:
        """By the bit that they stand for."""
        self.coding(slot)
        return self._variables[slot]

    def bits(self, slots: Iterable[Slot]) -> list[int]:
        return [variable for slot in slots for variable in self.variables(slot).values()]

    def ordered_bits(self, slots: Iterable[Slot]) -> list[tuple[Slot, int]]:
        pairs = [(slot, bit) for slot in slots for bit in self.variables(slot)]
        return sorted(pairs, key=lambda pair: self.manager.level(self._variables[pair[0]][pair[1]]))

    def word(self, slot: Slot) -> Word:
        """Of its code."""
        coding, own, variables = self.coding(slot), self._variables[slot], self.manager.variables
        sign = variables[own[SIGN]] if coding.is_signed else self.manager.false
        return [*(variables[own[bit]] for bit in range(coding.width)), sign]

    def double_code(self, bits: int) -> int:
        if bits not in self._double_codes:
            self._double_codes[bits] = len(self.doubles)
            self.doubles.append(bits)
        return self._double_codes[bits]

    def code(self, slot: Slot, value: int) -> int:
        return (
            sorted(slot.targets).index(value)
            if slot.sort is REF
            else self.double_code(value)
            if slot.sort is DOUBLE
            else value
        )

    def value(self, slot: Slot, true: set[int]) -> int:
        code = sum(
            -(1 << self._codings[slot].width) if bit == SIGN else 1 << bit
            for bit, each in self.variables(slot).items()
            if each in true
        )
        return sorted(slot.targets)[code] if slot.sort is REF else self.doubles[code] if slot.sort is DOUBLE else code

    def having(self, values: Iterable[tuple[Slot, int]]) -> Bdd:
        bits: tuple[list[int], list[int]] = [], []
        for slot, value in values:
            code = self.code(slot, value)
            for bit, variable in self.variables(slot).items():
                bits[code >> bit & 1].append(variable)
        return self.manager.cube(bits[1], false=bits[0])

    def add_on_top(self, slot: Slot) -> None:
        """For a number that is no part of any program."""
        self.order.put_on_top(slot)
        self.widen(slot, slot.low, slot.high)

    def only(self, state: State, slots: Sequence[Slot] | None = None) -> Bdd:
        return self.having(zip(slots or self.state, state, strict=True))

    def pick(self, states: Bdd, slots: Sequence[Slot] | None = None) -> State:
        true = states.least()
        return tuple([self.value(slot, true) for slot in slots or self.state])

    def count(self, states: Bdd, slots: Sequence[Slot] | None = None) -> int:
        return states.count(len(self.bits(slots or self.state)))

    def project(self, states: Bdd, slots: Iterable[Slot], live: Iterable[Slot]) -> Bdd:
        return states.exists(self.manager.cube(self.bits(set(live).difference(slots))))
