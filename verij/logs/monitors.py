"""The verdict of a formula on a log, or the value of a filter, from rows that come in chunks of any size."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from verij.logic.formulas import And, Constant, Filter, Formula, Not, subformulas
from verij.logs.observing import Observations, Observer, Row, Truth, row_at
from verij.logs.signals import Part
from verij.logs.tracking import Tracker, Window, Witness
from verij.program.operators import Column


@dataclass
class Finding:
    holds: bool | None = None
    truth: Truth | None = None  # None for a filter
    row: Row | None = None  # the first that breaks the formula, or may; for a filter, where its value is
    causes: list[Row] = field(default_factory=list)
    decided: Row | None = None  # from which on the verdict is certain
    numbers: dict[str, float] = field(default_factory=dict)  # of a filter: value, or min and max
    unknown_rows: int = 0  # that a filter leaves out


def _row(observer: Observer, rows: Observations, row: int, atoms: list[Formula]) -> Row:
    return row_at(rows, row - rows.start, observer.values(atoms, rows, row - rows.start))


class Monitor:
    """Each temporal formula under the outermost connectives is followed on its own."""

    def __init__(self, formula: Formula, observer: Observer) -> None:
        self._root, self._observer = Part(formula, True), observer
        self._trackers: dict[Part, Tracker] = {}
        self._track(self._root)
        self._last: Observations | None = None
        self._count = 0
        self.is_settled = False

    def _track(self, part: Part) -> None:
        if isinstance(part.formula, And | Not):
            for each in part.parts:
                self._track(each)
        else:
            self._trackers[part] = Tracker(part)

    def _value(self, part: Part, count: int) -> Column:
        if part in self._trackers:
            return self._trackers[part].value(count)
        first, *second = (self._value(each, count) for each in part.parts)
        return np.asarray(first & second[0] if second else ~first)

    def _truth(self, count: int) -> Truth:
        return Truth(int(self._value(self._root, count).sum()))

    def _is_certain(self, count: int) -> bool:
        return self._truth(count) in (Truth.FALSE, Truth.TRUE)

    def add(self, rows: Observations) -> None:
        """Stops at the row that makes the verdict certain, so that nothing depends on where chunks end."""
        self._last, self._count = rows, rows.start + len(rows)
        for tracker in self._trackers.values():
            tracker.window.add(rows)
        if self._is_certain(self._count):
            self._count = rows.start + 1 + bisect_left(range(rows.start + 1, self._count), True, key=self._is_certain)
            self.is_settled = True
            return
        for tracker in self._trackers.values():
            tracker.forget()
        self.is_settled = all(tracker.is_settled for tracker in self._trackers.values())

    def _witnesses(self, part: Part, level: int) -> list[Witness]:
        if self._value(part, self._count)[level] == part.is_positive:
            return []
        if part in self._trackers:
            return list(filter(None, [self._trackers[part].witness(self._count, level)]))
        found = [witness for each in part.parts for witness in self._witnesses(each, level)]
        found.sort(key=lambda witness: witness.row)
        return found[:1] if part.is_positive else found[-1:]  # a disjunction breaks with the last of its parts

    def finding(self, is_complete: bool = False) -> Finding:
        """A complete log is the whole run."""
        if self._last is None:
            return Finding(truth=Truth.UNKNOWN)
        truth = self._truth(self._count)
        is_certain = truth in (Truth.FALSE, Truth.TRUE)
        is_decided = is_certain or (is_complete and truth != Truth.UNKNOWN)
        found = Finding(truth > Truth.UNKNOWN if is_decided else None, truth)
        for witness in self._witnesses(self._root, truth) if truth < Truth.TRUE_SO_FAR else ():
            causes: dict[int, list[Formula]] = {}
            for atom, row in sorted(witness.causes, key=lambda cause: cause[1]):
                causes.setdefault(row, []).append(atom)
            found.causes = [_row(self._observer, witness.rows, row, each) for row, each in causes.items()]
            found.row = _row(self._observer, witness.rows, witness.row, causes.get(witness.row, []))
        if is_certain:
            atoms = [each for each in subformulas(self._root.formula) if each in self._last.columns]
            found.decided = _row(self._observer, self._last, self._count - 1, atoms)
        return found


class Gauge:
    """A filter, over the rows in which its condition and its value are known."""

    is_settled = False

    def __init__(self, formula: Filter, observer: Observer) -> None:
        self._filter, self._observer = formula, observer
        self._root = Part(And(formula.right, formula.left) if formula.operator == "count" else formula.right, True)
        self._window = Window(self._root)
        self._count = self._unknown = 0
        self._sum = 0.0
        self._extremes: dict[str, tuple[float, Row]] = {}

    def add(self, rows: Observations) -> None:
        window, operand = self._window, self._filter.left
        window.add(rows)
        signals = window.signals(len(window.rows))
        truths = signals[self._root][0, :, window.done :].sum(axis=0)
        window.finish(signals, len(window.rows))
        is_fixed = isinstance(operand, Constant) or self._filter.operator == "count"
        values = np.full(len(rows), getattr(operand, "value", 1.0)) if is_fixed else rows.columns[operand]
        taken = np.flatnonzero((truths == Truth.TRUE) & ~np.isnan(values))
        self._count += len(taken)
        self._unknown += int(np.count_nonzero(truths != Truth.FALSE)) - len(taken)
        with np.errstate(all="ignore"):
            self._sum += float(values[taken].sum())
        for name, sign in (("min", 1), ("max", -1)) if len(taken) else ():
            best = int(taken[np.argmin(sign * values[taken])])
            if name not in self._extremes or sign * values[best] < sign * self._extremes[name][0]:
                row = _row(self._observer, rows, rows.start + best, [] if is_fixed else [operand])
                self._extremes[name] = float(values[best]), row

    def finding(self, is_complete: bool = False) -> Finding:
        found, operator = Finding(unknown_rows=self._unknown), self._filter.operator
        if operator in ("count", "sum"):
            found.numbers["value"] = self._count if operator == "count" else self._sum
        elif self._count and operator == "range":
            found.numbers = {name: value for name, (value, _) in self._extremes.items()}
        elif self._count:
            found.numbers["value"], found.row = self._extremes.get(operator) or (self._sum / self._count, None)
        found.numbers = {name: value for name, value in found.numbers.items() if not math.isnan(value)}
        return found
