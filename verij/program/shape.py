"""How the slots of a state spell out Java's objects."""

from enum import Enum
from functools import cached_property
from typing import Any

from verij.frozen import frozen
from verij.program.expressions import Expr

NULL_CELL = 0
STATIC_CELL = 1


class Kind(Enum):
    OBJECT = "object"
    VALUE = "value"  # a record or lambda: it has no identity
    BOX = "box"
    LIST = "list"
    ARRAY = "array"


@frozen
class Member:
    name: str | int  # a field's name, or an element's index
    type: str  # of a primitive; empty for a reference
    value: Expr  # over state slots
    is_constant: bool = False  # by declaration, so not worth showing


@frozen
class CellShape:
    kind: Kind
    class_name: str
    qualified_name: str
    members: tuple[Member, ...]
    size: Expr | None = None  # of a list or array: later members mean nothing


@frozen
class Shape:
    root: int  # the model object
    cells: dict[int, CellShape]
    strings: dict[int, str]
    constants: dict[int, tuple[str, str]]  # enum constants: their class and name
    pinned: frozenset[int]  # the cells that are the same object in every state
    presence: dict[Expr, Expr]  # for each state slot, when it means something
    shared_tags: tuple[Expr, ...]  # for each place in the pool, which of its cells is in use
    shared: tuple[tuple[int, ...], ...]  # for each place in the pool of shared objects, its cell for each class

    @cached_property
    def shown(self) -> dict[int, Any]:
        """For what snapshots have found out about cells."""
        return {}

    def unchanging(self, cell: int) -> frozenset[str | int]:
        """The fields not worth showing: static ones and the library's tables, in which nothing ever changes."""
        behind = {each.name: self._fixed_cells(each.value) for each in self.cells[cell].members}
        if cell == STATIC_CELL:
            return frozenset(name for name, cells in behind.items() if cells is not None)
        objects = {
            name: [each for each in cells or () if each.kind in (Kind.OBJECT, Kind.VALUE)]
            for name, cells in behind.items()
        }
        return frozenset(
            name
            for name, found in objects.items()
            if found and all(e.qualified_name.startswith("verij.") for e in found)
        )

    def _fixed_cells(self, value: Expr) -> list[CellShape] | None:
        """All that the value leads to, unless some of it can change."""
        values, seen = [value], set[int]()
        for each in values:
            if not each.is_const:
                return None
            for cell in (each.targets & self.cells.keys()) - seen:
                seen.add(cell)
                values += [
                    *(member.value for member in self.cells[cell].members),
                    *filter(None, [self.cells[cell].size]),
                ]
        return [self.cells[cell] for cell in seen]
