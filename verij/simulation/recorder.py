"""Records a step's traffic, and follows its objects from the paths that they had to those that they get."""

from verij.compiler.packing import MOVES
from verij.explicit.scalar import Runner, Values
from verij.program.expressions import Expr
from verij.program.graph import Note
from verij.program.operators import REF
from verij.program.shape import Shape
from verij.program.text import Text, render
from verij.program.values import Snapshot
from verij.simulation.trace import Party, Step, Traffic


class _Reference(int):
    """A cell that a text shows by its object's path."""

    path = ""

    def __str__(self) -> str:
        return self.path


class TrafficRecorder:
    def __init__(self, step: Step, shape: Shape, runner: Runner, source: Snapshot | None) -> None:
        self._step, self._shape, self._runner = step, shape, runner
        self._keys = dict(source.places) if source else {}  # what each cell now holds, as in `Party.key`
        self._new_objects = 0

    def record(self, note: Note, values: Values) -> None:
        cells = [self._runner.value(each, values) for each in note.numbers]
        if note.kind == MOVES:
            moves = [(source, target) for source, target in zip(cells[::2], cells[1::2], strict=True) if source]
            arrivals = {target: self._key(source) for source, target in moves}
            for source in {source for source, _ in moves} - self._shape.cells.keys():
                del self._keys[source]  # a loop may make another object in this cell
            self._keys |= arrivals
            return
        action, message, *titles = (self._text(each, values) for each in note.texts)
        actor, medium = map(self._party, cells, titles, strict=False)
        self._step.traffic.append(Traffic(action, actor, medium, message))

    def finish(self, target: Snapshot) -> None:
        self._step.origins = {path: key for cell, path in target.places.items() if (key := self._key(cell)) != path}

    def _key(self, cell: int) -> str:
        if cell not in self._keys:
            self._new_objects += 1
            self._keys[cell] = f"new {self._new_objects}"
        return self._keys[cell]

    def _party(self, cell: int, title: str) -> Party:
        if cell in self._shape.constants:
            return Party("", self._shape.constants[cell][1])
        return Party(self._key(cell), f"new {title}") if cell else Party("", title)

    def _text(self, text: Text, values: Values) -> str:
        def value_of(expr: Expr) -> object:
            value = self._runner.value(expr, values)
            if expr.sort is REF and value in self._shape.pinned:
                value = _Reference(value)
                value.path = self._keys.get(value) or self._shape.cells[value].class_name
            return value

        return render(text, value_of)
