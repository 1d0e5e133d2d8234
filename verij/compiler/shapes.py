"""Describes a layout in the model's own terms, for showing and storing states."""

from collections import Counter

from verij.checker import types
from verij.checker.symbols import Field
from verij.checker.types import ArrayType, ClassType, Type
from verij.compiler.cells import MODEL, SIZE, is_enum, is_plain
from verij.compiler.layout import Home, Layout
from verij.program.shape import STATIC_CELL, CellShape, Kind, Member, Shape


def shape_of(layout: Layout) -> Shape:
    cells = layout.cells
    constants = {}
    for field, place in layout.homes[STATIC_CELL].places.items():
        if isinstance(field, Field) and field.is_enum_constant:
            constants[place.value.value] = field.owner.name, field.name
    return Shape(
        root=layout.defaults[STATIC_CELL, MODEL].value,
        cells={cell: _cell_shape(home, cells[cell].type) for cell, home in layout.homes.items()},
        strings={number: cell.string for number, cell in enumerate(cells) if isinstance(cell.string, str)},
        constants=constants,
        pinned=frozenset(layout.survey.pinned),
        presence=layout.alive,
        shared_tags=tuple(place.value for place in layout.pool),
        shared=tuple(tuple(home.cell for home in place.homes.values()) for place in layout.pool),
    )


def _cell_shape(home: Home, type_: Type) -> CellShape:
    if SIZE in home.places:
        element = _primitive_name(type_.element) if isinstance(type_, ArrayType) else ""
        elements = tuple(
            Member(key, element, place.value) for key, place in home.places.items() if isinstance(key, int)
        )
        return CellShape(
            Kind.ARRAY if isinstance(type_, ArrayType) else Kind.LIST,
            str(type_),
            types.qualified_name(type_),
            elements,
            home.places[SIZE].value,
        )
    fields = [key for key in home.places if isinstance(key, Field)]
    fields.sort(key=lambda field: str(field) if field.is_static else "")
    uses = Counter(field.name for field in fields)
    members = []
    for field in fields:
        uses[field.name] -= 1
        name = (
            str(field) if field.is_static else f"{field.owner.name}::{field.name}" if uses[field.name] else field.name
        )
        is_shared_by_all = field.is_static or is_enum(type_)
        is_scalar = isinstance(field.type, types.Primitive) or types.is_class(field.type, "java.lang.String")
        is_parameter = field.is_final and (is_scalar or (is_enum(field.type) and not field.is_enum_constant))
        is_constant = is_shared_by_all and (is_parameter or field.owner.is_library)
        members.append(Member(name, _primitive_name(field.type), home.places[field].value, is_constant))
    kind = Kind.BOX if types.unboxed(type_) else Kind.VALUE if is_plain(type_) else Kind.OBJECT
    return CellShape(
        kind, type_.symbol.name if isinstance(type_, ClassType) else "", types.qualified_name(type_), tuple(members)
    )


def _primitive_name(type_: Type) -> str:
    return type_.name if isinstance(type_, types.Primitive) else ""
