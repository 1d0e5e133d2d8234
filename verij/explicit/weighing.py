"""Runs a batch of steps with their probabilities and rewards."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from verij.explicit.batch import BatchRunner, Rows, Run, read
from verij.explicit.evaluation import Evaluator
from verij.explicit.packing import Packing
from verij.program.expressions import TRUE
from verij.program.graph import Choose, Chooser, Done, Note, Program
from verij.program.operators import Column

_WEIGHT = 0  # its place in `Rows.carried`; the rewards follow


class Entries(NamedTuple):
    rows: Column
    targets: Column
    carried: Sequence[Column]
    labels: Sequence[Column] = ()


class Descent(NamedTuple):
    """New rows, and the values that lead to them from earlier ones."""

    rows: Column
    parents: Column
    values: Column | None
    is_free: bool = False


class Weighing(Run):
    """An execution's origin is a row: a distribution, of which its vertex has several where a choice is free."""

    def __init__(self, count: int, on_done: Callable[[list[Column]], Column | None]) -> None:
        super().__init__(count, on_done)
        self.row_count = count
        self._owners = np.arange(count, dtype=np.int32)
        self.depths = [np.zeros(count, np.int32)]  # of the vertices
        self.arrivals: list[Entries] = []  # in states
        self.passages: list[Entries] = []  # to vertices, in order of creation
        self.outcomes: list[Entries] = []  # those passages that take the outcomes of a chance choice one by one
        self.controlled_rows: list[Column] = []
        self.descents: list[Descent] = []  # only if trails are kept

    @property
    def owners(self) -> Column:
        return self._owners[: self.row_count]

    def new_rows(self, owners: Column) -> Column:
        start, self.row_count = self.row_count, self.row_count + len(owners)
        if self.row_count > len(self._owners):
            self._owners = np.resize(self._owners, 2 * self.row_count)
        self._owners[start : self.row_count] = owners
        return np.arange(start, self.row_count, dtype=np.int32)


class WeighingRunner(BatchRunner):
    """For a program from `verij.program.weights.weighed`."""

    def __init__(self, program: Program, rewards: int, is_supervised: bool = False, keeps_trails: bool = False) -> None:
        """With trails, nothing is merged, so that one series of values leads to each row."""
        super().__init__(program, is_supervised)
        self._rewards, self._keeps_trails = rewards, keeps_trails
        self._weights: dict[Choose, Evaluator] = {}

    def _begin(self, words: list[Column], on_done: Callable[[list[Column]], Column | None]) -> tuple[Run, Rows]:
        run = Weighing(len(words[0]), on_done)
        return run, Rows(np.arange(run.count, dtype=np.int32), words, {}, frozenset(), self._nothing_yet())

    def _nothing_yet(self) -> list[Column]:
        return [np.array(1.0), *[np.array(0.0)] * self._rewards]

    def _through(self, run: Run, packing: Packing, index: int, rows: Rows) -> list[tuple[int, Rows]]:
        assert isinstance(run, Weighing)
        node = self.program.nodes[index]
        if isinstance(node, Done):
            targets = run.on_done(rows.words)
            labels = [rows.temporaries[slot] for slot in node.labels]
            run.arrivals.append(Entries(rows.origin, rows.origin if targets is None else targets, rows.carried, labels))
            return []
        if isinstance(node, Note) and node.kind == "reward":
            weight, *earned = rows.carried
            amounts = self._values(index, packing, rows)[1:]
            rows.carried = [weight, *(each + amount for each, amount in zip(earned, amounts, strict=True))]
        return super()._through(run, packing, index, rows)

    def _player(self, node: Choose) -> Chooser:
        is_free = not node.is_chance and not self._keeps_players
        return Chooser.ENVIRONMENT if is_free else node.chooser

    def _before_choice(self, run: Run, packing: Packing, index: int, node: Choose, rows: Rows) -> Rows:
        is_needed = self._may_tear(node) or not (node.is_chance or rows.choosers <= {self._player(node)})
        if not self._keeps_trails and rows.choosers and (merged := self._merged(packing, index, rows, is_needed)):
            self._pass_on(run, rows, *merged)
            return merged[1]
        if is_needed:
            self._pass_singly(run, rows, None)
        return rows

    def _after_choice(self, run: Run, packing: Packing, node: Choose, rows: Rows, parents: Column, part: Rows) -> None:
        assert isinstance(run, Weighing)
        part.choosers |= {self._player(node)}
        if node.weight is None:
            before, part.origin = part.origin, run.new_rows(run.owners[part.origin])
            if self._player(node) is Chooser.CONTROLLER:
                run.controlled_rows.append(part.origin)
            if self._keeps_trails:
                run.descents.append(Descent(part.origin, before, part.temporaries[node.slot], is_free=True))
            return
        if node.possible is not TRUE and node.slot.high * len(rows) < 8 * len(part) + 2**22:
            weights = self._table(packing, node, node.weight, rows)[part.temporaries[node.slot], parents]
        else:
            if node not in self._weights:
                self._weights[node] = Evaluator([node.weight])
            (weights,) = self._weights[node](lambda slot: read(packing, part, slot))
        # A rate is carried as a negative number, which tells the executions that have raced from the others.
        part.carried[_WEIGHT] = part.carried[_WEIGHT] * (-weights if node.chooser is Chooser.RACE else weights)
        if self._may_tear(node) or self._keeps_trails:
            self._pass_singly(run, part, part.temporaries[node.slot])
            run.outcomes.append(run.passages[-1])

    def _may_tear(self, node: Choose) -> bool:
        return self._keeps_players and node in self.program.tearable

    def _pass_singly(self, run: Run, rows: Rows, values: Column | None) -> None:
        assert isinstance(run, Weighing)
        before = rows.origin
        self._pass_on(run, rows, np.arange(len(rows), dtype=np.int32), rows)
        if self._keeps_trails:
            run.descents.append(Descent(rows.origin, before, values))

    def _pass_on(self, run: Run, rows: Rows, numbers: Column, distinct: Rows) -> None:
        """Through new vertices, one for each of the distinct rows."""
        assert isinstance(run, Weighing)
        run.passages.append(Entries(rows.origin, numbers + run.vertices, rows.carried))
        distinct.origin = run.new_rows(np.arange(run.vertices, run.vertices + len(distinct), dtype=np.int32))
        distinct.choosers, distinct.carried, distinct.depth = frozenset(), self._nothing_yet(), rows.depth + 1
        run.vertices += len(distinct)
        run.depths.append(np.full(len(distinct), distinct.depth, np.int32))
