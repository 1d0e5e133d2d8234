"""The objects that the compiler knows of. A reference is the number of one."""

from verij.checker import types
from verij.checker.symbols import Field
from verij.checker.types import ArrayType, ClassType, Type
from verij.errors import Position
from verij.frozen import frozen
from verij.program import build
from verij.program.expressions import Expr, const
from verij.program.shape import STATIC_CELL

# A cell and one of its keys: a field, an element's index, or SIZE. Variables have a frame's negated depth as cell.
Location = tuple[int, object]
SIZE = "size"
MODEL = "model"  # the key under which the static cell holds the model object


@frozen
class Joined:
    """A string that is not constant. Part i, of this type, is at key i."""

    types: tuple[str, ...]
    is_format: bool = False  # the first part formats the others


@frozen
class Cell:
    type: Type  # erased
    at: Position | None = None  # where it was created
    string: str | Joined | None = None


def is_sequence(type_: Type) -> bool:
    return isinstance(type_, ArrayType) or (
        isinstance(type_, ClassType) and type_.symbol.inherits("java.util.Sequence")
    )


def is_plain(type_: Type) -> bool:
    return isinstance(type_, ClassType) and type_.symbol.is_plain


def is_enum(type_: Type) -> bool:
    """Also for the class of a constant that has a body."""
    return isinstance(type_, ClassType) and type_.symbol.inherits("java.lang.Enum")


def zero(type_: Type) -> Expr:
    return const(types.sort_of(type_), 0)


class Cells(list[Cell]):
    def __init__(self, string_type: Type) -> None:
        super().__init__([Cell(types.NULL), Cell(types.VOID)])
        self.string_type = string_type
        self.static_fields: list[Field] = []
        self._strings: dict[str, Expr] = {}

    def add(self, cell: Cell) -> int:
        self.append(cell)
        return len(self) - 1

    def string(self, text: str) -> Expr:
        if text not in self._strings:
            self._strings[text] = build.reference(self.add(Cell(self.string_type, string=text)))
        return self._strings[text]

    def fields(self, cell: int) -> list[object]:
        """Its keys, apart from the size and the elements of a list or array."""
        found = self[cell]
        if cell == STATIC_CELL:
            return [MODEL, *self.static_fields]
        if isinstance(found.string, Joined):
            return list(range(len(found.string.types)))
        return list(found.type.symbol.instance_fields) if isinstance(found.type, ClassType) else []

    def instances(self, reference: Expr, type_: Type) -> frozenset[int]:
        return frozenset(cell for cell in reference.targets if cell and types.is_subtype(self[cell].type, type_))
