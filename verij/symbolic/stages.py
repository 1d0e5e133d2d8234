"""The edges that leave one node of a program, as relations."""

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from verij.diagrams.cudd import Bdd, TooLarge
from verij.diagrams.portable import SIGN
from verij.program.expressions import Expr, Slot, slots_of
from verij.program.graph import Assign, Branch, Choose, Drop, Note, Program, Stop, written
from verij.program.operators import DOUBLE
from verij.symbolic import words
from verij.symbolic.encoding import NEXT, Encoding
from verij.symbolic.evaluation import Evaluation
from verij.symbolic.relation import Relation
from verij.symbolic.tables import Table
from verij.symbolic.words import Word


class _Effort(NamedTuple):
    """How hard to try for a relation before settling for a table of the inputs that are reached."""

    nodes: int  # in the relation of one case
    undivided_nodes: int  # in one that cannot be split into cases
    cases: int


_MODEST, _UTMOST = _Effort(15_000, 15_000, 12), _Effort(15_000, 500_000, 400)
_LARGE_TABLE = 5_000  # rows


class Edge(NamedTuple):
    target: int
    relation: Relation


class Overflow(NamedTuple):
    """Where one of some values does not fit its slot."""

    where: Bdd
    slot: Slot
    values: list[Word]


class Stage:
    """Its edges leave out what overflows, and what its tables do not know."""

    def __init__(self, encoding: Encoding, program: Program, index: int, tables: dict[object, Table]) -> None:
        self._encoding, self._program, self._index, self._all_tables = encoding, program, index, tables
        self._node = node = program.nodes[index]
        self.slots = slots_of(*node.reads()).union(written(node), *map(self._dying, node.next))
        self.noted = encoding.manager.false  # where a line is noted
        table = tables.get(node)
        if table is None or (table.rows > _LARGE_TABLE and not table.is_last_resort):
            try:
                self._build(_UTMOST if table else _MODEST)
                return
            except TooLarge:
                if table:
                    table.is_last_resort = True
        if table is None:
            roots = [each for each in node.reads() if each is not getattr(node, "possible", None)]
            table = tables[node] = Table(
                encoding, list(dict.fromkeys(each for each in roots if each.args)), slots_of(*roots)
            )
        self._clear([table])
        evaluation = Evaluation(encoding, self._tabulated)
        evaluation.given.update(table.words)
        self._add(evaluation, table.known)

    @property
    def alarm(self) -> Bdd:
        """Where the edges do not tell all."""
        parts = [*(each.where for each in self.overflows), *(~table.known for table in self.tables)]
        return reduce(Bdd.__or__, parts, self._encoding.manager.false)

    def _clear(self, tables: list[Table]) -> None:
        self.edges: list[Edge] = []
        self.overflows: list[Overflow] = []
        self.dropped = self._encoding.manager.false  # where an execution is dropped here
        self.tables = tables

    def _build(self, effort: _Effort) -> None:
        self._clear([])
        cases, attempts = [self._encoding.manager.true], 0
        while cases:
            care, attempts = cases.pop(), attempts + 1
            evaluation = Evaluation(self._encoding, self._tabulated, care)
            try:
                self._attempt(evaluation, care, effort.nodes)
            except TooLarge:
                # Under a condition that many selections share, they become plain copies.
                shared = Counter(evaluation.undecided).most_common(1)
                if attempts > effort.cases:
                    raise
                if shared and shared[0][1] > 1 and isinstance(self._node, Assign):
                    cases += filter(None, (care & shared[0][0], care - shared[0][0]))
                elif effort.undivided_nodes > effort.nodes:
                    self._attempt(evaluation, care, effort.undivided_nodes)
                else:
                    raise

    def _attempt(self, evaluation: Evaluation, care: Bdd, limit: int) -> None:
        edges, overflows = len(self.edges), len(self.overflows)
        try:
            with self._encoding.manager.limited(4 * limit):
                self._add(evaluation, care)
            if any(edge.relation.size > limit for edge in self.edges[edges:]):
                raise TooLarge
        except TooLarge:
            del self.edges[edges:], self.overflows[overflows:]
            raise

    def _tabulated(self, expr: Expr) -> Word:
        if expr not in self._all_tables:
            self._all_tables[expr] = Table(self._encoding, [expr], slots_of(expr))
        table = self._all_tables[expr]
        self.tables += [] if table in self.tables else [table]
        return table.words[expr]

    def _dying(self, successor: int) -> frozenset[Slot]:
        """The slots whose values before this node are not needed at the successor."""
        program, index = self._program, self._index
        if is_end(program, successor):
            return frozenset()
        lost = (program.temporaries[index] - program.temporaries[successor]) | (
            program.stale[successor] - program.stale[index]
        )
        return lost.union(slot for slot in written(self._node) if program.is_live(slot, index))

    def _add(self, evaluation: Evaluation, care: Bdd) -> None:
        node = self._node
        if isinstance(node, Assign):
            codes = {slot: evaluation.code(value, slot) for slot, value in node.values.items()}
            self._add_edge(node.next[0], self._assignment(codes, self._known(care)))
        elif isinstance(node, Choose):
            self._add_edge(node.next[0], self._choice(node, evaluation, care))
        elif isinstance(node, Branch):
            guards = [evaluation.is_key(node.selector, key) for key in node.keys]
            guards.append(~reduce(Bdd.__or__, guards, self._encoding.manager.false))
            by_successor: dict[int, Bdd] = {}
            for successor, guard in zip(node.next, guards, strict=True):
                by_successor[successor] = guard | by_successor.get(successor, guard)
            for successor, guard in by_successor.items():
                self._add_edge(
                    successor, Relation(guard & self._known(care), consumed=self._bits(self._dying(successor)))
                )
        else:
            if isinstance(node, Note) and node.kind == "line":
                self.noted = evaluation.truth(node.condition)
            self._add_edge(node.next[0], Relation(self._known(care), consumed=self._bits(self._dying(node.next[0]))))

    def _known(self, care: Bdd) -> Bdd:
        return reduce(Bdd.__and__, [table.known for table in self.tables], care)

    def _bits(self, slots: Iterable[Slot]) -> frozenset[int]:
        return frozenset(self._encoding.bits(slots))

    def _add_edge(self, target: int, relation: Relation) -> None:
        if isinstance(self._program.nodes[target], Drop):
            self.dropped |= relation.then_guard(relation.formula.manager.true).formula
        elif relation.formula:
            self.edges.append(
                Edge(
                    target,
                    relation.then_guard(relation.formula.manager.true) if is_end(self._program, target) else relation,
                )
            )

    def _fitting(self, slot: Slot, values: list[Word], care: Bdd) -> Bdd:
        """Where the values fit the slot. Notes an overflow for the rest of `care`."""
        coding, misfit = self._encoding.coding(slot), self._encoding.manager.false
        for word in values if slot.has_open_range or slot.sort is DOUBLE else ():
            for bit in word[coding.width :] or word[-1:]:
                misfit |= bit ^ word[-1] if coding.is_signed else bit
        if where := care & misfit:
            self.overflows.append(Overflow(where, slot, values))
        return ~misfit

    def _assignment(self, codes: dict[Slot, Word], care: Bdd) -> Relation:
        encoding, manager = self._encoding, self._encoding.manager
        functions: dict[int, Bdd] = {}
        formula = care
        for slot, word in codes.items():
            formula &= self._fitting(slot, [word], care)
            for bit, variable in encoding.variables(slot).items():
                functions[variable] = word[-1] if bit == SIGN or bit >= len(word) else word[bit]
        dying = self._bits(self._dying(self._node.next[0]))
        kept = {bit for bit, function in functions.items() if function == manager.variables[bit]}
        free = {manager.variables[bit]: bit for bit in dying - kept}
        copies = {bit: free.pop(function) for bit, function in functions.items() if function in free}
        computed = sorted(functions.keys() - kept - copies.keys(), key=manager.level, reverse=True)
        equations = formula if self.tables else manager.true
        for bit in computed:
            equations -= manager.variables[bit + NEXT] ^ functions[bit]
        return Relation(formula & equations, frozenset(computed), copies, frozenset(free.values()))

    def _choice(self, node: Choose, evaluation: Evaluation, everywhere: Bdd) -> Relation:
        low, high, value = evaluation.word(node.low), evaluation.word(node.high), evaluation.word(node.slot)
        possible = evaluation.truth(node.possible)
        care = self._known(everywhere) - words.less(high, low)
        formula = care & self._fitting(node.slot, [low, high], care) & possible
        formula -= words.less(value, low) | words.less(high, value)
        bits, consumed = self._bits([node.slot]), self._bits(self._dying(node.next[0]))
        self.dropped |= self._known(everywhere) - formula.exists(formula.manager.cube(bits))
        if is_end(self._program, node.next[0]) or not self._program.is_live(node.slot, node.next[0]):
            return Relation(formula.exists(formula.manager.cube(bits)), consumed=consumed)
        return Relation(formula.renamed({bit: bit + NEXT for bit in bits}), bits, None, consumed)


def is_end(program: Program, index: int) -> bool:
    """Whether executions end there without a next state, so that an edge to it is only a guard."""
    node = program.nodes[index]
    return isinstance(node, Stop | Drop) or (isinstance(node, Choose) and node.slot.sort is DOUBLE)
