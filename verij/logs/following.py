"""Runs a model along a log: each row is a step, whose cells answer the choices that have their column's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from verij.errors import LimitReached, Position, Refusal
from verij.explicit.scalar import Runner, Values, blank_state
from verij.limits import watch
from verij.logic.formulas import Formula, Happened, subformulas
from verij.logs.observing import Atoms, Cell, Key, Observations, Row, Truth, observed_rows, row_at
from verij.logs.table import Chunk
from verij.model import Model
from verij.program.expressions import Slot
from verij.program.graph import Choose, Done, Drop, Fail, Node, Note, Outgrow, State
from verij.program.operators import BOOL, DOUBLE, DTYPE, REF, Column, to_bits
from verij.program.values import Primitive, Snapshot, Value, leaves, value_text
from verij.simulation.playback import text_at
from verij.space import raise_if_unanswerable

_STEP = 3  # the key of what each row has done, beside those of `observed_rows`
_MAX_REPLAYED = 50_000  # rows kept in case the model must be compiled again, for a longer list


@dataclass
class Halt(Exception):
    """Why the model cannot take a row."""

    kind: str  # "error" of the model, "misfit" of the log, or "empty" cell
    message: str
    at: Position
    exception: str = ""
    row: Row | None = None


def labels(model: Model) -> list[str]:
    """Those of the model's choices that are constant."""
    nodes = (*model.compilation().start.nodes, *model.compilation().step.nodes)
    texts = [node.question.label for node in nodes if isinstance(node, Choose) and node.question]
    return ["".join(map(str, text)) for text in texts if all(isinstance(part, str) for part in text)]


class _Cells:
    """The columns of a chunk, converted when a choice first asks for them."""

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.read: list[tuple[str, Cell]] = []  # in the last step
        self.column = cache(chunk.table.column)
        self.numbers = cache(lambda column: chunk.numbers(column).tolist())
        self.truths = cache(lambda column: chunk.truths(column).tolist())


class _Stepping:
    """Steps of one compilation."""

    def __init__(self, model: Model, skips_empty: bool) -> None:
        self.compilation, self._skips_empty = model.compilation(), skips_empty
        self._start, self._step = Runner(self.compilation.start), Runner(self.compilation.step)
        self._at = model.checked.transition.syntax.at
        self._labels: dict[Choose, str] = {}

    def step(self, state: State | None, cells: _Cells, index: int, events: set[str]) -> State | None:
        """The first row also answers the constructor. None if the row is left out."""
        cells.read = []
        try:
            if state is None:
                state = self._run(self._start, blank_state(self.compilation.start), cells, index, set())
            return self._run(self._step, state, cells, index, events)
        except Halt as halt:
            if halt.kind == "empty" and self._skips_empty:
                return None
            raise

    def _run(self, runner: Runner, state: State, cells: _Cells, index: int, events: set[str]) -> State:
        values, place, nodes = runner.values_of(state), 0, runner.nodes
        while isinstance(node := nodes[runner.run(place, values)], Choose | Note):
            if isinstance(node, Choose):
                values[runner.program.index[node.slot]] = self._answer(runner, node, values, cells, index)
            elif node.kind == "event" and runner.value(node.condition, values):
                events.add(text_at(runner, node.texts[0], values))
            place = node.next[0]
        if not isinstance(node, Done):
            raise self._halt(runner, node, values)
        return runner.state_of(values)

    def _halt(self, runner: Runner, node: Node, values: Values) -> Halt:
        if isinstance(node, Fail):
            return Halt("error", text_at(runner, node.message, values), node.at, node.exception)
        raise_if_unanswerable([node])
        assert isinstance(node, Drop)
        return Halt("misfit", "an assume rules out this row", self._at)

    def _label(self, runner: Runner, node: Choose, values: Values) -> str:
        assert node.question is not None
        label = text_at(runner, node.question.label, values)
        if not label:
            raise Refusal("column", "this choice has no label", node.at, "give it the name of a column as its label")
        if node.slot.sort is DOUBLE and runner.value(node.low, values) == -np.inf:
            remedy = "use uniformReal with finite bounds"
            raise Refusal("continuous", "a column cannot answer a gaussian or unbounded choice", node.at, remedy)
        if all(isinstance(part, str) for part in node.question.label):
            self._labels[node] = label
        return label

    def _answer(self, runner: Runner, node: Choose, values: Values, cells: _Cells, index: int) -> int:
        label, question = self._labels.get(node) or self._label(runner, node, values), node.question
        assert question is not None
        column, element = cells.column(label, node.at), question.element
        is_text = element is not None and element.value.sort is REF
        is_boolean = question.is_boolean or (element is not None and element.value.sort is BOOL)
        cell = cells.chunk.rows[index][column].strip()
        value = (cell or np.nan) if is_text else (cells.truths if is_boolean else cells.numbers)(column)[index]
        if value != value:
            raise Halt("empty", f"{label} is empty", node.at)
        cells.read.append((label, cell if is_boolean else value))
        if node.slot.sort is DOUBLE:
            low, high = runner.value(node.low, values), runner.value(node.high, values)
            if low <= value <= high:
                return to_bits(float(value))
            raise Halt("misfit", f"{label} is {cell}, outside {low:g} to {high:g}", node.at)
        options = runner.options(node, values)
        if element is None and float(value).is_integer() and int(value) in options:
            return int(value)
        for option in options if element else ():
            assert element is not None
            chosen = runner.value(element.value, runner.taking(node, values, option))
            if (self.name_of(chosen) if is_text else chosen) == value:
                return option
        raise Halt("misfit", f"{label} is {cell}, which is not one of the choice's values", node.at)

    def name_of(self, cell: int) -> str:
        shape = self.compilation.shape
        return shape.constants[cell][1] if cell in shape.constants else shape.strings.get(cell, "")


