"""What an edge of the graph does to the bits, and composing and uniting such edges."""

from collections.abc import Mapping
from functools import cached_property

from verij.diagrams.cudd import Bdd, Manager
from verij.symbolic.encoding import NEXT, SPARE

_NONE: frozenset[int] = frozenset()
_FEW_BITS = 64


class Relation:
    """A bit after the edge is `written`, and then `formula` relates its next value to the bits before; or it is a
    copy of another bit, which is a renaming and costs no nodes; or it is as it was. `consumed` bits reach no output."""

    def __init__(
        self,
        formula: Bdd,
        written: frozenset[int] = _NONE,
        copies: Mapping[int, int] | None = None,
        consumed: frozenset[int] = _NONE,
    ) -> None:
        self.formula, self.written, self.copies, self.consumed = formula, written, copies or {}, consumed

    @cached_property
    def size(self) -> int:
        return self.formula.size

    @cached_property
    def changed(self) -> frozenset[int]:
        return self.written.union(self.copies)

    @cached_property
    def _before(self) -> Bdd:
        return self.formula.manager.cube(self.consumed)

    @cached_property
    def _after(self) -> Bdd:
        return self.formula.manager.cube(bit + NEXT for bit in self.written)

    @cached_property
    def backward(self) -> dict[int, int]:
        return {bit: bit + NEXT for bit in self.written} | dict(self.copies)

    @cached_property
    def _forward(self) -> dict[int, int]:
        return {before: after for after, before in self.backward.items()}

    @cached_property
    def _is_local(self) -> bool:
        """Then a product renames its bits: unlike CUDD's own renaming, that stops below the last of them."""
        return not self.copies and 0 < len(self.written) <= _FEW_BITS

    @cached_property
    def _written(self) -> Bdd:
        return self.formula.manager.cube(self.written)

    @cached_property
    def _unchanged(self) -> Bdd:
        return _equations(self.formula.manager, {bit: bit for bit in self.written})

    def image(self, before: Bdd) -> Bdd:
        after = before.and_exists(self.formula, self._before)
        return after.and_exists(self._unchanged, self._after) if self._is_local else after.renamed(self._forward)

    def preimage(self, after: Bdd) -> Bdd:
        renamed = after.and_exists(self._unchanged, self._written) if self._is_local else after.renamed(self.backward)
        return renamed.and_exists(self.formula, self._after)

    def within(self, before: Bdd) -> Relation:
        return Relation(self.formula & before, self.written, self.copies, self.consumed)

    def then_guard(self, guard: Bdd) -> Relation:
        """Where this edge can lead into the guard."""
        return Relation(self.preimage(guard))

    def then(self, second: Relation) -> Relation:
        manager = self.formula.manager
        moved = {source: target for target, source in second.copies.items()}
        first_names, second_names, hidden = {}, dict(self.copies), []
        written = set(second.written)
        for bit in self.written:
            if bit in second.consumed:
                hidden.append(name := bit + SPARE)
            else:
                written.add(moved.get(bit, bit))
                name = moved.get(bit, bit) + NEXT
            second_names[bit] = name
            if name != bit + NEXT:
                first_names[bit + NEXT] = name
        formula = self.formula.renamed(first_names).and_exists(
            second.formula.renamed(second_names), manager.cube(hidden)
        )
        consumed = self.consumed | {self.copies.get(bit, bit) for bit in second.consumed - self.written}
        copies = {moved.get(bit, bit): source for bit, source in self.copies.items() if bit not in second.consumed}
        copies |= {target: bit for bit, target in moved.items() if bit not in self.written and bit not in self.copies}
        return Relation(formula, frozenset(written), {t: s for t, s in copies.items() if t != s}, consumed)

    def disagreements(self, other: Relation) -> int:
        """How many copies would have to become equations for the two to be united."""
        return len(self.copies.items() ^ other.copies.items())

    def united(self, other: Relation) -> Relation:
        """Of two edges between the same nodes."""
        shared = dict(self.copies.items() & other.copies.items())
        written = self.written | other.written | frozenset((self.copies.keys() | other.copies.keys()) - shared.keys())
        mine, theirs = self._spelt_out(written), other._spelt_out(written)
        return Relation(mine.formula | theirs.formula, written, shared, mine.consumed | theirs.consumed)

    def _spelt_out(self, written: frozenset[int]) -> Relation:
        sources = {bit: self.copies.get(bit, bit) for bit in written - self.written}
        formula = self.formula & _equations(self.formula.manager, sources)
        return Relation(formula, written, None, self.consumed.union(sources.values()))


def _equations(manager: Manager, sources: Mapping[int, int]) -> Bdd:
    """Each bit's next value is that of its source."""
    equations = manager.true
    for bit in sorted(sources, key=manager.level, reverse=True):
        equations -= manager.variables[bit + NEXT] ^ manager.variables[sources[bit]]
    return equations
