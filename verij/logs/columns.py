"""Atoms over a log's columns: the columns become the fields of a small class, and the compiler does the rest."""

import dataclasses
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from verij.errors import Position, Refusal, Source
from verij.logic.formulas import Formula
from verij.logic.parser import Filtering, Temporal
from verij.logs.headers import find_column
from verij.logs.observing import Atoms, Cell, Observations, cell_at, observed_rows
from verij.logs.reading import read_formula
from verij.logs.table import Chunk, Table
from verij.model import Model
from verij.program.expressions import Slot
from verij.program.operators import Column
from verij.syntax import nodes
from verij.syntax.walking import descendants

_CONNECTIVES = ("!", "&&", "||", "&", "|")
_CONSTANTS = ("PI", "E")


class _Field(NamedTuple):
    column: int
    is_boolean: bool
    text: str | None = None  # the field says whether the cell is this


def names_in(syntaxes: Sequence[nodes.Expression]) -> list[str]:
    """Whatever may be the name of a column."""
    return list(filter(None, map(_path, descendants(tuple(syntaxes)))))


def _path(syntax: nodes.Node) -> str:
    """The name that an expression spells, such as `cars[1].gap`; empty if none."""
    match syntax:
        case nodes.Name() | nodes.Select(target=nodes.This()):
            return syntax.name
        case nodes.Select() if owner := _path(syntax.target):
            return f"{owner}.{syntax.name}"
        case nodes.Index(index=nodes.Literal(value=index)) if owner := _path(syntax.array):
            return f"{owner}[{index}]"
        case nodes.Call(target=None, name="column", arguments=(nodes.Literal(value=str(name)),)):
            return name
    return ""


