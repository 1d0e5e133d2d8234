"""Decision diagrams as plain arrays, which need no CUDD: for files, and for the way between the engines."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from verij.frozen import frozen
from verij.limits import watch
from verij.program.expressions import Expr, Slot
from verij.program.operators import Column

FALSE_NODE, TRUE_NODE = 0, 1
# The series of values, from the start of a step, that end in a free choice as a scheduler makes it.
Plan = tuple[tuple[int, ...], ...]
_FEW_VECTORS = 100


@frozen
class Diagram:
    """Row i of `nodes` is node i + 2: its variable, then its successors for 0 and for 1, which come earlier."""

    nodes: Column
    root: int

    def holds(self, bits: Column) -> Column:
        """For each column of a matrix with a row for each variable."""
        at = np.full(bits.shape[1], self.root)
        rows = np.flatnonzero(at > TRUE_NODE)
        while len(rows):
            node = at[rows] - 2
            at[rows] = onward = self.nodes[node, 1 + bits[self.nodes[node, 0], rows]]
            rows = rows[onward > TRUE_NODE]
        return np.asarray(at == TRUE_NODE)


def diagram_of(count: int, variables: int, bit: Callable[[int], Column]) -> Diagram:
    """The set of `count` distinct bit vectors, of which `bit` gives one position at a time; variable 0 is on top."""
    if not count:
        return Diagram(np.zeros((0, 3), np.int64), FALSE_NODE)
    if count <= _FEW_VECTORS:
        return _diagram_of_few(count, variables, bit)
    words = [np.zeros(count, np.int64) for _ in range(variables // 62 + 1)]
    for variable in range(variables):
        words[variable // 62] |= bit(variable).astype(np.int64) << 61 - variable % 62
    order = np.lexsort(words[::-1])
    words = [word[order] for word in words]
    below = np.full(count, TRUE_NODE, np.int64)
    layers, total = [np.zeros((0, 3), np.int64)], 2
    for variable in reversed(range(variables)):
        watch().poll()
        last = words[variable // 62] >> 61 - variable % 62
        starts = np.ones(len(last), np.bool_)  # of a group with the same bits above this one
        starts[1:] = last[1:] >> 1 != last[:-1] >> 1
        for word in words[: variable // 62]:
            starts[1:] |= word[1:] != word[:-1]
        children = np.zeros((int(starts.sum()), 2), np.int64)
        children[np.cumsum(starts) - 1, last & 1] = below
        decides = children[:, 0] != children[:, 1]
        pairs, number = np.unique(children[decides, 0] << 32 | children[decides, 1], return_inverse=True)
        layers.append(np.column_stack((np.full(len(pairs), variable), pairs >> 32, pairs & 0xFFFFFFFF)))
        below = children[:, 0]
        below[decides] = total + number
        total += len(pairs)
        words = [word[starts] for word in words[: variable // 62 + 1]]
    return Diagram(np.concatenate(layers), int(below[0]))


def _diagram_of_few(count: int, variables: int, bit: Callable[[int], Column]) -> Diagram:
    """Without numpy's cost for each call: it splits sets of vectors, which are the bits of an integer."""
    matrix = np.array([bit(variable) for variable in range(variables)], np.bool_).reshape(variables, count)
    ones = [int.from_bytes(row.tobytes(), "little") for row in np.packbits(matrix, axis=1, bitorder="little")]
    numbers: dict[tuple[int, int, int], int] = {}

    def node(variable: int, vectors: int) -> int:
        if not vectors or variable == variables:
            return TRUE_NODE if vectors else FALSE_NODE
        low, high = node(variable + 1, vectors & ~ones[variable]), node(variable + 1, vectors & ones[variable])
        return low if low == high else numbers.setdefault((variable, low, high), len(numbers) + 2)

    root = node(0, 2**count - 1)
    return Diagram(np.array(list(numbers), np.int64).reshape(-1, 3), root)


