"""A model's classes, and how they are related."""

from collections.abc import Iterator
from typing import NamedTuple

from verij.checker import types
from verij.checker.model import CheckedModel
from verij.checker.symbols import ClassSymbol, Field, Method

_VISIBILITIES = {"public": "+", "protected": "#", "private": "-"}


class Box(NamedTuple):
    name: str  # qualified
    title: str
    stereotype: str
    is_abstract: bool
    fields: list[str]  # in UML's notation
    methods: list[str]


class Link(NamedTuple):
    source: str
    target: str
    kind: str  # "extends", "implements", or of a field "one" or "many"
    field: str = ""


class ClassDiagram(NamedTuple):
    boxes: list[Box]
    links: list[Link]


def class_diagram(model: CheckedModel) -> ClassDiagram:
    """Without the library's classes, and those that are declared inside methods."""
    classes = model.checker.table.classes.values()
    own = [each for each in classes if not (each.is_library or each.outer) and each.kind != "annotation"]
    for symbol in own:
        own += symbol.nested.values()
    own.sort(key=lambda each: each is not model.symbol)
    links = [link for symbol in own for link in _links(symbol, own)]
    return ClassDiagram([_box(each, model) for each in own], links)


def _box(symbol: ClassSymbol, model: CheckedModel) -> Box:
    written, values = symbol.syntax.members, model.parameter_values()
    fields = [each.name for each in symbol.constants]
    for field in _fields(symbol):
        value = f" = {values[str(field)]}" if values.get(str(field), "computed") != "computed" else ""
        fields.append(f"{_modifiers(field)} {field.name}: {field.type}{value}")
    methods = [_method(each) for same in symbol.methods.values() for each in same if each.syntax in written]
    stereotype = "model" if symbol is model.symbol else "" if symbol.kind == "class" else symbol.kind
    return Box(symbol.qualified_name, str(symbol.this_type), stereotype, symbol.is_abstract, fields, methods)


def _fields(symbol: ClassSymbol) -> list[Field]:
    return [each for each in symbol.fields.values() if not each.is_enum_constant]


def _modifiers(member: Field | Method) -> str:
    words, unwritten = member.syntax.modifiers.words, "+" if member.owner.kind == "interface" else "~"
    sign = next((sign for word, sign in _VISIBILITIES.items() if word in words), unwritten)
    return sign + " static" * member.is_static


def _method(method: Method) -> str:
    result = "" if method.result is types.VOID else f": {method.result}"
    return f"{_modifiers(method)} {method}{result}" + " «controller»" * method.is_controller


def _links(symbol: ClassSymbol, own: list[ClassSymbol]) -> Iterator[Link]:
    for parent in (each.symbol for each in symbol.parents if each.symbol in own):
        kind = "implements" if parent.kind == "interface" != symbol.kind else "extends"
        yield Link(symbol.qualified_name, parent.qualified_name, kind)
    for field in _fields(symbol):
        for target, is_many in dict(_mentioned(field.type, False)).items():
            if target in own:
                yield Link(symbol.qualified_name, target.qualified_name, "many" if is_many else "one", field.name)


def _mentioned(type_: types.Type, is_many: bool) -> Iterator[tuple[ClassSymbol, bool]]:
    match type_:
        case types.ArrayType():
            yield from _mentioned(type_.element, True)
        case types.Wildcard():
            yield from _mentioned(type_.bound, is_many)
        case types.ClassType():
            yield type_.symbol, is_many
            is_container = type_.symbol.inherits("java.lang.Iterable") or type_.symbol.inherits("verij.Channel")
            for argument in type_.arguments if is_container else ():
                yield from _mentioned(argument, True)
