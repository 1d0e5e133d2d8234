"""Finds out which objects are pinned, and what each family of places must be able to hold."""

from collections.abc import Hashable

from verij.checker import types
from verij.checker.symbols import Field
from verij.checker.types import ArrayType, ClassType, Type
from verij.compiler.cells import SIZE, is_enum, is_plain, is_sequence
from verij.compiler.guesses import FIRST_CAPACITY, Content, Guesses
from verij.compiler.memory import Memory
from verij.errors import Position, unsupported
from verij.program.expressions import Expr
from verij.program.operators import REF
from verij.program.shape import STATIC_CELL

ELEMENTS = "elements"
POOL = "pool"
_EXACT_SURPRISES = 2
_MAX_STRING_GROWTH = 32


def pinned_family(cell: int, key: object) -> Hashable:
    return cell, ELEMENTS if isinstance(key, int) else key


def member_family(owner: Hashable, type_: Type, key: object) -> Hashable:
    """Objects of a class have the same places wherever they are, so that moving one is a plain copy."""
    if is_sequence(type_):
        return owner, type_, ELEMENTS if isinstance(key, int) else key
    return type_, key


def declared_type(family: Hashable) -> Type | None:
    """As far as the family tells it."""
    assert isinstance(family, tuple)
    if isinstance(family[-1], Field):
        return family[-1].type
    return family[1].element if family[-1] == ELEMENTS and isinstance(family[1], ArrayType) else None


class Survey:
    def __init__(self, guesses: Guesses, constructed: Memory) -> None:
        self.guesses = guesses
        self.cells = constructed.cells
        guesses.forget_renumbered([(cell.type, cell.at) for cell in self.cells])
        self.has_news = False  # whether a guess has changed
        self._surprised: set[Hashable] = set()
        # An object is pinned if references that never change lead to it. Depth first keeps parts together.
        self.pinned: dict[int, None] = {}
        stack = [STATIC_CELL]
        while stack:
            cell = stack.pop()
            if cell and cell not in self.pinned and self.cells[cell].string is None:
                self.pinned[cell] = None
                values = [self.constant(constructed, cell, key) for key in constructed.keys(cell)]
                stack += [value.value for value in reversed(values) if value and value.sort is REF]
        guesses.forget_pinned(list(self.pinned))

    def constant(self, constructed: Memory, cell: int, key: object) -> Expr | None:
        """What a place in a pinned object holds in every state, if that is one value."""
        value = constructed.load((cell, key))
        if isinstance(key, int) and self.constant(constructed, cell, SIZE) is None:
            return None
        if value is None or not value.is_const or self._is_loose(pinned_family(cell, key)):
            return None
        return None if value.sort is REF and not isinstance(self.cells[value.value].string, str | None) else value

    def _is_loose(self, family: Hashable) -> bool:
        return family in self.guesses.loose or _is_assigned_scalar(family)

    def is_fixed(self, cell: int) -> bool:
        """Whether a state refers to the cell by its number, instead of holding a copy."""
        found = self.cells[cell]
        return not cell or isinstance(found.string, str) or (cell in self.pinned and not is_plain(found.type))

    def loosen(self, family: Hashable) -> None:
        self.guesses.loose.add(family)
        self.has_news = True

    def note(self, memory: Memory, family: Hashable, value: Expr, at: Position, seen: set[object]) -> None:
        """Records that a place of the family holds this value, and so on for the objects behind it."""
        content = self.guesses.contents[family]
        if value.sort is not REF:
            self._note_primitive(family, content, value)
            return
        for cell in sorted(memory.constant_strings(value, at).targets):
            type_, string = self.cells[cell].type, self.cells[cell].string
            if self.is_fixed(cell):
                self._note_fixed(family, content, string if isinstance(string, str) else cell, at)
                continue
            self.has_news |= type_ not in content.classes
            content.classes.add(type_)
            owner = owner_family(self.guesses, family, type_)
            if (mark := (member_family(owner, type_, SIZE), cell)) not in seen:
                seen.add(mark)
                for key in memory.keys(cell):
                    if member := memory.load((cell, key)):
                        self.note(memory, member_family(owner, type_, key), member, at, seen)

    def _note_primitive(self, family: Hashable, content: Content, value: Expr) -> None:
        before = content.sample, content.varies, content.capacity
        content.sample = content.sample or value
        varied = content.varies
        content.varies |= value is not content.sample or not value.is_const or _is_assigned_scalar(family)
        if isinstance(family, tuple) and family[-1] == SIZE:
            hoped = min(value.high, FIRST_CAPACITY) if content.capacity < FIRST_CAPACITY or not varied else 0
            content.capacity = max(content.capacity, value.low, hoped)
        self.has_news |= before != (content.sample, content.varies, content.capacity)

    def _note_fixed(self, family: Hashable, content: Content, target: int | str, at: Position) -> None:
        if target in content.fixed:
            return
        self.has_news = True
        content.fixed.add(target)
        if target and family not in self._surprised:
            self._surprised.add(family)
            content.surprises += 1
        if isinstance(target, str) and content.surprises > _MAX_STRING_GROWTH:
            raise unsupported("a string that keeps growing", at, "keep a list of numbers or enum constants")
        if isinstance(target, str) or not target:
            return
        # A reference that walks along pinned objects would take a compilation for each: admit all its kind at once.
        kind = _kind_of(self.cells[target].type)
        if content.surprises > _EXACT_SURPRISES or is_enum(kind):
            content.fixed.update(cell for cell in self.pinned if _kind_of(self.cells[cell].type) == kind)


def _without_cycle(family: Hashable, type_: Type) -> Hashable:
    """Lists inside lists share families from the third level on, so that there are finitely many."""
    owners = []
    owner = family
    while isinstance(owner, tuple) and len(owner) == 3:
        owners += [owner[0]] if owner[1] == type_ else []
        owner = owner[0]
    return owners[0] if len(owners) >= 3 else family


def owner_family(guesses: Guesses, family: Hashable, type_: Type) -> Hashable:
    return POOL if type_ in guesses.pooled else _without_cycle(family, type_)


def _is_assigned_scalar(family: Hashable) -> bool:
    """Spares the compilation that would find out that such a field changes."""
    field = family[-1] if isinstance(family, tuple) else None
    return (
        isinstance(field, Field)
        and field.is_reassigned
        and (isinstance(field.type, types.Primitive) or is_enum(field.type))
    )


def _kind_of(type_: Type) -> Type:
    """The topmost superclass in the model."""
    while isinstance(type_, ClassType) and type_.symbol.parents and type_.symbol.kind != "enum":
        parent = type_.symbol.parents[0].symbol
        if parent.is_library and parent.kind != "enum":
            break
        type_ = ClassType(parent)
    return type_
