"""Runs a program once from each of many states. Rows never multiply, so each keeps its place in the columns."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from verij.explicit.columns import Splitter
from verij.explicit.evaluation import Evaluator
from verij.limits import watch
from verij.program.expressions import Slot
from verij.program.graph import Assign, Branch, Choose, Done, Drop, Node, Note, Program, Repeat, State
from verij.program.operators import DOUBLE, DTYPE, Column, column_bits
from verij.space import endless_loop

Columns = dict[Slot, Column]
Rows = Column | slice
ALL = slice(None)


class Some(Columns):
    """Some rows of the columns, taken when they are read."""

    def __init__(self, whole: Columns, rows: Column) -> None:
        self.whole, self.rows = whole, rows

    def __missing__(self, slot: Slot) -> Column:
        self[slot] = self.whole[slot].take(self.rows)
        return self[slot]

    def copy(self) -> Columns:
        return Some(self.whole, self.rows)


def taken[K](columns: dict[K, Column], rows: Rows) -> dict[K, Column]:
    return columns if rows is ALL else {key: column[rows] for key, column in columns.items()}


def as_words(column: Column) -> Column:
    """Equal just where the values are the same in a state."""
    return column_bits(column) if column.dtype == np.float64 else column.astype(np.int64)


def unchanged[K](before: Mapping[K, Column], after: Mapping[K, Column], keys: list[K], rows: Column) -> Column:
    """Those of the rows that are the same in both. The key that rules out the last moves forward, for the next call."""
    if isinstance(before, Some) and isinstance(after, Some) and before.whole is after.whole:
        return rows.compress(before.rows.take(rows) == after.rows.take(rows))  # the whole holds each state once
    for place, key in enumerate(keys if len(rows) else ()):
        if before[key] is not after[key]:
            rows = rows[as_words(before[key].take(rows)) == as_words(after[key].take(rows))]
            if not len(rows):
                keys.insert(0, keys.pop(place))
                break
    return rows


def state_at(columns: Columns, slots: Sequence[Slot], row: int) -> State:
    return tuple((column_bits(columns[s][row]) if s.sort is DOUBLE else columns[s][row]).item() for s in slots)


def columns_of(slots: Sequence[Slot], states: Sequence[State]) -> Columns:
    words = np.array(states, np.int64).reshape(len(states), len(slots)).T.copy()
    return {
        slot: word.view(np.float64) if slot.sort is DOUBLE else word.astype(DTYPE[slot.sort])
        for slot, word in zip(slots, words, strict=True)
    }


@dataclass
class Walk:
    """What became of the executions."""

    count: int
    columns: Columns
    earned: list[Column]
    dropped: Column
    stops: list[tuple[Node, Column]] = field(default_factory=list)
    own: set[Slot] = field(default_factory=set)  # whose columns nobody else holds


class Group:
    """The executions at a node."""

    def __init__(self, walk: Walk, rows: Rows) -> None:
        self._walk, self.rows = walk, rows
        self.count = walk.count if isinstance(rows, slice) else len(rows)
        self._known: Columns = walk.columns if isinstance(rows, slice) else {}

    def numbers(self, among: Rows = ALL) -> Column:
        return (np.arange(self.count) if isinstance(self.rows, slice) else self.rows)[among]

    def part(self, places: Column) -> Group:
        return Group(self._walk, places if isinstance(self.rows, slice) else self.rows.take(places))

    def read(self, slot: Slot) -> Column:
        if isinstance(self.rows, slice):
            self._walk.own.discard(slot)
        elif slot not in self._known:
            self._known[slot] = self._walk.columns[slot].take(self.rows)
        return self._known[slot]

    def write(self, slot: Slot, value: Column) -> None:
        walk, dtype = self._walk, DTYPE[slot.sort]
        self._known[slot] = value.astype(dtype, copy=False) if value.ndim else np.full(self.count, value, dtype)
        if self.rows is ALL:
            walk.own.discard(slot)
            return
        if slot not in walk.own:
            walk.columns[slot] = walk.columns[slot].copy() if slot in walk.columns else np.zeros(walk.count, dtype)
            walk.own.add(slot)
        walk.columns[slot][self.rows] = value


# Gives a value for each execution, and which of them have one if not all do.
Choosing = Callable[[int, Choose, Group], tuple[Column, Column | None]]


class Walker:
    """Each note of the program must hold an amount for each of the rewards."""

    def __init__(self, program: Program, rewards: int = 0) -> None:
        self.program, self._rewards = program, rewards
        self._evaluators: dict[int, Evaluator] = {}
        self._splitters: dict[int, Splitter] = {}

    def walk(self, states: Columns, count: int, choose: Choosing | None = None) -> Walk:
        walk = Walk(count, states.copy(), [np.zeros(count) for _ in range(self._rewards)], np.zeros(count, np.bool_))
        waiting, queue, turns = {0: [Group(walk, ALL)]}, [0], 0
        while queue:
            parts = waiting.pop(index := heapq.heappop(queue))
            if isinstance(node := self.program.nodes[index], Repeat):
                watch().poll()
                if (turns := turns + 1) > watch().limits.iterations:
                    raise endless_loop(node)
            if isinstance(node, Done):
                continue
            group = parts[0]
            if len(parts) > 1:
                is_all = sum(each.count for each in parts) == count
                group = Group(walk, ALL if is_all else np.concatenate([each.numbers() for each in parts]))
            for successor, part in self._through(walk, index, node, group, choose):
                if successor not in waiting:
                    heapq.heappush(queue, successor)
                waiting.setdefault(successor, []).append(part)
        return walk

    def _values(self, index: int, node: Node, group: Group) -> list[Column]:
        if index not in self._evaluators:
            self._evaluators[index] = Evaluator(node.numbers if isinstance(node, Note) else node.reads())
        return self._evaluators[index](group.read)

    def _through(
        self, walk: Walk, index: int, node: Node, group: Group, choose: Choosing | None
    ) -> Iterator[tuple[int, Group]]:
        match node:
            case Assign():
                for slot, value in zip(node.values, self._values(index, node, group), strict=True):
                    group.write(slot, value)
            case Branch():
                yield from self._split(index, node, group)
                return
            case Choose():
                assert choose is not None
                values, has_value = choose(index, node, group)
                if has_value is not None:
                    walk.dropped[group.numbers(~has_value)] = True
                    group, values = group.part(np.flatnonzero(has_value)), values[has_value]
                group.write(node.slot, values)
            case Note():
                for total, amount in zip(walk.earned, self._values(index, node, group), strict=True):
                    total[group.rows] += amount
            case Drop():
                walk.dropped[group.rows] = True
            case _ if not node.next:
                walk.stops.append((node, group.numbers()))
        if node.next and group.count:
            yield node.next[0], group

    def _split(self, index: int, node: Branch, group: Group) -> Iterator[tuple[int, Group]]:
        if index not in self._splitters:
            self._splitters[index] = Splitter(node.keys)
        for way, places in self._splitters[index](self._values(index, node, group)[0]):
            yield node.next[way], group if places is None else group.part(places)
