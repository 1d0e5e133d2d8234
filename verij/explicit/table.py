"""A hash table of rows of words that numbers them in order of arrival: open addressing, in batches or singly."""

import math

import numpy as np

from verij.explicit.columns import picked
from verij.limits import watch
from verij.program.operators import Column

_MULTIPLIER = 0x9E3779B97F4A7C15  # Fibonacci hashing (Knuth, TAOCP 3, 6.4)
_FEW_ROWS = 2**21  # up to which the table grows fourfold, to be rebuilt less often
_CHUNK = 2**16  # rows whose buckets stay in the processor's cache from one look to the next
_EMPTY = -1
_ALL_BITS = 2**64 - 1


class RowTable:
    def __init__(self, width: int, room: int = 64) -> None:
        self.count = 0
        self.words = [np.empty(room, np.int64) for _ in range(width)]  # the first `count` of each are in use
        self._clear(room)

    def __getstate__(self) -> tuple[list[Column], Column]:
        return [word[: self.count] for word in self.words], self._buckets

    def __setstate__(self, state: tuple[list[Column], Column]) -> None:
        self.words, self._buckets = state
        self.count, self._bits = len(self.words[0]), len(self._buckets).bit_length() - 1
        self._views = [memoryview(each.data) for each in (self._buckets, *self.words)]

    def _clear(self, rows: int) -> None:
        self._bits = (2 * rows).bit_length()
        if self._bits > 20:
            watch().reserve(4 << self._bits)
        self._buckets = np.full(1 << self._bits, _EMPTY, np.int32)
        self._views = [memoryview(each) for each in (self._buckets.data, *(word.data for word in self.words))]

    def replace(self, words: list[Column]) -> None:
        """Gives the same rows other bits."""
        self.words = words
        self._rebuild(self.count)

    def _make_room(self, more: int) -> None:
        needed = self.count + more
        if needed > len(self.words[0]):
            watch().reserve(8 * len(self.words) * needed)
            room = max(2 * needed, min(8 * needed, 2 * _FEW_ROWS))  # what is not written takes no memory
            shorter, self.words = self.words, [np.empty(room, np.int64) for _ in self.words]
            for word, old in zip(self.words, shorter, strict=True):
                word[: self.count] = old[: self.count]
            self._views[1:] = [memoryview(word.data) for word in self.words]
        if 2 * needed > len(self._buckets):
            self._rebuild(needed * 3 if needed < _FEW_ROWS else needed + needed // 2)

    def _rebuild(self, rows: int) -> None:
        self._clear(max(rows, 64))
        buckets = self._buckets
        for start in range(0, self.count, _CHUNK):
            watch().poll()
            end = min(start + _CHUNK, self.count)
            numbers, places = np.arange(start, end, dtype=np.int32), self._places([w[start:end] for w in self.words])
            while len(numbers):
                buckets[places] = picked((found := buckets.take(places)) == _EMPTY, numbers, found)
                waiting = np.flatnonzero(buckets.take(places) != numbers)
                numbers, places = numbers.take(waiting), places.take(waiting) + 1 & len(buckets) - 1

    def _places(self, words: list[Column]) -> Column:
        mixed = words[0].view(np.uint64) * np.uint64(_MULTIPLIER)
        for word in words[1:]:
            mixed ^= mixed >> np.uint64(32)
            mixed ^= word.view(np.uint64)
            mixed *= np.uint64(_MULTIPLIER)
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(_MULTIPLIER)
        mixed >>= np.uint64(64 - self._bits)
        return np.asarray(mixed.view(np.int64))

    def add(self, words: list[Column]) -> Column:
        """The number of each row; new ones get the next numbers."""
        starts = range(0, len(words[0]), _CHUNK)
        parts = [self._add_some([word[start : start + _CHUNK] for word in words]) for start in starts]
        return parts[0] if len(parts) == 1 else np.concatenate([np.zeros(0, np.int32), *parts])

    def _add_some(self, words: list[Column]) -> Column:
        self._make_room(len(words[0]))
        buckets, places = self._buckets, self._places(words)
        numbers = rows = None
        while len(places):
            found = buckets.take(places)
            if len(empty := np.flatnonzero(found == _EMPTY)):
                # Of the rows that want the same bucket, the one whose mark stays is entered.
                wanted, marks = places.take(empty), (-2 - empty).astype(np.int32)
                buckets[wanted] = marks
                entered = empty[buckets.take(wanted) == marks]
                end = self.count + len(entered)
                buckets[places.take(entered)] = np.arange(self.count, end, dtype=np.int32)
                for stored, word in zip(self.words, words, strict=True):
                    stored[self.count : end] = word.take(entered)
                self.count = end
                found[empty] = buckets.take(wanted)
            differs = self.words[0].take(found) != words[0]
            for stored, word in zip(self.words[1:], words[1:], strict=True):
                differs |= stored.take(found) != word
            again = np.flatnonzero(differs)
            if numbers is None or rows is None:
                numbers, rows = found, again
            else:
                numbers[rows] = found
                rows = rows.take(again)
            places, words = places.take(again) + 1 & len(buckets) - 1, [word.take(again) for word in words]
        assert numbers is not None
        return numbers

    def add_one(self, row: list[int]) -> int:
        if self.count == len(self.words[0]) or 2 * self.count >= len(self._buckets):
            self._make_room(1)
        mixed = 0
        for word in row:
            mixed = (mixed ^ word) * _MULTIPLIER & _ALL_BITS
            mixed ^= mixed >> 32
        place = (mixed * _MULTIPLIER & _ALL_BITS) >> 64 - self._bits
        buckets, *stored = self._views
        while (number := buckets[place]) != _EMPTY:
            if [each[number] for each in stored] == row:
                return number
            place = place + 1 & len(buckets) - 1
        buckets[place] = self.count
        for each, word in zip(stored, row, strict=True):
            each[self.count] = word
        self.count += 1
        return self.count - 1

    def row(self, number: int) -> list[int]:
        return [word[number] for word in self._views[1:]]


def distinct_rows(words: list[Column]) -> tuple[Column, Column]:
    """Each row's number among the distinct ones, and a row for each number."""
    table = RowTable(len(words), len(words[0]))
    numbers = table.add(words)
    examples = np.empty(table.count, np.intp)
    examples[numbers] = np.arange(len(numbers))
    return numbers, examples


def distinct_small_rows(columns: list[Column]) -> tuple[Column, Column]:
    """The same for numbers from 0 on. If few rows are possible, each has its own place, and nothing is hashed."""
    sizes = [int(each.max(initial=0)) + 1 for each in columns]
    if math.prod(sizes) > 8 * len(columns[0]):
        return distinct_rows([each.astype(np.int64) for each in columns])
    places = np.ravel_multi_index(columns, sizes)
    examples = np.full(math.prod(sizes), -1, np.int32)
    examples[places] = np.arange(len(places), dtype=np.int32)
    is_taken = examples >= 0
    return (np.cumsum(is_taken, dtype=np.int32) - 1).take(places), examples[is_taken]
