"""One step from many states, with every point at which a choice is made, and what a supervisor allows there."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verij.diagrams.portable import CodedSet, StoredRanks
from verij.explicit.coding import coded_rows
from verij.explicit.columns import key_places
from verij.explicit.evaluation import Evaluator
from verij.explicit.table import distinct_rows
from verij.limits import watch
from verij.program.expressions import Expr, Slot
from verij.program.graph import Assign, Branch, Choose, Chooser, Done, Drop, Note, Program, Repeat
from verij.program.operators import DOUBLE, DTYPE, Column, column_bits
from verij.space import endless_loop, raise_if_unanswerable

_DROPPED, _INFINITE = -1, np.iinfo(np.int32).max
_FIRST_BATCH, _BATCH_MOVES = 256, 2**20

Columns = dict[Slot, Column]


class TooWide(Exception):
    """The step has more moves than were allowed for."""


class Layer(NamedTuple):
    """The distinct points of one visit to a choice. A move is a point and a value; a point's moves are neighbours."""

    place: int  # of the node in the program
    node: Choose
    points: Columns
    arrivals: Column  # the moves that lead here
    arrived_at: Column  # and the points that they lead to
    moves: slice
    owners: Column  # the point of each move
    values: Column


def evaluated(expressions: Sequence[Expr], columns: Columns, count: int) -> list[Column]:
    with np.errstate(all="ignore"):
        return [np.broadcast_to(each, count) for each in Evaluator(expressions)(columns.__getitem__)]


def taken(columns: Columns, rows: Column | slice) -> Columns:
    return {slot: column[rows] for slot, column in columns.items()}


def counted_from(starts: Column, counts: Column) -> Column:
    """For each start, that many numbers from it on."""
    ends = np.cumsum(counts)
    return np.asarray(np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + counts, counts))


