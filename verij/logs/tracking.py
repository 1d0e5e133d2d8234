"""Follows one formula along a log, and keeps only as many rows as its bounds span.

What the forgotten rows mean for the verdict is a table: the verdict for each guess of what the unbounded untils are
worth from here on. To forget more rows is to evaluate them under every guess, and look up what comes out.
"""

from typing import NamedTuple

import numpy as np

from verij.logic.formulas import Formula, Next, Since, Until, subformulas
from verij.logs.observing import Observations
from verij.logs.reading import is_unbounded
from verij.logs.signals import LEVELS, Guess, Part, Signals, View
from verij.program.operators import Column

SPARE_ROWS = 256  # forgetting fewer at a time does not pay
_NEAR = 12  # rows on either side of a violation in which its causes are shown
_MAX_CELLS = 2**18  # guesses times rows, in one evaluation
_ALL_LEVELS = np.arange(LEVELS)


class Witness(NamedTuple):
    """Where a formula breaks. Rows count from the log's first."""

    row: int
    causes: list[tuple[Formula, int]]
    rows: Observations


def _reach(formula: Formula) -> int:
    """How far ahead it reads its operands, before a guess takes over."""
    if isinstance(formula, Until):
        return formula.low if formula.high is None else formula.high
    return isinstance(formula, Next)


def _parts(root: Part) -> list[Part]:
    found = {root: None}
    for formula in reversed(list(subformulas(root.formula))):
        for part in (Part(formula, True), Part(formula, False)):
            found |= dict.fromkeys(part.parts if part in found else ())
    return list(found)


class Window:
    """The rows that are still needed. The first `done` of them only serve as the past of the others."""

    def __init__(self, root: Part) -> None:
        self.parts = _parts(root)
        self._bounded = [each for each in self.parts if not any(map(is_unbounded, subformulas(each.formula)))]
        spans = [each.high or 1 for each in subformulas(root.formula) if isinstance(each, Since)]
        self._past = max([_NEAR, *spans])
        self._settled: dict[Part, Column] = {}
        self._rows: Observations | None = None
        self.done = 0

    @property
    def rows(self) -> Observations:
        assert self._rows is not None
        return self._rows

    def add(self, more: Observations) -> None:
        self._rows = more if self._rows is None else self._rows.followed_by(more)

    def signals(self, count: int, guesses: dict[Part, Guess] | None = None) -> Signals:
        return Signals(self.rows.between(0, count), self._settled, guesses)

    def finish(self, signals: Signals, done: int) -> None:
        first = max(done - self._past, 0)
        self._settled = {part: signals[part][..., first:done].copy() for part in self._bounded}
        self._rows, self.done = self.rows.between(first, len(self.rows)), done - first


class Tracker:
    def __init__(self, root: Part) -> None:
        self._root, self.window = root, Window(root)
        self._untils = [part for part in self.window.parts if is_unbounded(part.formula)]
        self._ahead = dict.fromkeys(subformulas(root.formula), 0)  # how much further than the root each is read
        for formula in reversed(self._ahead):
            for operand in formula.parts:
                self._ahead[operand] = max(self._ahead[operand], self._ahead[formula] + _reach(formula))
        self._horizon = max(self._ahead.values())
        self._table: Column | None = None  # by guess and level
        self._witnesses: dict[tuple[int, int], Witness] = {}

    @property
    def is_settled(self) -> bool:
        """Whether no further row matters."""
        return self._table is not None and bool((self._table == self._table[0]).all())

    def _frontier(self, until: Part, done: int) -> int:
        return done + self._ahead[until.formula] + _reach(until.formula)

    def _earlier_guesses(self, signals: Signals) -> Column:
        """Which row of the table turns out right, by guess and level."""
        found = np.zeros((1, LEVELS), np.intp)
        for bit, until in enumerate(() if self._table is None else self._untils):
            found = found + signals.without_bounds(until, self._frontier(until, self.window.done)) * 2**bit
        return found

    def _outcome(self, signals: Signals) -> Column:
        if self._table is None:
            return signals[self._root][..., 0]
        return np.asarray(self._table[self._earlier_guesses(signals), _ALL_LEVELS])

    def _signals(self, rows: int) -> Signals:
        return self.window.signals(rows - self.window.rows.start)

    def value(self, rows: int) -> Column:
        """By level, if the log ends after so many rows."""
        return np.asarray(self._outcome(self._signals(rows))[0])

    def witness(self, rows: int, level: int) -> Witness | None:
        signals = self._signals(rows)
        earlier = self._witnesses.get((int(self._earlier_guesses(signals)[0, level]), level))
        return earlier or self._located(View(signals, 0, level), len(signals.rows))

    def forget(self) -> None:
        window, guesses = self.window, np.arange(2 ** len(self._untils))
        most = max(_MAX_CELLS // len(guesses), self._horizon)
        while (spare := len(window.rows) - self._horizon - window.done) >= (1 if self._table is None else SPARE_ROWS):
            done = window.done + min(spare, most)
            values = [np.repeat(guesses >> bit & 1 == 1, LEVELS) for bit in range(len(self._untils))]
            ends = {
                until: Guess(self._frontier(until, done), each.reshape(-1, LEVELS, 1))
                for until, each in zip(self._untils, values, strict=True)
            }
            signals = window.signals(done + self._horizon, ends)
            shape = (len(guesses), LEVELS)
            earlier, table = (np.broadcast_to(f(signals), shape) for f in (self._earlier_guesses, self._outcome))
            end = ends[self._root].row if self._root in ends else len(signals.rows)
            found = {
                (guess, level): self._witnesses.get((earlier[guess, level], level))
                or self._located(View(signals, guess, level), end)
                for guess, level in np.argwhere(table != self._root.is_positive).tolist()
            }
            self._table, self._witnesses = table, {key: each for key, each in found.items() if each}
            window.finish(signals, done)

    def _located(self, view: View, end: int) -> Witness | None:
        """The first row before `end` that breaks the root, if its value is not the one that its polarity wants."""
        root, formula, rows = self._root, self._root.formula, view.signals.rows
        is_first = self._table is None
        if not (is_first or is_unbounded(formula)):
            return None
        row, reasons = 0, [root]
        if isinstance(formula, Until):
            left, right = root.parts
            start = formula.low * (not root.is_positive) if is_first else self._frontier(root, self.window.done)
            end = end if formula.high is None else min(end, formula.high + 1)
            breaks = np.flatnonzero(~view(left)[start:end] if root.is_positive else view(right)[start:end])
            if not len(breaks) and not (root.is_positive and end - 1 == formula.high):
                return None
            row = start + int(breaks[0]) if len(breaks) else end - 1
            reasons = [right, left] if root.is_positive and len(breaks) else [right]
        ahead = min(_NEAR, self._horizon - _reach(formula) * isinstance(formula, Until))
        near = range(max(row - _NEAR, 0), min(row + ahead + 1, len(rows)))
        causes = [(atom, rows.start + at) for each in reasons for atom, at in view.causes(each, row, near, set())]
        return Witness(rows.start + row, causes, rows.between(near.start, near.stop))
