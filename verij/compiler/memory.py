"""Reading and writing objects, arrays and lists through references that may name one of several cells."""

from collections.abc import Callable, Container
from itertools import product

from verij.checker.types import ArrayType, Primitive, Type
from verij.compiler.cells import SIZE, Cell, Cells, Joined, Location, is_sequence, zero
from verij.compiler.paths import Flow, Path
from verij.errors import Position, unsupported
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr, const
from verij.program.operators import DOUBLE, REF
from verij.program.text import Alternatives, Formatted, Shown, Text, java_text

_MAX_STRINGS = 1024


class Memory:
    """The heap as one path sees it. Callers have ruled out null and checked indices."""

    def __init__(self, flow: Flow, path: Path) -> None:
        self.flow, self.path = flow, path
        self.cells: Cells = flow.cells
        self.on_load: Callable[[Location], None] | None = None
        self.on_store: Callable[[Location], None] | None = None

    def load(self, location: Location) -> Expr | None:
        if self.on_load:
            self.on_load(location)
        value = self.flow.get(self.path, location)
        known = self.path.known
        if value is None or not known:
            return value
        if value.op == "tally" and known.get(value.args[-1]) is FALSE:
            return build.tally([flag for flag in value.args if known.get(flag) is not FALSE])
        return known.get(value, value)

    def store(self, location: Location, value: Expr) -> None:
        flow = self.flow
        if self.on_store:
            self.on_store(location)
        if location in flow.defaults or (location[0], SIZE) in flow.defaults:
            slot = flow.writable.get(location)
            self.path.has_moved |= slot is None or not value.targets <= slot.targets
        flow.put(self.path, location, value)

    def read(self, reference: Expr, key: object) -> Expr | None:
        """None if no cell has the key: such a value is never used."""
        if reference.is_const:
            return self.load((reference.value, key)) if reference.value else None
        values = {cell: value for cell in sorted(reference.targets) if cell and (value := self.load((cell, key)))}
        return build.case(reference, values) if values else None

    def write(self, reference: Expr, key: object, value: Expr, condition: Expr = TRUE) -> None:
        for cell in sorted(reference.targets - {0}):
            self._update((cell, key), build.and_(build.equal(reference, build.reference(cell)), condition), value)

    def _update(self, location: Location, condition: Expr, value: Expr) -> None:
        old = None if condition is TRUE else self.flow.get(self.path, location)
        self.store(location, build.ite(condition, value, old) if old else value)

    def size(self, reference: Expr) -> Expr:
        return self.read(reference, SIZE) or build.integer(0)

    def allocate(self, cell: Cell, values: dict[object, Expr]) -> Expr:
        number = self.cells.add(cell)
        for key, value in values.items():
            self.flow.put(self.path, (number, key), value)
        return build.reference(number)

    def keys(self, cell: int) -> list[object]:
        if is_sequence(self.cells[cell].type):
            return [SIZE, *range(self.size(build.reference(cell)).high)]
        return self.cells.fields(cell)

    def _places(self, sequence: Expr, index: Expr) -> range:
        return range(max(index.low, 0), min(index.high + 1, self.size(sequence).high))

    def element(self, sequence: Expr, index: Expr) -> Expr | None:
        values = {place: value for place in self._places(sequence, index) if (value := self.read(sequence, place))}
        return build.case(index, values) if values else None

    def set_element(self, sequence: Expr, index: Expr, value: Expr, condition: Expr = TRUE) -> None:
        places = self._places(sequence, index)
        for place in places:
            is_there = TRUE if len(places) == 1 else build.equal(index, build.integer(place))
            self.write(sequence, place, value, build.and_(condition, is_there))

    def insert(self, sequence: Expr, index: Expr, value: Expr) -> None:
        size = self.size(sequence)
        for place in reversed(range(max(index.low, 0), size.high + 1)):
            here, before = self.read(sequence, place), self.read(sequence, place - 1) if place else None
            new = value
            if before and index is not size:
                new = build.ite(build.less(index, build.integer(place)), before, new)
            if here and place < size.high:
                new = build.ite(build.less(build.integer(place), index), here, new)
            self.write(sequence, place, new)
        self.write(sequence, SIZE, build.add(size, 1))

    def delete(self, sequence: Expr, index: Expr) -> None:
        size = self.size(sequence)
        for place in range(max(index.low, 0), size.high - 1) if index is not build.add(size, -1) else ():
            if after := self.read(sequence, place + 1):
                self.write(sequence, place, after, build.at_most(index, build.integer(place)))
        self.write(sequence, SIZE, build.add(size, -1))

    def new_array(self, type_: ArrayType, length: Expr, elements: list[Expr]) -> Expr:
        values: dict[object, Expr] = {i: value for i, value in enumerate(elements) if value is not zero(type_.element)}
        return self.allocate(Cell(type_), values | {SIZE: length})

    def joined(self, parts: list[tuple[Expr, Type]], is_format: bool = False) -> Expr:
        if not is_format and all(value.is_const for value, _ in parts):
            texts = [self.text(value) if value.sort is REF else (java_text(value.value, str(t)),) for value, t in parts]
            strings = [piece for text in texts for piece in text if isinstance(piece, str)]
            if len(strings) == sum(map(len, texts)):
                return self.cells.string("".join(strings))
        kind = Joined(tuple(str(type_) for _, type_ in parts), is_format)
        return self.allocate(
            Cell(self.cells.string_type, string=kind), {i: value for i, (value, _) in enumerate(parts)}
        )

    def text(self, string: Expr, memo: dict[int, Text] | None = None) -> Text:
        memo = {} if memo is None else memo
        for cell in string.targets - memo.keys():
            kind = self.cells[cell].string
            if not isinstance(kind, Joined):
                memo[cell] = ("null" if kind is None else kind,)
                continue
            values = [(self.load((cell, index)), type_) for index, type_ in enumerate(kind.types)]
            parts = [self.text(v, memo) if v.sort is REF else (Shown(v, t),) for v, t in values if v]
            memo[cell] = (Formatted(parts[0], tuple(parts[1:])),) if kind.is_format else sum(parts, ())
        return memo[string.value] if string.is_const else (Alternatives(string, {c: memo[c] for c in string.targets}),)

    def constant_strings(self, reference: Expr, at: Position) -> Expr:
        """The same reference, with each string that is not constant replaced by a choice among constant ones."""
        joined = [cell for cell in sorted(reference.targets) if isinstance(self.cells[cell].string, Joined)]
        if not joined:
            return reference
        values = {cell: build.reference(cell) for cell in reference.targets}
        for cell in joined:
            *others, (_, last) = self._spellings(self.text(build.reference(cell)), at)
            values[cell] = self.cells.string(last)
            for condition, spelling in others:
                values[cell] = build.ite(condition, self.cells.string(spelling), values[cell])
        return build.case(reference, values)

    def _spellings(self, text: Text, at: Position) -> list[tuple[Expr, str]]:
        refusal = unsupported("a string computed from the state", at, "keep or compare numbers or enum constants")
        found = [(TRUE, "")]
        for part in text:
            if isinstance(part, str):
                options = [(TRUE, part)]
            elif isinstance(part, Alternatives):
                options = [
                    (build.and_(build.equal(part.reference, build.reference(cell)), condition), spelling)
                    for cell, each in sorted(part.texts.items())
                    for condition, spelling in self._spellings(each, at)
                ]
            elif isinstance(part, Shown) and part.value.is_const:
                options = [(TRUE, java_text(part.value.value, part.type))]
            elif (
                isinstance(part, Shown)
                and part.value.sort is not DOUBLE
                and part.value.high - part.value.low < _MAX_STRINGS
            ):
                numbers = [const(part.value.sort, each) for each in range(part.value.low, part.value.high + 1)]
                options = [(build.equal(part.value, each), java_text(each.value, part.type)) for each in numbers]
            else:
                raise refusal
            if len(found) * len(options) > _MAX_STRINGS:
                raise refusal
            found = [(build.and_(a, b), x + y) for (a, x), (b, y) in product(found, options)]
        return found

    def reachable(self, roots: list[Expr], stop_at: Container[int] = ()) -> set[int]:
        """The cells that references lead to, without going on through those in `stop_at`."""
        found: set[int] = set()
        stack = [cell for root in roots for cell in root.targets]
        while stack:
            cell = stack.pop()
            if cell and cell not in found:
                found.add(cell)
                if cell not in stop_at and not _holds_primitives(self.cells[cell].type):
                    stack += [c for key in self.keys(cell) if (value := self.load((cell, key))) for c in value.targets]
        return found


def _holds_primitives(type_: Type) -> bool:
    return isinstance(type_, ArrayType) and isinstance(type_.element, Primitive)
