"""Columns of narrow integers give what Java's operators give one value at a time."""

import random

import numpy as np
import pytest

from verij.explicit.columns import Splitter
from verij.explicit.evaluation import Evaluator
from verij.explicit.packing import Packing
from verij.explicit.store import StateStore
from verij.limits import Limits, watching
from verij.program import build
from verij.program.expressions import Slot, const, postorder
from verij.program.operators import DTYPE, INT, LONG, scalar_function

ROWS = 1100  # enough for the methods that only long columns get
EDGES = [0, 1, 2, 3, 7, 100, 127, 128, 255, 32767, 32768, 2**31 - 1]
OPERATORS = ["add", "sub", "mul", "div", "rem", "min", "max", "and", "or", "xor", "shl", "shr", "ushr"]


def random_expression(rng, slots, depth):
    if depth == 0:
        edge = rng.choice(EDGES)
        return rng.choice([*slots, const(slots[0].sort, rng.choice([edge, ~edge]))])
    a, b, c = (random_expression(rng, slots, rng.randrange(depth)) for _ in range(3))
    match rng.randrange(5):
        case 0:
            return build.ite(rng.choice([build.less, build.equal])(a, rng.choice(slots)), b, c)
        case 1:
            return build.case(rng.choice(slots), {0: a, 1: b, rng.choice([3, 200, -128]): c, 7: slots[0]})
    return build.apply(rng.choice(OPERATORS), a, b)


def one_by_one(root, columns):
    values = {slot: column.tolist() for slot, column in columns.items()}
    for expr in postorder([root], values):
        rows = list(zip(*[values[arg] for arg in expr.args], strict=True))
        if expr.is_const:
            values[expr] = [expr.value] * ROWS
        elif expr.op == "ite":
            values[expr] = [then if holds else otherwise for holds, then, otherwise in rows]
        elif expr.op == "case":
            values[expr] = [dict(zip(expr.value, rest, strict=True)).get(key, rest[-1]) for key, *rest in rows]
        else:
            values[expr] = [scalar_function(expr.op, expr.args[0].sort)(*row) for row in rows]
    return values[root]


@pytest.mark.parametrize("sort", [INT, LONG])
def test_narrow_columns_compute_as_java_does(sort):
    rng, draw = random.Random(1), np.random.default_rng(1)
    slots = [Slot(name, name, sort) for name in "xyz"]

    def column():
        limits = np.iinfo(rng.choice([np.int8, np.int8, np.int16, DTYPE[sort]]))
        values = [each for edge in (*EDGES, limits.max) if edge <= limits.max for each in (edge, ~edge)]
        return draw.choice(values[:: rng.choice([1, 2])], ROWS).astype(limits.dtype)

    for _ in range(150):
        root, columns = random_expression(rng, slots, 4), {slot: column() for slot in slots}
        with np.errstate(all="ignore"):
            (found,) = Evaluator([root])(columns.__getitem__)
        assert found.dtype == DTYPE[sort]
        assert np.broadcast_to(found, ROWS).tolist() == one_by_one(root, columns)


@pytest.mark.parametrize("keys", [[5], [-3, 0, 1000], list(range(-20, 20)), list(range(300))])
def test_each_row_goes_the_way_of_its_key(keys):
    selector = np.arange(-128, 128).astype(np.int8)
    ways = {row: way for way, rows in Splitter(keys)(selector) for row in rows.tolist()}
    assert [ways[row] for row in range(256)] == [keys.index(v) if v in keys else len(keys) for v in range(-128, 128)]


def test_states_survive_when_slots_outgrow_ranges_of_their_own():
    clocks = [Slot(f"clock{k}", "clock", INT) for k in range(3)]
    levels = [Slot(f"level{k}", "level", INT) for k in range(2)]
    ranges = {"clock": (0, 2**30), "level": (-2, 5), levels[0]: (0, 5), levels[1]: (-2, 0)}
    store = StateStore(Packing.fitting([*clocks, *levels], ranges | {clocks[1]: (0, 3), clocks[2]: (0, 3)}))
    assert store.packing.width == 1
    states = [(2**30, 3, 3, 7, -2), (0, 4, 0, 0, 0), (-(2**31), 2**31 - 1, 0, -9, 9)]
    with watching(Limits()):
        assert [store.number(each) for each in states * 2] == [0, 1, 2] * 2
    assert [store.state(number) for number in range(3)] == states
