"""How the slots of a state spell out Java's objects."""

from enum import Enum
from functools import cached_property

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
    def fixed_statics(self) -> frozenset[str | int]:
        """The static fields behind which nothing ever changes."""
        return frozenset(each.name for each in self.cells[STATIC_CELL].members if self._is_fixed(each.value))

    def _is_fixed(self, value: Expr) -> bool:
        values, seen = [value], set[int]()
        for each in values:
            if not each.is_const:
                return False
            for cell in (each.targets & self.cells.keys()) - seen:
                seen.add(cell)
                values += [
                    *(member.value for member in self.cells[cell].members),
                    *filter(None, [self.cells[cell].size]),
                ]
        return True