def members(diagram: Diagram, variables: int) -> list[Column]:
    """The bit vectors of the set, as a column for each variable."""
    at = np.array([diagram.root] if diagram.root else [], np.int64)
    nodes = np.concatenate(([[variables, 0, 0], [variables, 1, 1]], diagram.nodes))
    layers = []
    for variable in range(variables):
        watch().reserve(len(at) * (64 + variables))
        watch().poll()
        onward = np.where((nodes[at, 0] == variable)[:, None], nodes[at, 1:], at[:, None])
        kept, taken = np.nonzero(onward)
        layers.append((kept.astype(np.int32), taken.astype(np.bool_)))
        at = onward[kept, taken]
    columns = []
    rows: Column = np.arange(len(at))
    for parents, bits in reversed(layers):
        columns.append(bits[rows])
        rows = parents[rows]
    return columns[::-1]


def sampled(diagram: Diagram, variables: int, count: int, chance: np.random.Generator) -> list[Column]:
    """Like `members`, for that many of them, drawn uniformly and independently."""
    nodes = np.concatenate(([[variables, 0, 0], [variables, 1, 1]], diagram.nodes))
    shares = np.zeros(len(nodes))  # logarithms of the share of all vectors that each node accepts
    shares[FALSE_NODE] = -np.inf
    order = np.argsort(-nodes[:, 0], kind="stable")[2:]
    for layer in np.split(order, np.flatnonzero(np.diff(nodes[order, 0])) + 1):
        shares[layer] = np.logaddexp(shares[nodes[layer, 1]], shares[nodes[layer, 2]]) - np.log(2)
    at, columns = np.full(count, diagram.root), []
    for variable in range(variables):
        watch().poll()
        is_tested = nodes[at, 0] == variable
        bits = chance.random(count) < np.where(is_tested, np.exp(shares[nodes[at, 2]] - shares[at]), 1) / 2
        bits |= is_tested & (nodes[at, 1] == FALSE_NODE)
        at = np.where(is_tested, nodes[at, 1 + bits], at)
        columns.append(bits)
    return columns


SIGN = 63


def coding_for(low: int, high: int) -> Coding:
    return Coding(max(max(high, 0).bit_length(), (~min(low, 0)).bit_length() if low < 0 else 0), low < 0)


class Coding(NamedTuple):
    """A slot's value as bits. A reference is its place among the slot's sorted targets."""

    width: int  # bits from this one up all equal the sign
    is_signed: bool
    doubles: Sequence[int] = ()  # a double is its place in this list of bit patterns

    @property
    def bits(self) -> list[int]:
        """The most significant first."""
        return [SIGN] * self.is_signed + list(reversed(range(self.width)))

    @property
    def span(self) -> tuple[int, int]:
        return -(1 << self.width) * self.is_signed, (1 << self.width) - 1


@frozen
class CodedSet:
    """What an engine hands over for storing: the diagram's variable i is a bit of a slot's code."""

    diagram: Diagram
    variables: Sequence[tuple[Slot, int]]
    codings: dict[Slot, Coding]
    parts: Sequence[Diagram] = ()  # of subsets, over the same variables


@frozen
class StoredSet:
    """The states in which `inside` holds and the diagram, whose variable i is the condition `tests[i]`, says yes."""

    diagram: Diagram
    tests: Sequence[Expr]
    inside: Expr


@frozen
class StoredRanks(StoredSet):
    """A player's strategy: it takes the values that are sure to end the step in the least rank. See `Space`."""

    bits: Sequence[Diagram]  # of a state's rank, the least significant first, over the same tests
    greatest: int
    is_environments: bool  # if so, an error is better than any rank
    limits_start: bool  # whether it also decides where runs start
    plans: Sequence[Plan] | None = None  # of a scheduler, whose ranks are only places in this list

    def bit_sets(self) -> list[StoredSet]:
        return [StoredSet(each, self.tests, self.inside) for each in self.bits]
