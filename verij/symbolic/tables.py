"""What bit vectors cannot compute, or not cheaply, is evaluated in numpy on the inputs that are reached.

LTSmin learns its transition relations in the same way (Blom, van de Pol and Weber, CAV 2010).
"""

from collections.abc import Sequence

import numpy as np

from verij.diagrams.cudd import Bdd
from verij.diagrams.portable import SIGN, coding_for, diagram_of, members
from verij.explicit.evaluation import Evaluator
from verij.program.expressions import Expr, Slot
from verij.program.operators import BOOL, DOUBLE, DTYPE, INT, LONG, REF, Column, column_bits
from verij.symbolic import words
from verij.symbolic.encoding import Encoding

_FEW_BITS = 12


class Table:
    """Words for some expressions, which are right within `known`. A reference comes as its cell's number."""

    def __init__(self, encoding: Encoding, outputs: Sequence[Expr], inputs: frozenset[Slot]) -> None:
        self._encoding, self.inputs = encoding, inputs
        self.known = encoding.manager.false
        self.rows = 0
        self.is_last_resort = False  # whether every other way to compute it has been tried
        self.words = {output: [self.known] for output in outputs}
        self._evaluator = Evaluator(outputs)

    def learn(self, inputs: Bdd) -> None:
        """If few inputs are possible it learns all, since each surprise undoes the merging of stages."""
        encoding, manager = self._encoding, self._encoding.manager
        bits = encoding.ordered_bits(self.inputs)
        is_plain = all(each.sort in (BOOL, INT, LONG) for each in (*self.inputs, *self.words))
        inputs = ~self.known if is_plain and len(bits) <= _FEW_BITS else inputs
        variables = [encoding.variables(slot)[bit] for slot, bit in bits]
        tests = [manager.variables[each] for each in variables]
        columns = members(inputs.portable(variables), len(bits))
        count = len(columns[0]) if columns else 1
        codes = {slot: np.zeros(count, np.int64) for slot in self.inputs}
        for (slot, bit), column in zip(bits, columns, strict=True):
            codes[slot] += (
                -column.astype(np.int64) << encoding.coding(slot).width
                if bit == SIGN
                else column.astype(np.int64) << bit
            )
        with np.errstate(all="ignore"):
            results = self._evaluator(lambda slot: self._values(slot, codes[slot]))

        def where(flags: Column) -> Bdd:
            rows = np.flatnonzero(flags)
            return (
                inputs
                if len(rows) == count
                else manager.load(diagram_of(len(rows), len(bits), lambda i: columns[i][rows]), tests)
            )

        updated = {}
        for output, result in zip(self.words, results, strict=True):
            numbers = np.broadcast_to(self._codes(output, result), count)
            width = coding_for(int(numbers.min()), int(numbers.max())).width
            word = [where(numbers >> bit & 1) for bit in range(width + 1)]
            updated[output] = words.choose(inputs, word, self.words[output])
        self.words, self.known, self.rows = updated, self.known | inputs, self.rows + count

    def _values(self, slot: Slot, codes: Column) -> Column:
        if slot.sort is DOUBLE:
            return np.array(self._encoding.doubles, np.int64)[codes].view(np.float64)
        return (np.array(sorted(slot.targets))[codes] if slot.sort is REF else codes).astype(DTYPE[slot.sort])

    def _codes(self, output: Expr, values: Column) -> Column:
        if output.sort is not DOUBLE:
            return np.asarray(values).astype(np.int64)
        distinct, places = np.unique(column_bits(values), return_inverse=True)
        return np.asarray(np.array([self._encoding.double_code(each) for each in distinct.tolist()], np.int64)[places])