class Unfolding:
    """The first moves stand for the states. Layers come in the order in which executions meet them."""

    def __init__(self, program: Program, strategy: StoredRanks, states: Columns, count: int, most: int) -> None:
        self.layers: list[Layer] = []
        self.moves = count
        self._program, self._strategy, self._most = program, strategy, most
        self._ends: list[tuple[Column, Column | int]] = []
        self._forward(states, count)
        distances = np.full(self.moves, _DROPPED, np.int32)
        for moves, distance in self._ends:
            distances[moves] = distance
        self.is_forbidden = np.zeros(self.moves, np.bool_)
        for layer in reversed(self.layers):
            distances[layer.arrivals] = self._at_points(layer, distances[layer.moves])[layer.arrived_at]
        self.is_available = distances != _DROPPED

    def _at_points(self, layer: Layer, distances: Column) -> Column:
        found = np.full(layer.arrived_at.max() + 1, _DROPPED, np.int32)
        np.maximum.at(found, layer.owners, distances)
        is_available = distances != _DROPPED
        if layer.node.chooser is Chooser.CONTROLLER:
            np.minimum.at(found, layer.owners[is_available], distances[is_available])
            self.is_forbidden[layer.moves] = distances > found[layer.owners]
        elif layer.node.is_chance:
            found[layer.owners[~is_available & (found[layer.owners] != _DROPPED)]] = _INFINITE
        return found

    def _forward(self, states: Columns, count: int) -> None:
        program, turns = self._program, 0
        waiting, queue = {0: [(np.arange(count), states)]}, [0]
        while queue:
            watch().poll()
            parts = waiting.pop(index := heapq.heappop(queue))
            if isinstance(node := program.nodes[index], Repeat) and (turns := turns + 1) > watch().limits.iterations:
                raise endless_loop(node)
            live = program.live(index) if node.next or isinstance(node, Done) else ()
            moves, columns = _joined([each for each, _ in parts]), {s: _joined([c[s] for _, c in parts]) for s in live}
            for successor, onward, values in self._through(index, moves, columns):
                if len(onward):
                    if successor not in waiting:
                        heapq.heappush(queue, successor)
                    waiting.setdefault(successor, []).append((onward, values))

    def _through(self, index: int, moves: Column, columns: Columns) -> Iterator[tuple[int, Column, Columns]]:
        match node := self._program.nodes[index]:
            case Assign():
                values = evaluated(node.reads(), columns, len(moves))
                yield node.next[0], moves, columns | dict(zip(node.values, values, strict=True))
            case Branch():
                places = key_places(list(map(int, node.keys)), len(node.keys))(
                    evaluated([node.selector], columns, len(moves))[0]
                )
                for place in np.unique(places).tolist():
                    rows = np.flatnonzero(places == place)
                    yield node.next[place], moves[rows], taken(columns, rows)
            case Choose() if node.slot.sort is not DOUBLE:
                yield node.next[0], *self._choose(index, node, moves, columns)
            case Note() | Repeat():
                yield node.next[0], moves, columns
            case Done():
                self._ends.append((moves, self._ranks(columns, len(moves))))
            case _:
                raise_if_unanswerable([node])
                self._ends.append((moves, _DROPPED if isinstance(node, Drop) else _INFINITE))

    def _choose(self, index: int, node: Choose, arrivals: Column, columns: Columns) -> tuple[Column, Columns]:
        keys = [column_bits(each) if slot.sort is DOUBLE else each.astype(np.int64) for slot, each in columns.items()]
        arrived_at, examples = distinct_rows(keys or [np.zeros(len(arrivals), np.int64)])
        points = taken(columns, examples)
        low, high = (each.astype(np.int64) for each in evaluated([node.low, node.high], points, len(examples)))
        counts = np.maximum(high - low + 1, 0)
        if self.moves + int(counts.sum()) > self._most:
            raise TooWide
        watch().reserve(16 * int(counts.sum()) * (len(points) + 4))
        owners, values = np.repeat(np.arange(len(examples)), counts), counted_from(low, counts).astype(np.int32)
        after = taken(points, owners) | {node.slot: values.astype(DTYPE[node.slot.sort])}
        rows = np.flatnonzero(evaluated([node.possible], after, len(owners))[0])
        moves = slice(self.moves, self.moves + len(rows))
        self.layers.append(Layer(index, node, points, arrivals, arrived_at, moves, owners[rows], values[rows]))
        self.moves = moves.stop
        return np.arange(moves.start, moves.stop), taken(after, rows)

    def _ranks(self, states: Columns, count: int) -> Column:
        strategy = self._strategy
        is_inside, *tests = evaluated([strategy.inside, *strategy.tests], states, count)
        bits = np.array(tests, np.int8).reshape(-1, count)
        ranks = sum(each.holds(bits).astype(np.int32) << place for place, each in enumerate(strategy.bits))
        return np.where(is_inside & strategy.diagram.holds(bits), ranks, _INFINITE)

    def decided(self) -> Iterator[tuple[Layer, Column, Column]]:
        """For each of the controller's layers, the moves that it can be asked about, and those that are allowed."""
        is_taken = np.ones(self.moves, np.bool_)
        for layer in self.layers:
            is_reached = np.zeros(layer.arrived_at.max() + 1, np.bool_)
            is_reached[layer.arrived_at[is_taken[layer.arrivals]]] = True
            is_taken[layer.moves] = is_reached[layer.owners]
            if layer.node.chooser is Chooser.CONTROLLER:
                is_taken[layer.moves] &= self.is_available[layer.moves] & ~self.is_forbidden[layer.moves]
                yield layer, np.flatnonzero(is_reached[layer.owners]), is_taken[layer.moves]


def _joined(parts: list[Column]) -> Column:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def in_batches(program: Program, strategy: StoredRanks, states: Columns, count: int) -> Iterator[Unfolding]:
    start, size = 0, _FIRST_BATCH
    while start < count:
        size = min(size, count - start)
        most = 4 * _BATCH_MOVES if size > 1 else _INFINITE
        try:
            unfolding = Unfolding(program, strategy, taken(states, slice(start, start + size)), size, most)
        except TooWide:
            if size == 1:
                raise watch().out_of_memory() from None
            size //= 2
            continue
        yield unfolding
        start, size = start + size, max(min(8 * size, size * _BATCH_MOVES // unfolding.moves), 1)


def decision_tables(unfoldings: Iterable[Unfolding]) -> dict[int, CodedSet]:
    found: dict[int, list[tuple[Columns, Column]]] = {}
    for unfolding in unfoldings:
        for layer, asked, is_allowed in unfolding.decided():
            columns = taken(layer.points, layer.owners[asked]) | {layer.node.slot: layer.values[asked]}
            found.setdefault(layer.place, []).append((columns, is_allowed[asked]))

    def table(parts: list[tuple[Columns, Column]]) -> CodedSet:
        allowed = _joined([each for _, each in parts])
        return coded_rows(list(parts[0][0]), lambda slot: _joined([each[slot] for each, _ in parts]), [allowed])

    return {place: table(parts) for place, parts in found.items()}
