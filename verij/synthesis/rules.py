"""Describes some rows of a table by a few conjunctions of simple tests. What is no row may fall either way.

Rules are found one at a time, each grown around an example by the test of greatest gain (Quinlan, Machine Learning 5,
1990), and then widened until it would take in a row of the other kind.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from verij.limits import watch
from verij.program.operators import Column

_SEEDS = 6
_EXACT = 2**52  # the table holds doubles, in which sums of larger numbers are rounded
_SAMPLE = 600  # rows of each kind on which tests are compared
_FEW_NUMBERS = 10  # features, up to which all pairs are tried
_MAX_CELLS, _MAX_FEATURES = 30_000_000, 300
_PAIR_MERIT, _STRANGERS_MERIT, _NEGATION_MERIT = 0.85, 0.7, 0.9
PAIRED_MERIT = 0.9  # the least at which a number is compared with others


class Feature(NamedTuple):
    name: str
    names: dict[int, str] | None = None  # of its values, unless it is a number
    merit: float = 1  # less for one that is harder to read
    kin: str = ""  # numbers of the same kin are worth comparing; an empty one is akin to all
    operands: tuple[str, str] | None = None  # if it is the sum or the difference of two others
    sign: str = ""


BOOLEAN = {0: "false", 1: "true"}


class Test(NamedTuple):
    """False where the feature has no value, which a table shows as NaN; without bounds, it asks only that."""

    feature: int
    low: float
    high: float
    is_negated: bool = False

    def holds(self, table: Column, rows: Column) -> Column:
        values = table[self.feature, rows]
        if self.is_negated and self.low < self.high:
            return np.asarray(np.isnan(values))
        if self.is_negated:
            return np.asarray((values < self.low) | (values > self.high))
        return np.asarray((values >= self.low) & (values <= self.high))


class Cover(NamedTuple):
    rules: list[list[Test]]
    missed: int  # rows that it should hold and does not. It never holds one that it should not.

    @property
    def cost(self) -> tuple[bool, int]:
        return bool(self.missed), sum(map(len, self.rules))


def with_pairs(columns: Sequence[tuple[Feature, Column]], count: int) -> tuple[list[Feature], Column]:
    """A row for each feature that varies, and for sums and differences of whole numbers."""
    found = [
        (feature, values)
        for feature, values in columns
        if not np.array_equal(values, np.full(count, values[0]), equal_nan=True)
        if not (np.abs(values) >= _EXACT).any()
    ]
    numbers = [
        (feature, values)
        for feature, values in found
        if feature.names is None and feature.merit >= PAIRED_MERIT and not (np.nan_to_num(values) % 1).any()
    ]
    for (a, of_a), (b, of_b) in combinations(numbers, 2):
        is_promising = len(numbers) <= _FEW_NUMBERS or a.kin == b.kin or not (a.kin and b.kin)
        if is_promising and len(found) * count < _MAX_CELLS and len(found) < _MAX_FEATURES:
            merit = a.merit * b.merit * (_PAIR_MERIT if a.kin == b.kin else _STRANGERS_MERIT)
            for sign, values, factor in (("-", of_a - of_b, 1), ("+", of_a + of_b, _PAIR_MERIT)):
                found.append(
                    (Feature(f"{a.name} {sign} {b.name}", None, merit * factor, "", (a.name, b.name), sign), values)
                )
    watch().reserve(8 * len(found) * count)
    return [each for each, _ in found], np.array([each for _, each in found], np.float64).reshape(len(found), count)


def cover(features: Sequence[Feature], table: Column, is_wanted: Column, most: int) -> Cover:
    """With at most that many rules, the widest first."""
    chance, rules = np.random.default_rng(0), list[list[Test]]()
    learner = _Learner(features, table, np.flatnonzero(is_wanted), np.flatnonzero(~is_wanted), chance)
    left = learner.wanted
    while len(left) and len(rules) < most:
        seed, draft = learner.drafted(left)
        if (rule := learner.rule(seed, left, draft)) is None:
            break
        rules.append(rule)
        is_covered = np.zeros(len(is_wanted), np.bool_)
        is_covered[learner.passing(rule, left)] = True
        left = left[~is_covered[left]]
    covered = [learner.passing(rule, learner.wanted) for rule in rules]
    times = np.bincount(np.concatenate([left[:0], *covered]), minlength=len(is_wanted))
    needed = []
    for number in sorted(range(len(rules)), key=lambda each: len(covered[each])):
        if (times[covered[number]] > 1).all():
            times[covered[number]] -= 1
        else:
            needed.append(_merged(rules[number]))
    return Cover(needed[::-1], len(left))


def _merged(rule: list[Test]) -> list[Test]:
    """In the order of the features, with the bounds on each in one test."""
    found: list[Test] = []
    for test in sorted(rule, key=lambda each: (each.feature, each.is_negated)):
        if found and found[-1].feature == test.feature and not test.is_negated:
            found[-1] = Test(test.feature, max(found[-1].low, test.low), min(found[-1].high, test.high))
        else:
            found.append(test)
    return found


class _Learner:
    def __init__(
        self, features: Sequence[Feature], table: Column, wanted: Column, others: Column, chance: np.random.Generator
    ) -> None:
        self.wanted, self._others, self._chance = wanted, others, chance
        self._features, self._table, self._merits = features, table, np.array([each.merit for each in features])
        self._is_plain = np.array([each.sign == "" for each in features], np.bool_)
        self._is_number = np.array([each.names is None for each in features], np.bool_)

    def passing(self, rule: Sequence[Test], rows: Column) -> Column:
        for test in rule:
            rows = rows[test.holds(self._table, rows)]
        return rows

    def drafted(self, left: Column) -> tuple[int, list[Test]]:
        """The best of several rules that are right on a sample, and the row that it was grown around."""
        ours, theirs = self._sample(left), self._sample(self._others)
        rows, table = np.arange(len(ours) + len(theirs)), self._table[:, np.append(ours, theirs)]
        small = _Learner(self._features, table, rows[: len(ours)], rows[len(ours) :], self._chance)

        def worth(rule: list[Test]) -> float:
            merit = np.prod([self._merits[each.feature] for each in rule])
            return float(len(small.passing(rule, small.wanted)) * merit / (2 + len(rule))) if rule else 0

        seeds = self._chance.choice(len(ours), min(_SEEDS, len(ours)), replace=False)
        drafts = [(int(ours[seed]), small.rule(int(seed), small.wanted, []) or []) for seed in seeds]
        return max(drafts, key=lambda each: worth(each[1]))

    def rule(self, seed: int, wanted: Column, draft: list[Test]) -> list[Test] | None:
        """None if no feature tells the seed from some row of the other kind."""
        rule, wanted, others = draft.copy(), self.passing(draft, wanted), self.passing(draft, self._others)
        while len(others):
            watch().poll()
            test = self._best_test(seed, np.append(self._sample(wanted), seed), self._sample(others))
            if test is None:
                return None
            rule.append(test)
            wanted, others = self.passing([test], wanted), self.passing([test], others)
        for test in sorted(rule, key=lambda each: self._merits[each.feature]):
            rule.remove(test)
            if len(others := self.passing(rule, self._others)):
                rule.append(self._widened(test, self.passing(rule, self.wanted), others))
        return rule

    def _sample(self, rows: Column) -> Column:
        return rows if len(rows) <= _SAMPLE else rows[self._chance.integers(len(rows), size=_SAMPLE)]

    def _best_test(self, seed: int, wanted: Column, others: Column) -> Test | None:
        """Of five kinds: at least, at most or equal to the seed's value; unlike another row's; and without a value."""
        own, foreign = self._table[:, [seed]], self._table[:, others[:1]]
        ours, theirs = (
            np.array([each >= own, each <= own, each == own, (each < foreign) | (each > foreign), np.isnan(each)]).sum(
                2
            )
            for each in (self._table[:, wanted], self._table[:, others])
        )
        has_value, may_differ = ~np.isnan(own[:, 0]), self._is_plain | (foreign[:, 0] == 0)
        is_ordered, differs = has_value & self._is_number, ((own < foreign) | (own > foreign))[:, 0] & may_differ
        is_usable = (theirs < len(others)) & [is_ordered, is_ordered, has_value, differs, ~has_value & self._is_plain]
        if not is_usable.any():
            return None
        with np.errstate(all="ignore"):
            gains = ours * np.log(ours / (ours + theirs) * (1 + len(others) / len(wanted)))
        gains = gains - np.abs(gains) * (1 - self._merits * np.array([[1]] * 3 + [[_NEGATION_MERIT]] * 2))
        kind, feature = divmod(int(np.where(is_usable, gains, -np.inf).argmax()), len(own))
        value = float((foreign if kind == 3 else own)[feature, 0])
        return Test(feature, -np.inf if kind in (1, 4) else value, np.inf if kind in (0, 4) else value, kind >= 3)

    def _widened(self, test: Test, wanted: Column, others: Column) -> Test:
        """As far as wanted rows go before the nearest other one, and without a bound where there is none."""
        if test.is_negated or not self._is_number[test.feature]:
            return test
        ours, theirs = self._table[test.feature, wanted], self._table[test.feature, others]
        below, above = theirs[theirs < test.low], theirs[theirs > test.high]
        if not (len(below) or len(above)):  # it only says that the feature has a value
            return Test(test.feature, -np.inf, np.inf)
        low = ours[ours > below.max()].min() if len(below) else -np.inf
        return Test(test.feature, float(low), float(ours[ours < above.min()].max() if len(above) else np.inf))


def value_text(feature: Feature, value: float) -> str:
    if feature.names is not None:
        return feature.names[int(value)]
    return str(int(value)) if value.is_integer() and abs(value) < 2**63 else repr(value)


def rule_text(features: Sequence[Feature], rule: Sequence[Test]) -> str:
    return " && ".join(dict.fromkeys(_test_text(features[test.feature], test) for test in rule)) or "true"


def _test_text(feature: Feature, test: Test) -> str:
    if (test.low, test.high) == (-np.inf, np.inf):
        return " && ".join(f"{'!' * test.is_negated}has({each})" for each in feature.operands or [feature.name])
    if feature.names is BOOLEAN:
        return feature.name if bool(test.low) != test.is_negated else f"!{feature.name}"
    bounds = [(">=", test.low), ("<=", test.high)]
    if test.low == test.high:
        bounds = [("!=" if test.is_negated else "==", test.low)]
    return " && ".join(
        _comparison(feature, sign, bound) for sign, bound in bounds if len(bounds) == 1 or abs(bound) < np.inf
    )


def _comparison(feature: Feature, sign: str, bound: float) -> str:
    if feature.operands and feature.sign == "-":
        sign, bound = {(">=", 1.0): (">", 0.0), ("<=", -1.0): ("<", 0.0)}.get((sign, bound), (sign, bound))
        offset = f" {'+' if bound > 0 else '-'} {value_text(feature, abs(bound))}" if bound else ""
        return f"{feature.operands[0]} {sign} {feature.operands[1]}{offset}"
    return f"{feature.name} {sign} {value_text(feature, bound)}"
