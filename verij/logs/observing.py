"""What a monitor sees of a log, and compiled atoms on many rows at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from verij.explicit.packing import Packing
from verij.explicit.weighing import Weighing, WeighingRunner
from verij.logic.formulas import Atom, Formula, Quantity, subformulas
from verij.logs.table import BadRow, Chunk
from verij.model import Model
from verij.program.expressions import FULL_RANGE, Slot, slots_of
from verij.program.graph import Fail, Outgrown, Program
from verij.program.operators import Column
from verij.space import raise_if_unanswerable


class Truth(IntEnum):
    """`&&` is the minimum and `||` the maximum. The two values "so far" are what it is if the run ends with the log.

    These are the four of Bauer, Leucker and Schallhart, "Comparing LTL semantics for runtime verification" (2010), with
    Kleene's unknown between them.
    """

    FALSE = 0
    FALSE_SO_FAR = 1
    UNKNOWN = 2
    TRUE_SO_FAR = 3
    TRUE = 4


NUMBER, LINE, TIME = range(3)
Cell = float | str | None  # None if it is empty
# An atom stands for its truth or value, and a name for a column's cells.
Key = Formula | str | int


@dataclass
class Observations:
    """Of consecutive rows, after `start` others."""

    start: int
    columns: dict[Key, Column]

    def __len__(self) -> int:
        return len(self.columns[LINE])

    def between(self, first: int, end: int) -> Observations:
        return Observations(self.start + first, {key: each[first:end] for key, each in self.columns.items()})

    def followed_by(self, more: Observations) -> Observations:
        return Observations(self.start, {k: np.concatenate([v, more.columns[k]]) for k, v in self.columns.items()})


class Observer(Protocol):
    formulas: list[Formula]

    def observe(self, chunk: Chunk) -> Observations:
        """Raises `BadRow`, after which it can be given the rows before that one."""

    def values(self, atoms: Sequence[Formula], rows: Observations, index: int) -> dict[str, Cell]:
        """What the atoms depend on in a row."""


class Row(NamedTuple):
    number: int  # the first under the header is 1
    line: int
    time: Cell
    values: dict[str, Cell]


def cell_at(column: Column, index: int) -> Cell:
    value = column[index]
    return (value or None) if isinstance(value, str) else None if np.isnan(value) else float(value)


def row_at(rows: Observations, index: int, values: dict[str, Cell]) -> Row:
    number, line = (int(rows.columns[key][index]) for key in (NUMBER, LINE))
    return Row(number, line, cell_at(rows.columns[TIME], index), values)


def observed_rows(chunk: Chunk) -> dict[Key, Column]:
    return {NUMBER: np.arange(len(chunk)) + chunk.start + 1, LINE: np.array(chunk.lines), TIME: chunk.times()}


class Atoms:
    """The Java expressions of some formulas."""

    def __init__(self, model: Model, formulas: Sequence[Formula]) -> None:
        self._model = model
        parts = dict.fromkeys(part for formula in formulas for part in subformulas(formula))
        self.all = [part for part in parts if isinstance(part, Atom | Quantity)]
        self._runners: dict[Formula, tuple[WeighingRunner, Packing]] = {}

    def _program(self, atom: Formula) -> Program:
        assert isinstance(atom, Atom | Quantity)
        return (self._model.condition if isinstance(atom, Atom) else self._model.quantity)(atom.routine)

    def _runner(self, atom: Formula) -> tuple[WeighingRunner, Packing]:
        program = self._program(atom)
        if atom not in self._runners or self._runners[atom][0].program is not program:
            read = slots_of(*(expr for node in program.nodes for expr in node.reads()))
            slots = [slot for slot in program.state if slot in read]
            ranges = {slot.family: FULL_RANGE[slot.sort] for slot in slots}
            self._runners[atom] = WeighingRunner(program, 1), Packing(slots, ranges)
        return self._runners[atom]

    def slots(self, atom: Formula) -> Sequence[Slot]:
        return self._runner(atom)[1].slots

    def evaluate(
        self, atom: Formula, state: dict[Slot, Column], is_known: Column, chunk: Chunk, indices: Sequence[int]
    ) -> Column:
        """A `Truth` for each row, or a number. `indices` has the rows' places in the chunk."""
        known = np.flatnonzero(is_known)
        run, is_number = self._run(atom, state, known), isinstance(atom, Quantity)
        if run.stops:
            node, rows = min(run.stops, key=lambda stop: stop[1].min())
            assert isinstance(node, Fail)
            index = indices[known[rows.min()]]
            message = f"this throws {node.exception} on line {chunk.lines[index]} of {chunk.table.name}"
            raise BadRow(index, "formula-throws", message, node.at, "guard it, as in n != 0 && 10 / (int) n > 1")
        values = np.full(len(is_known), np.nan) if is_number else np.where(is_known, 0, Truth.UNKNOWN).astype(np.int8)
        for each in run.arrivals:
            values[known[each.rows]] = each.carried[1] if is_number else Truth.TRUE
        return values

    def _run(self, atom: Formula, state: dict[Slot, Column], rows: Column) -> Weighing:
        while len(rows):
            runner, packing = self._runner(atom)
            blank = [np.zeros(len(rows), np.int64)] * packing.width
            run = runner.run(packing, packing.write(blank, {s: state[s][rows] for s in packing.slots}), lambda _: None)
            try:
                raise_if_unanswerable([node for node, _ in run.stops])
            except Outgrown as outgrown:
                self._model.widen_observers(outgrown)
                continue
            assert isinstance(run, Weighing)
            return run
        return Weighing(0, lambda _: None)
