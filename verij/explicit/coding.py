"""Between rows of slots' values and diagrams."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from verij.diagrams.portable import SIGN, CodedSet, Diagram, coding_for, diagram_of
from verij.program.expressions import Slot
from verij.program.operators import DOUBLE, DTYPE, REF, Column, column_bits


def coded_rows(slots: Sequence[Slot], column: Callable[[Slot], Column], subsets: Sequence[Column]) -> CodedSet:
    """The set of the rows that the first subset flags, with the others as its parts. The codings fit all rows."""

    @lru_cache(maxsize=1)
    def codes(slot: Slot) -> tuple[Column, list[int]]:
        values = column(slot)
        if slot.sort is DOUBLE:
            distinct, places = np.unique(column_bits(values), return_inverse=True)
            return places, distinct.tolist()
        return np.searchsorted(sorted(slot.targets), values) if slot.sort is REF else values.astype(np.int64), []

    codings = {
        slot: coding_for(int(numbers.min(initial=0)), int(numbers.max(initial=0)))._replace(doubles=doubles)
        for slot in slots
        for numbers, doubles in [codes(slot)]
    }
    variables = [(slot, bit) for slot, coding in codings.items() for bit in coding.bits]

    def diagram(subset: Column) -> Diagram:
        rows = np.flatnonzero(subset)
        return diagram_of(len(rows), len(variables), lambda i: codes(variables[i][0])[0][rows] >> variables[i][1] & 1)

    return CodedSet(diagram(subsets[0]), variables, codings, list(map(diagram, subsets[1:])))


def decoded_rows(coded: CodedSet, bits: Sequence[Column], count: int) -> dict[Slot, Column]:
    """From a column for each variable of the diagram."""
    codes = {slot: np.zeros(count, np.int64) for slot in coded.codings}
    for (slot, bit), column in zip(coded.variables, bits, strict=True):
        wide = column.astype(np.int64)
        codes[slot] += -wide << coded.codings[slot].width if bit == SIGN else wide << bit

    def values(slot: Slot) -> Column:
        if slot.sort is DOUBLE:
            return np.array(coded.codings[slot].doubles, np.int64)[codes[slot]].view(np.float64)
        return (np.array(sorted(slot.targets))[codes[slot]] if slot.sort is REF else codes[slot]).astype(
            DTYPE[slot.sort]
        )

    return {slot: values(slot) for slot in codes}