class _Binder:
    """Puts fields in the place of columns. How a column is used decides its type, which no row then changes."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.fields: dict[_Field, str] = {}

    def _field(self, at: Position, field: _Field) -> nodes.Expression:
        return nodes.Name(at, self.fields.setdefault(field, f"column${len(self.fields)}"))

    def _column(self, syntax: nodes.Node, local: frozenset[str]) -> int | None:
        name = _path(syntax)
        if not name or name in local:
            return None
        owner = name.partition(".")[0].partition("[")[0]
        is_java = name in _CONSTANTS or (name != owner and owner in ("Math", "Double", "Integer", "Long", *local))
        if is_java and not isinstance(syntax, nodes.Call) and name not in self._table.names:
            return find_column(self._table.names, name, syntax.at) if name in _CONSTANTS else None
        return self._table.column(name, syntax.at)

    def bound(self, syntax: Any, is_boolean: bool, local: frozenset[str] = frozenset()) -> Any:
        if isinstance(syntax, tuple):
            return tuple(self.bound(each, is_boolean, local) for each in syntax)
        if not isinstance(syntax, nodes.Expression):
            return syntax
        if (column := self._column(syntax, local)) is not None:
            return self._field(syntax.at, _Field(column, is_boolean))
        if _path(syntax):
            return syntax
        if comparison := self._text_comparison(syntax, local):
            return comparison
        if isinstance(syntax, nodes.Lambda):
            local |= {each.name for each in syntax.parameters}
        parts = {
            field.name: self.bound(getattr(syntax, field.name), _takes_truth(syntax, field.name, is_boolean), local)
            for field in dataclasses.fields(syntax)[1:]
            if field.name != "target"  # a class, as in Math.abs
        }
        return dataclasses.replace(syntax, **parts)

    def _text_comparison(self, syntax: nodes.Expression, local: frozenset[str]) -> nodes.Expression | None:
        match syntax:
            case nodes.Binary(operator="==" | "!=", left=one, right=other):
                pass
            case nodes.Call(target=nodes.Expression() as one, name="equals", arguments=(other,)):
                pass
            case _:
                return None
        for name, literal in ((one, other), (other, one)):
            is_text = isinstance(literal, nodes.Literal) and literal.type == "String"
            if isinstance(literal, nodes.Literal) and is_text and (column := self._column(name, local)) is not None:
                if not str(literal.value).strip():
                    raise Refusal("logic", "an empty cell is unknown, and equal to nothing", literal.at, "give a text")
                field = self._field(name.at, _Field(column, True, str(literal.value).strip()))
                return nodes.Unary(syntax.at, "!", field) if getattr(syntax, "operator", "") == "!=" else field
        return None


def _takes_truth(syntax: nodes.Expression, part: str, is_boolean: bool) -> bool:
    match syntax:
        case Temporal():
            return part == "operands"
        case Filtering():
            return part == "states" or syntax.operator in ("count", "forall", "exists")
        case nodes.Parenthesised():
            return is_boolean
        case nodes.Conditional():
            return is_boolean or part == "condition"
        case nodes.Binary(operator="==" | "!="):
            return any(
                isinstance(each, nodes.Literal) and each.type == "boolean" for each in (syntax.left, syntax.right)
            )
        case nodes.Binary() | nodes.Unary():
            return syntax.operator in _CONNECTIVES or (syntax.operator == "^" and is_boolean)
    return False


@lru_cache(maxsize=1)  # the logs of a folder mostly have one header
def _row_class(fields: tuple[tuple[str, bool], ...]) -> Model:
    declared = "".join(f"{'boolean' if is_boolean else 'double'} {name}; " for name, is_boolean in fields)
    read = "".join(f"{name} = {'NDChoice()' if is_boolean else 'uniformReal(0, 1)'}; " for name, is_boolean in fields)
    imports = "import java.util.*; import verij.*; import static java.lang.Math.*; import static verij.VeriJ.*;"
    source = Source("Row.java", f"{imports} class Row {{ {declared} void transition() {{ {read} }} }}")
    return Model(Path(source.path), sources=[source])


class ColumnObserver:
    def __init__(self, table: Table, syntaxes: Sequence[nodes.Expression]) -> None:
        binder, self._names = _Binder(table), table.names
        bound = [binder.bound(each, True) for each in syntaxes]
        model = _row_class(tuple((name, field.is_boolean) for field, name in binder.fields.items()))
        self.formulas = [read_formula(model, each, has_events=False) for each in bound]
        self._atoms, shape = Atoms(model, self.formulas), model.compilation().shape
        slots = {each.name: each.value for each in shape.cells[shape.root].members}
        self._fields = {slot: field for field, name in binder.fields.items() if isinstance(slot := slots[name], Slot)}

    def values(self, atoms: Sequence[Formula], rows: Observations, index: int) -> dict[str, Cell]:
        columns = sorted({self._fields[slot].column for atom in atoms for slot in self._atoms.slots(atom)})
        return {self._names[each]: cell_at(rows.columns[self._names[each]], index) for each in columns}

    def observe(self, chunk: Chunk) -> Observations:
        found, state, is_empty = observed_rows(chunk), {}, {}
        for slot, field in self._fields.items():
            cells, values = _read(chunk, field)
            found[self._names[field.column]], is_empty[slot] = cells, np.isnan(values)
            state[slot] = values == 1 if field.is_boolean else values
        for atom in self._atoms.all:
            holes = np.logical_or.reduce([np.zeros(len(chunk), bool), *(is_empty[s] for s in self._atoms.slots(atom))])
            found[atom] = self._atoms.evaluate(atom, state, ~holes, chunk, range(len(chunk)))
        return Observations(chunk.start, found)


def _read(chunk: Chunk, field: _Field) -> tuple[Column, Column]:
    """The cells as people are shown them, and the field's values as numbers."""
    if not field.is_boolean:
        numbers = chunk.numbers(field.column)
        return numbers, numbers
    texts = chunk.texts(field.column)
    return texts, chunk.truths(field.column) if field.text is None else np.where(
        texts == "", np.nan, texts == field.text
    )
