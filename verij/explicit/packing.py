"""States as bit fields in 64-bit words. A field is as wide as the values seen so far need."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verij.explicit.columns import narrowest
from verij.program.expressions import Slot
from verij.program.graph import State
from verij.program.operators import BOOL, DOUBLE, DTYPE, INT, REF, Column, column_bits
from verij.space import Ranges

_USABLE_BITS = 63
_ALL_BITS = 2**64 - 1


class TooNarrow(Exception):
    def __init__(self, slot: Slot, low: int, high: int) -> None:
        self.slot, self.low, self.high = slot, low, high


class _Field(NamedTuple):
    word: int
    shift: int
    mask: int  # -1 for a whole word
    low: int


class Packing:
    def __init__(self, slots: Sequence[Slot], ranges: Ranges) -> None:
        self.slots, self.ranges = slots, ranges
        self.fields: dict[Slot, _Field] = {}
        self._targets = {
            slot: np.array(sorted(slot.targets), narrowest(0, max(slot.targets))) for slot in slots if slot.sort is REF
        }
        used: list[int] = []
        for slot in slots:
            low, high = (0, len(slot.targets) - 1) if slot.sort is REF else self._range(slot)
            bits = 64 if slot.sort is DOUBLE else (high - low).bit_length()
            if not used or used[-1] + bits > _USABLE_BITS:
                used.append(0)
            self.fields[slot] = _Field(
                len(used) - 1, used[-1], *((2**bits - 1, low) if bits <= _USABLE_BITS else (-1, 0))
            )
            used[-1] += bits
        self.width = max(len(used), 1)
        self._scalar_fields = [
            (
                field.word * 64 + field.shift,
                field.mask & _ALL_BITS,
                field.low,
                self._targets[slot].tolist() if slot.sort is REF else None,
            )
            for slot, field in self.fields.items()
        ]

    def _range(self, slot: Slot) -> tuple[int, int]:
        low, high = (0, 1) if slot.sort is BOOL else self.ranges.get(slot) or self.ranges.get(slot.family, (0, 0))
        return min(low, 0), max(high, 0)

    @staticmethod
    def fitting(slots: Sequence[Slot], ranges: Ranges) -> Packing:
        """A slot's own range is likelier to be outgrown than its family's, so it is used only to save a word."""
        roomy = Packing(slots, {key: span for key, span in ranges.items() if not isinstance(key, Slot)})
        return roomy if roomy.width == 1 or (tight := Packing(slots, ranges)).width >= roomy.width else tight

    def widened(self, need: TooNarrow) -> Packing:
        """The whole family gets its range, or as much again to spare on the side where that is too small."""
        slot, family = need.slot, need.slot.family
        low, high = self.ranges.get(family, (0, 0))
        low = min(low, 0)
        high = low + 2 ** (max(high, 0) - low).bit_length() - 1
        low = max(2 * need.low - 1, slot.low) if need.low < low else low
        high = min(2 * need.high + 1, slot.high) if need.high > high else high
        kept = {key: span for key, span in self.ranges.items() if not (isinstance(key, Slot) and key.family == family)}
        return Packing.fitting(self.slots, kept | {family: (low, high)})

    def read(self, words: list[Column], slot: Slot) -> Column:
        """In the narrowest type that holds the field."""
        word, shift, mask, low = self.fields[slot]
        if mask == -1:
            return np.asarray(words[word].view(DTYPE[slot.sort]))
        code = (words[word] >> shift if shift else words[word]).astype(narrowest(low, mask))
        code &= mask
        if slot.sort is BOOL:
            return code.view(np.bool_)
        if slot.sort is REF:
            return np.asarray(self._targets[slot].take(code))
        values = code + low if low else code
        return values.astype(np.int32) if slot.sort is INT and values.itemsize > 4 else values

    def write(self, words: list[Column], values: dict[Slot, Column]) -> list[Column]:
        """New words; a value may be a single number for all rows."""
        cleared: dict[int, int] = {}
        codes: dict[int, list[Column]] = {}
        for slot, value in values.items():
            word, shift, mask, _ = self.fields[slot]
            cleared[word] = cleared.get(word, 0) | mask << shift
            codes.setdefault(word, []).append(self._code(slot, value) << shift)
        words = words.copy()
        for word, parts in codes.items():
            words[word] = words[word] & ~cleared[word]
            for part in parts:
                words[word] |= part
        return words

    def _code(self, slot: Slot, value: Column) -> Column:
        _, _, mask, low = self.fields[slot]
        if slot.sort is DOUBLE:
            return column_bits(value)
        if slot.sort is REF:
            return np.asarray(np.searchsorted(self._targets[slot], value))
        if slot.sort is not BOOL and mask != -1 and value.size:
            least, greatest = int(value.min()), int(value.max())
            if least < low or greatest > low + mask:
                raise TooNarrow(slot, least, greatest)
        code = value.astype(np.int64)
        return code - low if low else code

    def without(self, words: list[Column], slots: frozenset[Slot]) -> list[Column]:
        """With these slots' bits cleared."""
        masks = [0] * self.width
        for slot in slots:
            masks[self.fields[slot].word] |= self.fields[slot].mask << self.fields[slot].shift
        return [word & ~mask if mask else word for word, mask in zip(words, masks, strict=True)]

    def repacked(self, words: list[Column], old: Packing) -> list[Column]:
        result = [np.zeros(len(words[0]), np.int64) for _ in range(self.width)]
        for slot, field in self.fields.items():
            result[field.word] |= self._code(slot, old.read(words, slot)) << field.shift
        return result

    def pack(self, state: State) -> list[int]:
        key = 0
        for slot, value, (offset, mask, low, targets) in zip(self.slots, state, self._scalar_fields, strict=True):
            code = targets.index(value) if targets else value - low
            if code & ~mask and mask != _ALL_BITS:
                raise TooNarrow(slot, value, value)
            key |= (code & mask) << offset
        return [((key >> 64 * word) + 2**63 & _ALL_BITS) - 2**63 for word in range(self.width)]

    def unpack(self, words: list[int]) -> State:
        values = []
        for (word, shift, mask, low), (*_, targets) in zip(self.fields.values(), self._scalar_fields, strict=True):
            code = words[word] >> shift & mask
            values.append(targets[code] if targets else code + low)
        return tuple(values)
