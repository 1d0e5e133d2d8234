"""Runs a program on many executions at once: a choice repeats rows, a branch splits them, and equal rows merge."""

import heapq
import math
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from verij.errors import OutOfTime
from verij.explicit.columns import Splitter, narrowest
from verij.explicit.evaluation import Evaluator
from verij.explicit.packing import Packing
from verij.explicit.table import distinct_rows
from verij.limits import watch
from verij.program.expressions import TRUE, Expr, Slot
from verij.program.graph import Assign, Branch, Choose, Chooser, Done, Drop, Node, Note, Program, Repeat
from verij.program.operators import DOUBLE, DTYPE, Column, column_bits
from verij.program.weights import for_value
from verij.space import endless_loop

MAX_ROWS = 2**19  # at one node: columns of this size still fit the processor's cache
_MIN_ROWS_TO_MERGE = 256
_MAX_MERGE_PAUSE = 64
_MAX_TABLE = 2**22  # values of a weighted choice, times rows

# glibc keeps freed blocks up to the largest that it has seen freed, and otherwise maps each new column page by page.
np.empty(2**24, np.int8)


class Rows:
    """Executions at a node. Each descends from a vertex: a state, or a point in a step that the run has recorded."""

    def __init__(
        self,
        origin: Column,
        words: list[Column],
        temporaries: dict[Slot, Column],
        choosers: frozenset[Chooser],
        carried: list[Column],
        depth: int = 0,
    ) -> None:
        self.origin, self.words, self.temporaries = origin, words, temporaries
        self.choosers = choosers  # whose choices may lead from the vertex to here
        self.carried = carried  # what each has gathered since the vertex; a single number if it is the same in all
        self.depth = depth  # at most so many vertices lie between the state and here
        self.unpacked: dict[Slot, Column] = {}  # what has been read from the words

    def __len__(self) -> int:
        return len(self.origin)

    def take(self, rows: Column) -> Rows:
        return Rows(
            self.origin.take(rows),
            [word.take(rows) for word in self.words],
            {slot: column.take(rows) for slot, column in self.temporaries.items()},
            self.choosers,
            [each.take(rows) if each.ndim else each for each in self.carried],
            self.depth,
        )


class Run:
    """What happened to the executions from `count` states, which are the first vertices."""

    def __init__(self, count: int, on_done: Callable[[list[Column]], Column | None]) -> None:
        self.count = self.vertices = count
        self.on_done = on_done  # takes the packed states, and may number them
        self.links: list[tuple[Column, Column]] = []  # from vertices to later ones, in order of creation
        self.controlled: list[range] = []  # the vertices at which the controller chooses
        self.chances: list[tuple[Choose, Column, Column]] = []  # vertices at chance choices, and their outcomes'
        self.done: list[tuple[Column, Column | None]] = []
        self.labels: list[list[Column]] = []  # for each part of `done`
        self.stops: list[tuple[Node, Column]] = []
        self.passed: set[Node] = set()
        self.rows = 0  # the most that a choice has made
        self.turns = 0

    def new_vertices(self, parents: Column, numbers: Column, count: int) -> Column:
        self.links.append((parents, numbers + self.vertices))
        self.vertices += count
        return np.arange(self.vertices - count, self.vertices, dtype=np.int32)

    @cached_property
    def is_live(self) -> Column:
        """Whether some execution from a vertex is not dropped."""
        live = np.zeros(self.vertices, np.bool_)
        for origin in (*(origin for origin, _ in self.done), *(origin for _, origin in self.stops)):
            live[origin] = True
        for parents, children in reversed(self.links):
            live[parents[live[children]]] = True
        return live

    def state_of(self, vertex: int) -> int:
        """One of the states that lead to a vertex."""
        for parents, children in reversed(self.links):
            if len(found := np.flatnonzero(children == vertex)):
                vertex = int(parents[found[0]])
        return vertex

    def failures(self) -> list[tuple[Node, Column]]:
        """The ends to report, with chance choices that lose only some outcomes, and the vertices that reach them."""
        torn = [
            (node, parents[self.is_live[parents] & ~self.is_live[children]]) for node, parents, children in self.chances
        ]
        return self.stops + [(node, vertices) for node, vertices in torn if len(vertices)]


