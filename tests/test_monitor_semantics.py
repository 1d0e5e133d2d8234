"""The monitor against a direct reading of the semantics, on random formulas and logs with holes."""

import random
import re
from functools import cache

import pytest

from verij.errors import Source
from verij.logic.parser import parse_formula
from verij.logs import tracking
from verij.logs.columns import ColumnObserver
from verij.logs.monitors import Monitor
from verij.logs.observing import Truth
from verij.logs.table import Table

FALSE, ENDED, UNKNOWN, _, TRUE = range(5)


def random_formula(chance, depth, may_be_unbounded=True):
    if not depth or chance.random() < 0.1:
        return chance.choice(["a", "b", "c", "a", "b", "init"])
    operator = chance.choice(["!", "&&", "||", "=>", "X", "Y", "F", "G", "G", "U", "R", "W", "O", "H", "since"])
    is_past = operator in ("Y", "O", "H", "since")
    low = chance.choice([0, 0, 1, 3])
    high = chance.choice([low, low + 1, low + 4, *[None] * 3 * (may_be_unbounded or is_past)])
    if operator == "W":
        operator, low, high = ("W", 0, None) if may_be_unbounded else ("U", low, high)
    operands = [random_formula(chance, depth - 1, may_be_unbounded and not is_past) for _ in range(2)]
    return operator, low, high, *operands


def text(formula):
    if isinstance(formula, str):
        return formula
    operator, low, high, first, second = formula
    if operator in ("F", "G", "U", "R", "O", "H", "since"):
        operator += f"[{low},{high}]" if high is not None else f">={low}" if low else ""
    if formula[0] in ("!", "X", "Y", "F", "G", "O", "H"):
        return f"{operator} ({text(first)})"
    return f"({text(first)}) {operator} ({text(second)})"


def meaning(rows):
    """Gives a formula's value in a row."""

    def until(left, right, row, low, high):
        ends = range(row + low, max(len(rows), row + low) + 1 if high is None else row + high + 1)
        return max(
            min([right(end) if end < len(rows) else ENDED, *map(left, range(row, min(end, len(rows))))]) for end in ends
        )

    @cache
    def value(formula, row):
        if formula == "init":
            return FALSE if row else TRUE
        if isinstance(formula, str):
            return {"true": TRUE, "false": FALSE, "": UNKNOWN}[rows[row][formula]]
        operator, low, high, first, second = formula
        f, g, always = lambda at: value(first, at), lambda at: value(second, at), lambda at: TRUE
        not_f, not_g = lambda at: TRUE - f(at), lambda at: TRUE - g(at)
        earlier = range(0 if high is None else max(row - high, 0), row - low + 1)
        has_enough_past = row >= (low if high is None else high)
        return {
            "!": lambda: not_f(row),
            "&&": lambda: min(f(row), g(row)),
            "||": lambda: max(f(row), g(row)),
            "=>": lambda: max(not_f(row), g(row)),
            "X": lambda: f(row + 1) if row + 1 < len(rows) else ENDED,
            "F": lambda: until(always, f, row, low, high),
            "G": lambda: TRUE - until(always, not_f, row, low, high),
            "U": lambda: until(f, g, row, low, high),
            "R": lambda: TRUE - until(not_f, not_g, row, low, high),
            "W": lambda: TRUE - until(not_g, lambda at: min(not_f(at), not_g(at)), row, 0, None),
            "Y": lambda: f(row - 1) if row else FALSE,
            "O": lambda: max(map(f, earlier), default=FALSE),
            "H": lambda: min(map(f, earlier)) if has_enough_past else FALSE,
            "since": lambda: max((min([g(at), *map(f, range(at + 1, row + 1))]) for at in earlier), default=FALSE),
        }[operator]()

    return value


def random_rows(chance, count):
    holes, odds = chance.choice([0, 0, 0.1]), {name: chance.choice([0.03, 0.5, 0.9, 0.98]) for name in "abc"}
    return [
        {name: "" if chance.random() < holes else str(chance.random() < odds[name]).lower() for name in "abc"}
        for _ in range(count)
    ]


def observed(tmp_path, formula, rows):
    path = tmp_path / "log.csv"
    path.write_text("time,a,b,c\n" + "".join(f"{n},{','.join(row.values())}\n" for n, row in enumerate(rows)))
    table = Table(path, "abc".__contains__)
    observer = ColumnObserver(table, [parse_formula(Source("", each)) for each in ("a && b && c", formula)])
    (chunk,) = table.chunks()
    return observer, observer.observe(chunk)


def check_against_semantics(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    formula, rows = random_formula(chance, chance.randint(1, 3)), random_rows(chance, chance.randint(1, 45))
    is_invariant = chance.random() < 0.6
    body, formula = formula, ("G", 0, None, formula, "a") if is_invariant else formula
    if len(re.findall(r"[FGURW](?: |>=)", text(formula))) > 6:  # past the limit on unbounded operators
        return
    observer, everything = observed(tmp_path, text(formula), rows)
    monkeypatch.setattr(tracking, "SPARE_ROWS", chance.choice([1, 1, 5]))
    monkeypatch.setattr(tracking, "_NEAR", chance.choice([1, 12]))
    whole, pieces, count = Monitor(observer.formulas[1], observer), Monitor(observer.formulas[1], observer), 0
    whole.add(everything)
    while count < len(rows) and not pieces.is_settled:
        start, count = count, min(count + chance.choice([1, 1, 2, 7, 20]), len(rows))
        pieces.add(everything.between(start, count))
        assert pieces.finding().truth == meaning(rows[:count])(formula, 0), text(formula)
    found, value = pieces.finding(), meaning(rows)
    assert found.truth == value(formula, 0), text(formula)
    assert (found.row, found.decided) == (whole.finding().row, whole.finding().decided), text(formula)
    if found.decided:
        count = found.decided.number
        assert count == 1 or meaning(rows[: count - 1])(formula, 0) not in (FALSE, TRUE), text(formula)
        value = meaning(rows[:count])
        assert value(formula, 0) == found.truth
    if is_invariant and found.truth <= UNKNOWN:
        assert found.row.number - 1 == next(at for at in range(count) if value(body, at) <= found.truth), text(formula)


@pytest.mark.parametrize("batch", range(4))
def test_verdicts_and_violations_are_those_of_the_semantics(batch, tmp_path, monkeypatch):
    for seed in range(batch * 50, batch * 50 + 50):
        check_against_semantics(seed, tmp_path, monkeypatch)


@pytest.mark.parametrize("formula", ["G (a => F b)", "G (a => G !b)", "G (a => (a U>=3 b))", "G (b => O (a since b))"])
def test_an_open_obligation_keeps_no_rows(formula, tmp_path):
    observer, rows = observed(tmp_path, formula, [{"a": "true", "b": "false", "c": ""}] * 500)
    monitor = Monitor(observer.formulas[1], observer)
    for start in range(0, 10_000, 500):
        rows.start = start
        monitor.add(rows)
    assert monitor.finding().truth in (Truth.FALSE_SO_FAR, Truth.TRUE_SO_FAR)
    assert max([len(each.window.rows) for each in monitor._trackers.values()]) < 300
