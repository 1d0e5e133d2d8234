"""A formula's truth in each of some rows, in time that does not depend on its bounds.

A signal is an array of booleans by guess, level and row. Level k says whether the `Truth` is more than k, and each
level is evaluated on its own, as two-valued logic. For that, a formula is taken with its polarity: under an odd number
of negations, what is unknown must count the other way. A guess is a value for each unbounded until, at the row where
its evaluation stops.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from verij.logic.formulas import INIT, TRUE, And, Formula, Next, Not, Previous, Since, Until
from verij.logs.observing import Observations, Truth
from verij.program.operators import Column

LEVELS = len(Truth) - 1
_NEVER = 2**30  # a row beyond all that are held at once


class Part(NamedTuple):
    formula: Formula
    is_positive: bool

    @property
    def parts(self) -> list[Part]:
        return [Part(each, self.is_positive != isinstance(self.formula, Not)) for each in self.formula.parts]


class Guess(NamedTuple):
    row: int
    values: Column


def levels(truths: Column, is_positive: bool) -> Column:
    bounds = np.arange(LEVELS, dtype=np.int8)[:: 1 if is_positive else -1]
    return np.asarray(truths > bounds[None, :, None])


def _beyond_the_end(part: Part) -> Column:
    return levels(np.array([Truth.FALSE_SO_FAR]), part.is_positive)


def _joined(*signals: Column) -> Column:
    guesses = max(map(len, signals))
    return np.concatenate([np.broadcast_to(each, (guesses, *each.shape[1:])) for each in signals], axis=-1)


def _next_true(signal: Column) -> Column:
    rows = np.where(signal, np.arange(signal.shape[-1], dtype=np.int32), np.int32(_NEVER))
    return np.asarray(np.minimum.accumulate(rows[..., ::-1], axis=-1)[..., ::-1])


def _until(left: Column, right: Column, low: int, high: int | None) -> Column:
    """The last row stands for all later ones."""
    rows = np.arange(right.shape[-1], dtype=np.int32)
    met, low = _next_true(right), min(low, _NEVER // 2)
    if low:
        met = np.maximum(met[..., np.minimum(rows + low, len(rows) - 1)], rows + low)
    in_time = met < _NEVER if high is None else met <= rows + min(high, _NEVER // 2)
    return np.asarray(in_time if left.all() else in_time & (met <= _next_true(~left)))


class Signals:
    def __init__(
        self, rows: Observations, settled: Mapping[Part, Column], guesses: Mapping[Part, Guess] | None = None
    ) -> None:
        """`settled` has the signals of the first rows, whose own past is gone. With no guesses, the log ends here."""
        self.rows, self._settled, self._guesses = rows, settled, guesses or {}
        self._found: dict[Part, Column] = {}

    def __getitem__(self, part: Part) -> Column:
        if part not in self._found:
            found = self._computed(part)
            self._found[part] = self._with_settled(part, found) if part in self._settled else found
        return self._found[part]

    def _with_settled(self, part: Part, signal: Column) -> Column:
        return _joined(self._settled[part], signal[..., self._settled[part].shape[-1] :])

    def _computed(self, part: Part) -> Column:
        formula, count = part.formula, len(self.rows)
        if isinstance(formula, Until):
            return _until(*self._ended(part), formula.low, formula.high)[..., :count]
        operands = [self[each] for each in part.parts]
        match formula:
            case Not():
                return ~operands[0]
            case And():
                return np.asarray(operands[0] & operands[1])
            case Next():
                return _joined(operands[0][..., 1:], _beyond_the_end(part))
            case Previous():
                return _joined(np.zeros((1, LEVELS, 1), bool), operands[0][..., :-1])
            case Since():
                left, right = operands
                if formula.high is None and part in self._settled:
                    right = self._with_settled(part, right)
                return _until(left[..., ::-1], right[..., ::-1], 0, formula.high)[..., ::-1]
        if formula in (TRUE, INIT):
            holds = np.ones(count, bool) if formula is TRUE else np.arange(count) == -self.rows.start
            return np.broadcast_to(holds, (1, LEVELS, count))
        return levels(self.rows.columns[formula], part.is_positive)

    def _ended(self, until: Part) -> tuple[Column, Column]:
        """Its operands, with what stands for the rows that are not evaluated."""
        count = len(self.rows)
        end, value = self._guesses.get(until) or (count, _beyond_the_end(until))
        left, right = (self[each][..., :end] for each in until.parts)
        rest = count + 1 - end
        return _joined(left, np.ones((1, LEVELS, rest), bool)), _joined(right, np.repeat(value, rest, axis=-1))

    def without_bounds(self, until: Part, row: int) -> Column:
        """An until's value from this row on, by guess and level, if it had no lower bound."""
        left, right = self._ended(until)
        return _until(left[..., row:], right[..., row:], 0, None)[..., 0]


class View(NamedTuple):
    """One guess and one level."""

    signals: Signals
    guess: int
    level: int

    def __call__(self, part: Part) -> Column:
        signal = self.signals[part]
        return np.asarray(signal[min(self.guess, len(signal) - 1), self.level])

    def causes(self, part: Part, row: int, near: range, seen: set[tuple[Part, int]]) -> Iterator[tuple[Formula, int]]:
        """The atoms and the rows nearby that give a part the value it has."""
        if row in near and (part, row) not in seen:
            seen.add((part, row))
            if part.formula in self.signals.rows.columns:
                yield part.formula, row
            for operand, place in self._reasons(part, row, near):
                yield from self.causes(operand, place, near, seen)

    def _reasons(self, part: Part, row: int, near: range) -> list[tuple[Part, int]]:
        formula, operands, holds = part.formula, part.parts, self(part)[row]
        if not isinstance(formula, Until | Since):
            if isinstance(formula, And) and not holds:
                operands = [each for each in operands if not self(each)[row]][:1]
            return [(each, row + isinstance(formula, Next) - isinstance(formula, Previous)) for each in operands]
        (left, right), low = operands, formula.low if isinstance(formula, Until) else 0
        places = range(row, near.stop) if isinstance(formula, Until) else range(row, near.start - 1, -1)
        found = []
        for distance, place in enumerate(places[: None if formula.high is None else formula.high + 1]):
            if distance >= low and self(right)[place] == holds:
                found.append((right, place))
                if holds:
                    break
            if self(left)[place] == holds:
                found.append((left, place))
                if not holds:
                    break
        return found
