"""Finds the processes of a protocol. Diagrams stay small if each lies beside its channels and its partner."""

from collections import defaultdict
from typing import NamedTuple

from verij.checker.types import ClassType
from verij.compiler.cells import MODEL, is_sequence
from verij.compiler.memory import Memory
from verij.compiler.survey import Survey
from verij.program.operators import REF
from verij.program.shape import STATIC_CELL

_MAX_HOLDERS = 2  # a channel with more belongs to none of them


class Process(NamedTuple):
    """A pinned object, other than the model, that has a channel in a field."""

    cell: int
    leader: int  # the first of the processes that channels of their own connect it with


def processes_by_cell(survey: Survey, constructed: Memory) -> dict[int, Process]:
    """For the cell of each process, and for the queues of the channels that it is the first to hold."""
    cells = survey.cells

    def held(cell: int) -> list[int]:
        values = [survey.constant(constructed, cell, key) for key in cells.fields(cell)]
        return [value.value for value in values if value and value.sort is REF and value.value in survey.pinned]

    channels = {
        cell
        for cell in survey.pinned
        if isinstance(type_ := cells[cell].type, ClassType) and type_.symbol.inherits("verij.Channel")
    }
    model = survey.constant(constructed, STATIC_CELL, MODEL)
    if not (channels and model):
        return {}
    outside = (STATIC_CELL, model.value)
    own = {cell: [each for each in held(cell) if each in channels] for cell in survey.pinned if cell not in outside}
    holders = defaultdict(list)
    for cell, its_channels in own.items():
        for channel in its_channels:
            holders[channel].append(cell)
    found: dict[int, Process] = {}
    for cell in filter(own.__getitem__, own):
        private = [each for each in own[cell] if len(holders[each]) <= _MAX_HOLDERS]
        partners = [found[first] for each in private if (first := holders[each][0]) != cell]
        found[cell] = Process(cell, partners[0].leader if partners else cell)
        for queue in (each for channel in private for each in held(channel) if is_sequence(cells[each].type)):
            found.setdefault(queue, found[cell])
    return found
