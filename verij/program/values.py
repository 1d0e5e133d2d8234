"""States in the model's own terms."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from verij.program.expressions import Expr, Slot
from verij.program.graph import Program, State
from verij.program.operators import DOUBLE, from_bits
from verij.program.shape import NULL_CELL, STATIC_CELL, Kind, Member, Shape
from verij.program.text import java_text


class Primitive(NamedTuple):
    value: bool | int | float
    type: str


class Constant(NamedTuple):
    """Of an enum."""

    name: str


class Same(NamedTuple):
    """An object that is shown under another path."""

    path: str


class Composite(NamedTuple):
    """An object, or with numbers as keys a list or array."""

    class_name: str
    is_sequence: bool
    members: dict[str | int, Value]
    fixed: frozenset[str | int] = frozenset()  # members that are not worth showing


Value = Primitive | Constant | Same | Composite | str | None


class _Constants(NamedTuple):
    """Of a cell."""

    values: dict[Member, Value]
    hidden: frozenset[str | int]


def member_path(owner: str, key: str | int) -> str:
    return f"{owner}[{key}]" if isinstance(key, int) else f"{owner}.{key}" if owner else key


class Snapshot:
    """The fields of the model object, then the static ones. A shared object is under its first shortest path."""

    def __init__(self, shape: Shape, program: Program, state: State) -> None:
        self._shape, self._index, self._state = shape, program.state_index, state
        self.paths = {shape.root: "this"}
        self.places = {shape.root: "this"}  # of records too, which are never shown as shared
        hidden = self._constants(STATIC_CELL).hidden | self._constants(shape.root).hidden
        self.root = Composite(shape.cells[shape.root].class_name, False, {}, hidden)
        self._waiting = deque([(shape.root, self.root, ""), (STATIC_CELL, self.root, "")])
        while self._waiting:
            cell, composite, path = self._waiting.popleft()
            if cell == STATIC_CELL:
                self._statics()
                continue
            size, fixed = shape.cells[cell].size, self._constants(cell).values
            for member in shape.cells[cell].members[: self._number(size) if size else None]:
                if member in fixed:
                    composite.members[member.name] = fixed[member]
                elif not member.is_constant:
                    composite.members[member.name] = self._value(member, path)

    def _constants(self, cell: int) -> _Constants:
        """Tables that never change are most of some models, and the same in every snapshot."""
        shape = self._shape
        if cell not in shape.shown:
            members = [each for each in shape.cells[cell].members if not each.is_constant]
            values = {each: self._value(each, "") for each in members if each.type and each.value.is_const}
            hidden = shape.unchanging(cell) if shape.cells[cell].size is None else frozenset()
            shape.shown[cell] = _Constants(values, hidden)
        found: _Constants = shape.shown[cell]
        return found

    def _statics(self) -> None:
        for member in self._shape.cells[STATIC_CELL].members:
            if member.value.is_const and member.value.value in self._shape.constants and not member.type:
                self._enum_fields(member, member.value.value)
            elif not member.is_constant:
                self.root.members[member.name] = self._value(member, "")

    def _enum_fields(self, member: Member, cell: int) -> None:
        """An enum constant is part of the state only if it has fields that can change."""
        is_declaration = member.name == ".".join(self._shape.constants[cell])
        if is_declaration and not all(each.is_constant for each in self._shape.cells[cell].members):
            self.root.members[member.name] = composite = Composite(self._shape.constants[cell][0], False, {})
            self._waiting.append((cell, composite, str(member.name)))

    def _number(self, value: Expr) -> int:
        if isinstance(value, Slot):
            return self._state[self._index[value]]
        return value.value if value.is_const else sum(map(self._number, value.args))

    def _value(self, member: Member, owner: str) -> Value:
        shape, raw = self._shape, self._number(member.value)
        if member.type:
            is_bits = member.value.sort is DOUBLE and not member.value.is_const
            return Primitive(from_bits(raw) if is_bits else bool(raw) if member.type == "boolean" else raw, member.type)
        if raw == NULL_CELL or raw in shape.strings:
            return shape.strings.get(raw)
        if raw in shape.constants:
            return Constant(shape.constants[raw][1])
        if raw in self.paths:
            return Same(self.paths[raw])
        cell = shape.cells[raw]
        if cell.kind is Kind.BOX:
            return self._value(cell.members[0], owner)
        self.places.setdefault(raw, path := member_path(owner, member.name))
        if cell.kind is not Kind.VALUE:
            self.paths[raw] = path
        composite = Composite(cell.class_name, cell.size is not None, {}, self._constants(raw).hidden)
        self._waiting.append((raw, composite, path))
        return composite


def leaves(value: Value, path: str = "") -> Iterator[tuple[str, Value]]:
    """Each value that has no members, under its path."""
    if isinstance(value, Composite) and (value.members or not path):
        for key, member in value.members.items():
            yield from leaves(member, member_path(path, key))
    else:
        yield path, value


def value_text(value: Value) -> str:
    match value:
        case Primitive():
            return repr(chr(int(value.value))) if value.type == "char" else java_text(value.value, value.type)
        case Constant():
            return value.name
        case Same():
            return f"same as {value.path}"
        case Composite() if value.is_sequence:
            return f"[{', '.join([value_text(each) for each in value.members.values()])}]"
        case Composite():
            return (
                f"{value.class_name}({', '.join([f'{key}={value_text(each)}' for key, each in value.members.items()])})"
            )
    return "null" if value is None else f'"{value}"'