class ModelObserver:
    """A row's state is the one after its step. The model stops for good at a row that it cannot take."""

    def __init__(self, model: Model, formulas: Sequence[Formula], skips_empty: bool) -> None:
        self._model, self.formulas, self._skips_empty = model, list(formulas), skips_empty
        self._atoms = Atoms(model, formulas)
        self._events = [part for each in formulas for part in subformulas(each) if isinstance(part, Happened)]
        self._stepping = _Stepping(model, skips_empty)
        self._state: State | None = None
        self._history: list[Chunk] | None = []
        self._count = 0
        self.halt: Halt | None = None
        self.skipped = 0

    def values(self, atoms: Sequence[Formula], rows: Observations, index: int) -> dict[str, Cell]:
        compilation, state, read = rows.columns[_STEP][index]
        names = {slot.name for atom in atoms if atom in self._atoms.all for slot in self._atoms.slots(atom)}
        fields = leaves(Snapshot(compilation.shape, compilation.step, state).root)
        return {path: _cell(value) for path, value in fields if path in names} | dict(read)

    def observe(self, chunk: Chunk) -> Observations:
        found = self._model.attempt(lambda: self._observe(chunk))
        if self._history is not None:
            can_outgrow = self._stepping.compilation.step.has(Outgrow)
            self._history = [*self._history, chunk] if can_outgrow and chunk.start < _MAX_REPLAYED else None
        self._count += len(found)
        return found

    def _catch_up(self) -> None:
        """After the model has been compiled again."""
        if self._history is None:
            message = f"a list or loop of the model is still growing after {self._count:,} rows"
            raise LimitReached("capacity-limit", message, remedy="keep the recent rows in an array of a fixed length")
        stepping, state = _Stepping(self._model, self._skips_empty), None
        for cells in map(_Cells, self._history):
            for index in range(len(cells.chunk)):
                after = stepping.step(state, cells, index, set())
                state = state if after is None else after
        self._stepping, self._state = stepping, state

    def _observe(self, chunk: Chunk) -> Observations:
        if self._stepping.compilation is not self._model.compilation():
            self._catch_up()
        places, cells, compilation = observed_rows(chunk), _Cells(chunk), self._stepping.compilation
        state, halt, poll = self._state, None, watch().poll
        taken, steps, events = [], [], []
        for index in range(len(chunk)):
            poll()
            happened: set[str] = set()
            try:
                after = self._stepping.step(state, cells, index, happened)
            except Halt as stop:
                halt, stop.row = stop, row_at(Observations(0, places), index, dict(cells.read))
                break
            if after is not None:
                state = after
                taken.append(index)
                steps.append((compilation, state, cells.read))
                events.append(happened)
        found: dict[Key, Column] = {key: column[taken] for key, column in places.items()}
        found[_STEP] = np.fromiter(steps, object, len(steps))
        slots = compilation.step.state
        words = np.array([each for _, each, _ in steps], np.int64).reshape(len(steps), len(slots))
        columns = {slot: _typed(slot, words[:, place]) for place, slot in enumerate(slots)}
        for atom in self._atoms.all:
            found[atom] = self._atoms.evaluate(atom, columns, np.ones(len(taken), bool), chunk, taken)
        for each in self._events:
            found[each] = np.array([Truth.TRUE * (each.event in names) for names in events], np.int8)
        self._state, self.halt = state, halt
        self.skipped += (index if halt else len(chunk)) - len(taken)
        return Observations(self._count, found)


def _cell(value: Value) -> Cell:
    is_number = isinstance(value, Primitive) and value.type not in ("boolean", "char") and value.value == value.value
    return value.value if isinstance(value, Primitive) and is_number else value_text(value)


def _typed(slot: Slot, words: Column) -> Column:
    return words.view(np.float64) if slot.sort is DOUBLE else words.astype(DTYPE[slot.sort])
