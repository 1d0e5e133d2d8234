"""The numbered states of the explicit engine, and running programs on them in batches."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from verij.diagrams.portable import StoredSet
from verij.explicit.batch import MAX_ROWS, BatchRunner, Run
from verij.explicit.evaluation import Evaluator
from verij.explicit.packing import Packing, TooNarrow
from verij.explicit.table import RowTable
from verij.program.expressions import Expr
from verij.program.graph import Program, State
from verij.program.operators import Column
from verij.space import Region, RegionFails, raise_if_unanswerable

_FIRST_BATCH = 256
_MAX_BATCH = 2**17


class StateStore:
    def __init__(self, packing: Packing) -> None:
        self.packing = packing
        self.table = RowTable(self.packing.width)
        self._region_runners: dict[Program, BatchRunner] = {}
        self._region_tests: dict[StoredSet, Evaluator] = {}
        self._batch_sizes: dict[BatchRunner, int] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return StateStore, (self.packing,), {"table": self.table}

    def __len__(self) -> int:
        return self.table.count

    def state(self, number: int) -> State:
        return self.packing.unpack(self.table.row(number))

    def number(self, state: State) -> int:
        """Adds the state if it is new."""
        while True:
            try:
                return self.table.add_one(self.packing.pack(state))
            except TooNarrow as need:
                self._widen(need)

    def _widen(self, need: TooNarrow) -> None:
        packing, words = self.packing.widened(need), [word[: len(self)] for word in self.table.words]
        while True:
            try:
                self.table.replace(packing.repacked(words, self.packing))
                break
            except TooNarrow as other:  # a slot that has lost its own range
                packing = packing.widened(other)
        self.packing = packing

    def words(self, numbers: Column) -> list[Column]:
        return [word.take(numbers) for word in self.table.words]

    def values(self, evaluator: Evaluator, numbers: Column) -> list[Column]:
        with np.errstate(all="ignore"):
            return [
                np.broadcast_to(each, len(numbers))
                for each in evaluator(partial(self.packing.read, self.words(numbers)))
            ]

    def column(self, expr: Expr, numbers: Column) -> Column:
        return self.values(Evaluator([expr]), numbers)[0]

    def run(self, runner: BatchRunner, sources: Callable[[], list[Column]], adds: bool = True) -> Run:
        """`sources` gives packed states; it is asked again if the packing has to change."""
        while True:
            try:
                return runner.run(self.packing, sources(), lambda words: self.table.add(words) if adds else None)
            except TooNarrow as need:
                self._widen(need)

    def batch_size(self, runner: BatchRunner) -> int:
        return self._batch_sizes.get(runner, _FIRST_BATCH)

    def runs(self, runner: BatchRunner, numbers: Column, adds: bool = True) -> Iterator[tuple[Column, Run]]:
        """In batches whose size follows how far the program's choices multiply them."""
        while len(numbers):
            batch, numbers = numbers[: self.batch_size(runner)], numbers[self.batch_size(runner) :]
            run = self.run(runner, partial(self.words, batch), adds)
            fitting = MAX_ROWS * len(batch) // max(run.rows, 1) * 3 // 4
            self._batch_sizes[runner] = max(min(fitting, 4 * self.batch_size(runner), _MAX_BATCH), 1)
            yield batch, run

    def inside(self, region: Region, numbers: Column) -> Column:
        """Those of the states that are in the region."""
        if isinstance(region, StoredSet):
            if region not in self._region_tests:
                self._region_tests[region] = Evaluator([region.inside, *region.tests])
            found = [numbers[:0]]
            for start in range(0, len(numbers), _MAX_BATCH):
                batch = numbers[start : start + _MAX_BATCH]
                is_inside, *bits = self.values(self._region_tests[region], batch)
                found.append(batch[is_inside & region.diagram.holds(np.array(bits, np.int8).reshape(-1, len(batch)))])
            return np.concatenate(found)
        if region not in self._region_runners:
            self._region_runners[region] = BatchRunner(region)
            self._batch_sizes[self._region_runners[region]] = _MAX_BATCH
        found = [numbers[:0]]
        for batch, run in self.runs(self._region_runners[region], numbers, adds=False):
            raise_if_unanswerable([node for node, _ in run.stops])
            if run.stops:
                raise RegionFails(region, self.state(int(batch[min(origin.min() for _, origin in run.stops)])))
            found.append(batch[run.is_live])
        return np.concatenate(found)
