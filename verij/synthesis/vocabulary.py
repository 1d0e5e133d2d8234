"""Fields and choices under the names that people know them by."""

import json
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from verij.errors import Position
from verij.explicit.unfolding import Columns, evaluated
from verij.program.expressions import TRUE, Expr, Slot, slots_of
from verij.program.graph import Choose, Program
from verij.program.operators import BOOL, REF, Column
from verij.program.shape import NULL_CELL, Kind, Shape
from verij.program.text import Text
from verij.program.values import member_path
from verij.strategies.paths import Path, slot_paths
from verij.synthesis.rules import BOOLEAN, PAIRED_MERIT, Feature

OWN_VALUE = "value"


class Field(NamedTuple):
    """Something that varies in a state: a slot, or the size of a list."""

    name: str
    path: Path  # for a size, that of the list
    value: Expr
    exists: Expr
    names: dict[int, str] | None  # of the cells that a reference may name
    is_fixed: bool  # whether it is a primitive of an object that never moves


def path_text(path: Path) -> str:
    text = "" if path[0] in ("this", "static") else str(path[0])
    for step in path[1:]:
        text = text if str(step).startswith("(") else member_path(text, step)
    return text or "this"


class Vocabulary:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        paths, self._homes = slot_paths(shape)
        pinned = {member.value for cell in shape.pinned & shape.cells.keys() for member in shape.cells[cell].members}
        sizes = {cell.size.args[0]: cell.size for cell in shape.cells.values() if cell.size and cell.size.args}
        fields = []
        for slot, exists in shape.presence.items():
            assert isinstance(slot, Slot)
            path = paths[slot]
            if slot in sizes:
                fields.append(Field(f"{path_text(path[:-1])}.size()", path[:-1], sizes[slot], exists, None, False))
            elif not str(path[-1]).startswith("has "):
                names = self.names(slot.targets, path) if slot.sort is REF else None
                is_fixed = slot in pinned and exists is TRUE and all(map(self.is_named, slot.targets))
                fields.append(Field(path_text(path), path, slot, exists, names, is_fixed))
        uses = defaultdict(list)
        for field in fields:
            uses[field.name].append(field)
        self.fields = [each._replace(name=self._distinct(each, len(uses[each.name]) > 1)) for each in fields]

    def _distinct(self, field: Field, is_ambiguous: bool) -> str:
        """Where objects of several classes can be at one path, it says which."""
        classes = "".join(step for step in field.path if isinstance(step, str) and step.startswith("("))
        return f"this.{field.name}" if field.name == OWN_VALUE else field.name + classes * is_ambiguous

    def is_named(self, cell: int) -> bool:
        """Whether it is the same thing in every state."""
        return cell == NULL_CELL or cell in self._shape.strings or cell in self._shape.pinned

    def names(self, cells: frozenset[int], holder: Path = ()) -> dict[int, str]:
        """An object that belongs to the holder goes by its class, and any other by its path."""

        def name(cell: int, is_qualified: bool) -> str:
            shape = self._shape
            if cell == NULL_CELL or cell in shape.strings:
                return json.dumps(shape.strings.get(cell), ensure_ascii=False)
            if cell in shape.constants:
                return ".".join(shape.constants[cell][not is_qualified :])
            own = shape.cells[cell]
            if self._homes[cell][:-1] == holder and cell not in shape.pinned:
                return own.qualified_name if is_qualified or own.kind is Kind.ARRAY else own.class_name
            return path_text(self._homes[cell]) + (f"({own.qualified_name})" if is_qualified else "")

        short = {cell: name(cell, False) for cell in sorted(cells)}
        return short if len(set(short.values())) == len(short) else {cell: name(cell, True) for cell in short}

    def feature(self, field: Field) -> Feature:
        kin = str(next((step for step in reversed(field.path) if isinstance(step, str)), ""))
        return Feature(field.name, BOOLEAN if field.value.sort is BOOL else field.names, kin=kin)

    def columns(self, values: Columns, count: int, fields: list[Field] | None = None) -> dict[str, Column]:
        """By name, for the fields that these slots determine. What does not exist is NaN."""
        known = [
            each
            for each in (self.fields if fields is None else fields)
            if slots_of(each.value, each.exists) <= values.keys()
        ]
        results = evaluated([expr for each in known for expr in (each.value, each.exists)], values, count)
        return {
            each.name: np.where(exists, value, np.nan)
            for each, value, exists in zip(known, results[::2], results[1::2], strict=True)
        }


class Site(NamedTuple):
    """A call that makes a choice, under one label."""

    at: Position
    label: str


def site_of(node: Choose) -> Site:
    label: Text = node.question.label if node.question else ()
    return Site(node.at, "".join(part if isinstance(part, str) else "..." for part in label))


def choice_features(vocabulary: Vocabulary, step: Program) -> dict[Site, tuple[Feature, bool]]:
    """For each site, also whether it is shown by the chosen element, and not by its index."""
    nodes = defaultdict(list)
    for node in step.nodes:
        if isinstance(node, Choose):
            nodes[site_of(node)].append(node)
    labels = [site.label for site in nodes]
    found = {}
    for site, own in nodes.items():
        name = json.dumps(site.label, ensure_ascii=False) if site.label else "choice"
        name += "" if labels.count(site.label) == 1 and site.label else f"@{site.at}"
        name += (
            f":{site.at.column}"
            if sum((str(each.at), each.label) == (str(site.at), site.label) for each in nodes) > 1
            else ""
        )
        questions = [node.question for node in own if node.question]
        elements = [each.element.value for each in questions if each.element]
        cells = frozenset[int]().union(*(each.targets for each in elements))
        by_element = bool(elements) and all(map(vocabulary.is_named, cells))
        is_boolean = questions[0].is_boolean or (by_element and elements[0].sort is BOOL)
        names = BOOLEAN if is_boolean else vocabulary.names(cells) if by_element and cells else None
        found[site] = Feature(name, names, PAIRED_MERIT), by_element
    return found
