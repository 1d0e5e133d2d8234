"""Operators on diagrams and on columns, against their scalar forms, which the JVM judges."""

import itertools
import math

import numpy as np
import pytest

from verij.diagrams.cudd import Manager
from verij.diagrams.portable import diagram_of, members
from verij.program import build
from verij.program.expressions import Slot
from verij.program.operators import BOOL, DOUBLE, DTYPE, INT, LONG, OPERATORS, scalar_function, to_bits
from verij.symbolic import words

_BINARY = ["add", "sub", "mul", "div", "rem", "min", "max", "and", "or", "xor", "shl", "shr", "ushr"]
_EDGES = {
    BOOL: [False, True],
    INT: [0, 1, -1, 2, 7, -8, 31, 32, 33, 255, 65536, 2**31 - 1, -(2**31)],
    LONG: [0, 1, -1, 3, 63, 64, 2**32, 2**53 + 1, 2**63 - 1, -(2**63)],
    DOUBLE: [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.7, 1e19, 3e9, 1e300, 5e-324, math.inf, -math.inf, math.nan],
}


def _value(word, assignment):
    bits = [assignment <= bit for bit in word]
    return sum(bit << place for place, bit in enumerate(bits)) - (bits[-1] << len(bits))


@pytest.mark.parametrize("name", [*_BINARY, "lt", "eq"])
@pytest.mark.parametrize("shift", [0, 28], ids=["low bits", "top bits"])
def test_every_pair_of_four_bit_operands(name, shift):
    manager = Manager()
    variables = [manager.new_variable(level) for level in range(8)]
    a = [manager.false] * shift + [manager.variables[each] for each in variables[::2]]
    b = [manager.variables[each] for each in variables[1::2]]
    comparison = {"lt": words.less, "eq": words.equal}.get(name)
    result = [comparison(a, b), manager.false] if comparison else words.operate(name, a, b, 32)
    for ones in itertools.product([False, True], repeat=8):
        assignment = manager.cube(itertools.compress(variables, ones), false=[v for v in variables if not ones[v]])
        assert _value(result, assignment) == scalar_function(name, INT)(_value(a, assignment), _value(b, assignment))


@pytest.mark.parametrize(("name", "sort"), list(OPERATORS), ids=lambda each: getattr(each, "value", each))
def test_columns_give_the_same_bits_as_scalars(name, sort):
    operator = OPERATORS[name, sort]
    rows = list(itertools.product(_EDGES.get(sort, [0, 5]), repeat=2 if "{1}" in operator.scalar else 1))
    with np.errstate(all="ignore"):
        got = operator.batch(*(np.array(column, DTYPE[sort]) for column in zip(*rows, strict=True)))
    same = to_bits if operator.result is DOUBLE else int
    assert got.dtype == DTYPE[operator.result]
    assert list(map(same, got.tolist())) == [same(scalar_function(name, sort)(*row)) for row in rows]


@pytest.mark.parametrize("name", _BINARY)
def test_intervals_hold_every_result(name):
    spans = [(-3, 2), (0, 5), (1, 4), (-6, -2), (2, 2), (2**31 - 3, 2**31 - 1)]
    for first, second in itertools.product(spans, repeat=2):
        a, b = (
            build.integer(low) if low == high else Slot("x", None, INT, (low, high)) for low, high in (first, second)
        )
        expr = build.apply(name, a, b)
        for x, y in itertools.product(range(first[0], first[1] + 1), range(second[0], second[1] + 1)):
            assert expr.low <= scalar_function(name, INT)(x, y) <= expr.high


@pytest.mark.parametrize("variables", [1, 9, 70, 130])
def test_bit_vectors_survive_the_way_through_cudd(variables):
    rows = np.unique(np.random.default_rng(variables).random((300, variables)) < 0.3, axis=0)
    manager = Manager()
    order = [manager.new_variable(level) for level in range(variables)]
    loaded = manager.load(diagram_of(len(rows), variables, lambda place: rows[:, place]), manager.variables)
    assert loaded.count(variables) == len(rows)
    assert np.array_equal(np.column_stack(members(loaded.portable(order), variables)), rows)


def test_counts_are_exact_beyond_floating_point():
    manager = Manager()
    order = [manager.new_variable(level) for level in range(3000)]
    assert (~manager.cube(order)).count(3000) == 2**3000 - 1