class BatchRunner:
    def __init__(self, program: Program, keeps_players: bool = False) -> None:
        self.program, self._keeps_players = program, keeps_players
        self.deadline, self.max_rows = math.inf, MAX_ROWS
        self._evaluators: dict[int, Evaluator] = {}
        self._tables: dict[tuple[Expr, Slot], Evaluator] = {}
        self._splitters: dict[Branch, Splitter] = {}
        self._merge_pauses: dict[int, tuple[int, int]] = {}  # visits to wait before trying again, and the last wait

    def run(self, packing: Packing, words: list[Column], on_done: Callable[[list[Column]], Column | None]) -> Run:
        run, rows = self._begin(words, on_done)
        with np.errstate(all="ignore"):
            self._drain(run, packing, 0, rows)
        return run

    def _begin(self, words: list[Column], on_done: Callable[[list[Column]], Column | None]) -> tuple[Run, Rows]:
        run = Run(len(words[0]), on_done)
        return run, Rows(np.arange(run.count, dtype=np.int32), words, {}, frozenset([Chooser.ENVIRONMENT]), [])

    def _drain(self, run: Run, packing: Packing, start: int, first: Rows) -> None:
        program, poll = self.program, watch().poll
        waiting, queue = {start: [first]}, [start]
        while queue:
            poll()
            if time.monotonic() > self.deadline:
                raise OutOfTime
            index = heapq.heappop(queue)
            node, parts = program.nodes[index], waiting.pop(index)
            if isinstance(node, Drop):
                continue
            rows = _joined(parts, program.temporaries[index])
            for successor, part in self._through(run, packing, index, rows):
                if len(part):
                    if successor not in waiting:
                        heapq.heappush(queue, successor)
                    waiting.setdefault(successor, []).append(part)

    def _values(self, index: int, packing: Packing, rows: Rows) -> list[Column]:
        if index not in self._evaluators:
            node = self.program.nodes[index]
            self._evaluators[index] = Evaluator(
                [node.low, node.high] if isinstance(node, Choose) else node.reads(), widens=False
            )
        return self._evaluators[index](partial(read, packing, rows))

    def _through(self, run: Run, packing: Packing, index: int, rows: Rows) -> list[tuple[int, Rows]]:
        node = self.program.nodes[index]
        match node:
            case Assign():
                values = dict(zip(node.values, self._values(index, packing, rows), strict=True))
                rows.words = packing.write(
                    rows.words, {slot: values[slot] for slot in values if slot in packing.fields}
                )
                rows.unpacked = {slot: each for slot, each in rows.unpacked.items() if slot not in values}
                for slot in values.keys() - packing.fields.keys():
                    rows.temporaries[slot] = values[slot] if np.ndim(values[slot]) else np.full(len(rows), values[slot])
            case Branch():
                return self._split(node, self._values(index, packing, rows)[0], rows)
            case Choose() if node.slot.sort is not DOUBLE:
                run.passed.add(node)
                return self._choose(run, packing, index, node, rows)
            case Note():
                if node.kind == "line" and np.any(self._values(index, packing, rows)[0]):
                    run.passed.add(node)
            case Repeat():
                run.turns += 1
                if run.turns > watch().limits.iterations:
                    raise endless_loop(node)
            case Done():
                run.done.append((rows.origin, run.on_done(rows.words)))
                run.labels.append([rows.temporaries[slot] for slot in node.labels])
                return []
            case _:
                run.stops.append((node, rows.origin))
                return []
        return [(node.next[0], rows)]

    def _split(self, node: Branch, selector: Column, rows: Rows) -> list[tuple[int, Rows]]:
        if node not in self._splitters:
            self._splitters[node] = Splitter(node.keys)
        return [
            (node.next[way], rows if group is None else rows.take(group))
            for way, group in self._splitters[node](selector)
            if not isinstance(self.program.nodes[node.next[way]], Drop)
        ]

    def _choose(self, run: Run, packing: Packing, index: int, node: Choose, rows: Rows) -> list[tuple[int, Rows]]:
        rows = self._before_choice(run, packing, index, node, rows)
        for parents, values, is_all in self._options(run, packing, index, node, rows):
            part = rows.take(parents)
            part.temporaries[node.slot] = values.astype(narrowest(node.slot.low, node.slot.high), copy=False)
            self._after_choice(run, packing, node, rows, parents, part)
            if is_all:
                return [(node.next[0], part)]
            if len(part):
                turns = run.turns
                self._drain(run, packing, node.next[0], part)
                run.turns = turns
        return []

    def _options(
        self, run: Run, packing: Packing, index: int, node: Choose, rows: Rows
    ) -> Iterator[tuple[Column, Column, bool]]:
        """Rows, a value that each can take, and whether these are all; many come in parts."""
        if node.possible is not TRUE:  # a weighted choice, which is impossible beyond its last weight
            size = max(_MAX_TABLE // (node.slot.high + 1), 1)
            for start in range(0, len(rows), size):
                some = rows if len(rows) <= size else rows.take(np.arange(start, min(start + size, len(rows))))
                values, parents = np.divmod(np.flatnonzero(self._table(packing, node, node.possible, some)), len(some))
                run.rows = max(run.rows, len(values) * len(rows) // len(some))
                yield parents + start, values, some is rows
            return
        low, high = self._values(index, packing, rows)
        if not (low.ndim or high.ndim) and (total := (int(high) - int(low) + 1) * len(rows)) <= self.max_rows:
            values = np.arange(int(low), int(high) + 1).astype(np.result_type(low, high))
            run.rows = max(run.rows, total)
            yield np.tile(np.arange(len(rows)), len(values)), values.repeat(len(rows)), True
            return
        low, high = (np.broadcast_to(each, len(rows)).astype(np.int64) for each in (low, high))
        counts = np.maximum(high - low + 1, 0)
        ends = np.cumsum(counts)
        total = int(ends[-1])
        run.rows = max(run.rows, total)
        for start in range(0, total, self.max_rows):
            numbers, is_all = np.arange(start, min(start + self.max_rows, total)), total <= self.max_rows
            parents = np.repeat(np.arange(len(rows)), counts) if is_all else np.searchsorted(ends, numbers, "right")
            yield parents, numbers + (high + 1 - ends).take(parents), is_all

    def _table(self, packing: Packing, node: Choose, expr: Expr, rows: Rows) -> Column:
        """The expression for each value from 0 on, and each row. What the values share is computed once."""
        if (expr, node.slot) not in self._tables:
            self._tables[expr, node.slot] = Evaluator(
                [for_value(expr, node.slot, k) for k in range(node.slot.high + 1)]
            )
        table = np.empty((node.slot.high + 1, len(rows)), DTYPE[expr.sort])
        for value, column in enumerate(self._tables[expr, node.slot](partial(read, packing, rows))):
            table[value] = column
        return table

    def _before_choice(self, run: Run, packing: Packing, index: int, node: Choose, rows: Rows) -> Rows:
        player = Chooser.CONTROLLER if node.chooser is Chooser.CONTROLLER else Chooser.ENVIRONMENT
        needs_vertices = node in self.program.tearable or (self._keeps_players and rows.choosers != {player})
        if merged := self._merged(packing, index, rows, needs_vertices):
            numbers, distinct = merged
            distinct.origin = run.new_vertices(rows.origin, numbers, len(distinct))
            rows, distinct.choosers = distinct, frozenset([player])
            if player is Chooser.CONTROLLER and self._keeps_players:
                run.controlled.append(range(run.vertices - len(rows), run.vertices))
        return rows

    def _after_choice(self, run: Run, packing: Packing, node: Choose, rows: Rows, parents: Column, part: Rows) -> None:
        if node in self.program.tearable:
            outcomes = run.new_vertices(part.origin, np.arange(len(part), dtype=np.int32), len(part))
            run.chances.append((node, part.origin, outcomes))
            part.origin = outcomes

    def _merged(self, packing: Packing, index: int, rows: Rows, is_needed: bool) -> tuple[Column, Rows] | None:
        """Each row's number among the distinct ones, and those, if that is needed or has been paying off."""
        pause, last_pause = self._merge_pauses.get(index, (0, 0))
        is_worth_trying = len(rows) >= _MIN_ROWS_TO_MERGE and bool(index or self.program.stale[0])
        if is_worth_trying and pause:
            self._merge_pauses[index] = pause - 1, last_pause
        elif is_worth_trying:
            keys = packing.without(rows.words, self.program.stale[index])
            keys += [
                column_bits(each) if slot.sort is DOUBLE else each.astype(np.int64)
                for slot, each in rows.temporaries.items()
            ]
            numbers, examples = distinct_rows(keys)
            pays = len(examples) < 0.8 * len(rows)
            pause = 0 if pays else min(2 * last_pause + 1, _MAX_MERGE_PAUSE, MAX_ROWS // len(rows))
            self._merge_pauses[index] = pause, pause
            if pays or is_needed:
                return numbers, rows.take(examples)
        return (np.arange(len(rows), dtype=np.int32), rows) if is_needed else None


def read(packing: Packing, rows: Rows, slot: Slot) -> Column:
    if slot in rows.temporaries:
        return rows.temporaries[slot]
    if slot not in rows.unpacked:
        rows.unpacked[slot] = packing.read(rows.words, slot)
    return rows.unpacked[slot]


def _joined(parts: list[Rows], live: frozenset[Slot]) -> Rows:
    first = parts[0]
    if len(parts) == 1:
        first.temporaries = {slot: column for slot, column in first.temporaries.items() if slot in live}
        return first
    return Rows(
        np.concatenate([part.origin for part in parts]),
        [np.concatenate(words) for words in zip(*[part.words for part in parts], strict=True)],
        {
            slot: np.concatenate([part.temporaries[slot] for part in parts])
            for slot in first.temporaries
            if slot in live
        },
        first.choosers.union(*[part.choosers for part in parts]),
        [_gathered(parts, place) for place in range(len(first.carried))],
        max(part.depth for part in parts),
    )


def _gathered(parts: list[Rows], place: int) -> Column:
    columns = [part.carried[place] for part in parts]
    if all(not each.ndim and each == columns[0] for each in columns):
        return columns[0]
    return np.concatenate([np.broadcast_to(each, len(part)) for each, part in zip(columns, parts, strict=True)])
