"""How many states a model has, and what they cover."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from verij.analyses.errors import error_trace
from verij.engines import Explored, explore
from verij.errors import Position, Refusal, Source
from verij.limits import watch
from verij.logic.formulas import Atom, Quantity, subformulas
from verij.logic.reading import read_property
from verij.model import Model
from verij.program import build
from verij.program.expressions import TRUE, Expr, Slot
from verij.program.graph import Note, Program
from verij.program.shape import NULL_CELL, Shape
from verij.simulation.trace import Trace


@dataclass
class FieldRange:
    """The elements of a list or array count as one field."""

    type: str  # of a primitive, or "size"; empty for a reference
    span: tuple[float, float] | None = None
    names: list[str] = field(default_factory=list)  # for a reference, what it can be


@dataclass
class StateCount:
    engine: str
    error: Trace | None = None
    states: int = 0
    initial_states: int = 0
    deadlocks: int = 0
    kind: str = ""
    fields: dict[str, FieldRange] | None = None
    unreached: list[Position] | None = None


def count_states(model: Model, engine: str = "auto", with_fields: bool = False) -> StateCount:
    if with_fields:
        model.mark_lines()

    def work() -> StateCount:
        explored = explore(model, engine)
        if error := error_trace(explored):
            return StateCount(explored.engine, error)
        watch().begin("counting")
        space = explored.space
        counts = [space.count(each) for each in (space.states, space.initial, space.deadlocks)]
        result = StateCount(explored.engine, None, counts[0], counts[1], counts[2], explored.kind)
        if with_fields:
            result.fields, result.unreached = _field_ranges(explored), _unreached_lines(explored)
        return result

    try:
        return model.attempt(work)
    finally:
        if with_fields:
            model.mark_lines(False)


def _field_ranges(explored: Explored) -> dict[str, FieldRange]:
    shape, space = explored.model.compilation().shape, explored.space
    ranges: dict[str, FieldRange] = {}

    def note(name: str, type_name: str, value: Expr, where: Expr) -> None:
        found = ranges.setdefault(
            re.sub(r"\[\d+\]|(?<=^#)\d+", lambda m: "[*]" if m[0][0] == "[" else "*", name), FieldRange(type_name)
        )
        for cell in sorted(value.targets):
            label = _target_name(shape, cell)
            if label not in found.names and space.extremes(
                space.states, TRUE, build.and_(where, build.equal(value, build.reference(cell)))
            ):
                found.names.append(label)
        if type_name and (span := space.extremes(space.states, value, where)):
            found.span = min(span[0], (found.span or span)[0]), max(span[1], (found.span or span)[1])

    places: dict[Expr, tuple[str, str, Expr]] = {}
    for cell in shape.cells.values():
        if cell.size and cell.size.args and isinstance(flag := cell.size.args[0], Slot):
            places[flag] = flag.name.removesuffix(" > 0"), "size", cell.size
        places.update(
            {
                each.value: (each.value.name, each.type, each.value)
                for each in cell.members
                if isinstance(each.value, Slot)
            }
        )
    for slot in explored.model.compilation().step.state:
        if slot in places:
            note(*places[slot], shape.presence[slot])
    return ranges


def _target_name(shape: Shape, cell: int) -> str:
    if cell in shape.constants:
        return shape.constants[cell][1]
    return (
        "null"
        if cell == NULL_CELL
        else f'"{shape.strings[cell]}"'
        if cell in shape.strings
        else shape.cells[cell].class_name
    )


def _unreached_lines(explored: Explored) -> list[Position]:
    """Code that only formulas and `draw` run is not expected of any step."""
    model, checked = explored.model, explored.model.checked
    observers: list[Program | None] = [model.drawing()]
    for quoted in (*(formula for _, formula in checked.properties), *checked.fairness, *checked.objective.values()):
        with suppress(Refusal):  # checking the formula is where its faults are reported
            formula = read_property(checked, Source("formula", quoted.text)).formula
            observers += [model.condition(each.routine) for each in subformulas(formula) if isinstance(each, Atom)]
            observers += [model.quantity(each.routine) for each in subformulas(formula) if isinstance(each, Quantity)]
    reached = {each[:2] for each in explored.reached if isinstance(each, Position)}
    reached |= {node.at[:2] for program in observers if program for node in program.nodes if isinstance(node, Note)}
    lines = [Position(source, line, 1) for source, line in checked.checker.lines - reached if source in checked.sources]
    return sorted(lines, key=lambda at: (at.source.path, at.line))
