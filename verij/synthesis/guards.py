"""A supervisor as rules that people can read.

A situation is a supervised state and the choices made so far in a step from it. The situations of each of the
controller's choices are listed, and rules are found that tell the allowed values from the forbidden ones in them.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from verij.diagrams.portable import StoredRanks, members, sampled
from verij.errors import Position
from verij.explicit.coding import decoded_rows
from verij.explicit.unfolding import Columns, Layer, TooWide, Unfolding, counted_from, evaluated, taken
from verij.limits import watch
from verij.model import Model
from verij.program.graph import Chooser
from verij.program.operators import Column
from verij.space import Space
from verij.sparse.digraph import sorted_set
from verij.synthesis.rules import Feature, cover, rule_text, value_text, with_pairs
from verij.synthesis.vocabulary import OWN_VALUE, Site, Vocabulary, choice_features, site_of


class Effort(NamedTuple):
    states: int
    cells: int  # in the tables of situations
    rules: int  # for one choice
    may_sample: bool

    def admits(self, states: int, slots: int) -> bool:
        """Whether it is worth starting on this many states of this size."""
        return self.may_sample or (states <= self.states and _LEAST_CELLS * states * slots <= self.cells)


BRIEF, THOROUGH = Effort(20_000, 1_500_000, 6, False), Effort(500_000, 60_000_000, 40, True)
_EARLIER_MERIT = 0.6
_LEAST_CELLS = 16  # for each slot of a state, with a few situations in each step
_SITUATION, _IS_FORBIDDEN, _STATE, _POINT = " situation", " forbidden", " state", " point"

Turn = tuple[Site, int]  # a site, and how often the step has been there before
Table = dict[Turn | str, Column]


@dataclass
class Guard:
    choice: str
    at: Position
    situations: int
    restricted: int  # the situations in which some value is forbidden
    values: dict[str, tuple[int, int]]  # the situations in which each is forbidden, and in which it is available
    rules: list[str]
    rules_allow: bool  # if so, a value is allowed exactly when a rule holds; otherwise it is then forbidden
    unexplained: int  # forbidden values that no rule accounts for


@dataclass
class Guards:
    choices: list[Guard]
    states: int  # those looked at
    is_sample: bool

    @property
    def leave_one_value(self) -> bool:
        """Whether something is forbidden, and each choice is left with one value that is always the same."""
        kept = [sum(forbidden < available for forbidden, available in each.values.values()) for each in self.choices]
        return not self.is_sample and set(kept) == {1} and any(each.restricted for each in self.choices)


class Description(NamedTuple):
    rules: list[str]
    unexplained: int


def _listed(space: Space[Any], states: Any, most: int) -> tuple[Columns, int, bool]:
    """In random order, and whether they are all there."""
    coded, count, chance = space.coded(states), space.count(states), np.random.default_rng(0)
    if count <= most:
        columns = decoded_rows(coded, members(coded.diagram, len(coded.variables)), count)
        order = np.lexsort([np.zeros(count), *columns.values()])  # the same for both engines
        return taken(columns, order[chance.permutation(count)]), count, True
    return decoded_rows(coded, sampled(coded.diagram, len(coded.variables), most, chance), most), most, False


def described(model: Model, space: Space[Any], some: Any, others: Any, effort: Effort) -> Description | None:
    """Rules over the fields that hold in some states and not in the others, unless those are too many."""
    vocabulary = Vocabulary(model.compilation().shape)
    if space.count(some | others) > min(20 * effort.states, 10 * effort.cells // (len(vocabulary.fields) + 1)):
        return None
    parts = [_listed(space, each, 20 * effort.states)[:2] for each in (some, others)]
    table = _stacked([dict(vocabulary.columns(*each).items()) for each in parts], [count for _, count in parts])
    is_wanted = np.arange(parts[0][1] + parts[1][1]) < parts[0][1]
    features, matrix = with_pairs(
        [(vocabulary.feature(each), table[each.name]) for each in vocabulary.fields], len(is_wanted)
    )
    found = cover(features, matrix, is_wanted, effort.rules)
    return Description([rule_text(features, rule) for rule in found.rules], found.missed)


def guards_of(model: Model, strategy: StoredRanks, space: Space[Any], sources: Any, effort: Effort) -> Guards | None:
    """None if that takes more than the effort."""
    watch().begin("describing the supervisor")
    situations = _Situations(model, strategy)
    most = min(effort.states, effort.cells // situations.width)
    if space.count(sources) > most and not effort.may_sample:
        return None
    states, count, is_whole = _listed(space, sources, most)
    done, size = 0, 64
    while done < count and size:
        size = min(size, count - done)
        try:
            situations.add(taken(states, slice(done, done + size)), size, effort.cells // situations.width)
            done, size = done + size, 4 * size
        except TooWide:
            size = size // 8 if effort.may_sample and not done else 0
    if done < count and not (done and effort.may_sample):
        return None
    return Guards(list(situations.guards(effort.rules)), done, done < count or not is_whole)


def _stacked(tables: list[Table], counts: list[int]) -> Table:
    keys = dict.fromkeys(key for table in tables for key in table)
    return {
        key: np.concatenate([each.get(key, np.full(count, np.nan)) for each, count in zip(tables, counts, strict=True)])
        for key in keys
    }


class _Situations:
    def __init__(self, model: Model, strategy: StoredRanks) -> None:
        compilation = model.compilation()
        self._step, self._strategy = compilation.step, strategy
        self._vocabulary = Vocabulary(compilation.shape)
        # Shared objects are put in their places only when the step ends.
        self._current = [each for each in self._vocabulary.fields if each.is_fixed or not compilation.shape.shared]
        self._choices = choice_features(self._vocabulary, self._step)
        self._tables: defaultdict[Turn, list[Table]] = defaultdict(list)
        self._places: dict[Turn, int] = {}  # of the first node that asks each
        self._rows = 0
        self.width = 2 * len(self._vocabulary.fields) + len(self._choices) + 1

    def add(self, states: Columns, count: int, most: int) -> None:
        """Raises `TooWide`, with nothing added, if there would be more rows than that."""
        unfolding = Unfolding(self._step, self._strategy, states, count, 4 * most)
        before = {f"old({name})": each for name, each in self._vocabulary.columns(states, count).items()}
        layers, points = np.full((2, unfolding.moves), -1)
        for number, layer in enumerate(unfolding.layers):
            layers[layer.arrivals], points[layer.arrivals] = number, layer.arrived_at
        waiting: defaultdict[int, list[Table]] = defaultdict(list)
        rows, found = self._rows, list[tuple[Turn, Table]]()

        def go_on(paths: Table, moves: Column) -> None:
            is_open = unfolding.is_available[moves] & ~unfolding.is_forbidden[moves]
            for number in set(np.unique(layers[moves[is_open]]).tolist()) - {-1}:
                kept = is_open & (layers[moves] == number)
                waiting[number].append({key: each[kept] for key, each in paths.items()} | {_POINT: points[moves[kept]]})

        go_on({_STATE: np.arange(count)}, np.arange(count))
        for number, layer in enumerate(unfolding.layers):
            parts = waiting.pop(number, [])
            for turn, paths in _by_turn(site_of(layer.node), _stacked(parts, [len(each[_POINT]) for each in parts])):
                watch().poll()
                firsts = np.searchsorted(layer.owners, paths[_POINT])
                counts = np.searchsorted(layer.owners, paths[_POINT], "right") - firsts
                if rows + int(counts.sum()) > most:
                    raise TooWide
                own, origins = counted_from(firsts, counts), np.repeat(np.arange(len(counts)), counts)
                is_available = unfolding.is_available[own + layer.moves.start]
                own, origins = own[is_available], origins[is_available]
                moves = own + layer.moves.start
                paths = {key: each[origins] for key, each in paths.items()} | {turn: self._values(layer, own)}
                go_on(paths, moves)
                if layer.node.chooser is Chooser.CONTROLLER:
                    paths.update(
                        self._vocabulary.columns(taken(layer.points, paths[_POINT]), len(own), self._current).items()
                    )
                    paths.update({name: each[paths[_STATE]] for name, each in before.items()})
                    paths.update({_SITUATION: rows + origins, _IS_FORBIDDEN: unfolding.is_forbidden[moves]})
                    found.append((turn, paths))
                    self._places[turn] = min(layer.place, self._places.get(turn, layer.place))
                    rows += len(own)
        self._rows = rows
        for turn, table in found:
            self._tables[turn].append(table)

    def _values(self, layer: Layer, moves: Column) -> Column:
        values, question = layer.values[moves], layer.node.question
        if question and question.element and self._choices[site_of(layer.node)][1]:
            columns = taken(layer.points, layer.owners[moves]) | {layer.node.slot: values}
            (values,) = evaluated([question.element.value], columns, len(moves))
        return values.astype(np.float64)

    def _named(self, turn: Turn) -> Feature:
        feature = self._choices[turn[0]][0]
        return feature._replace(name=feature.name + (f"#{turn[1] + 1}" if turn[1] else ""))

    def guards(self, most_rules: int) -> Iterator[Guard]:
        for turn in sorted(self._tables, key=lambda each: (each[1], self._places[each])):
            parts = self._tables[turn]
            table = _stacked(parts, [len(each[_POINT]) for each in parts])
            is_forbidden, own = table[_IS_FORBIDDEN], self._named(turn)
            columns = [(own._replace(name=OWN_VALUE, merit=1), table[turn])]
            columns += [
                (self._named(key), each) for key, each in table.items() if isinstance(key, tuple) and key != turn
            ]
            for field in self._vocabulary.fields:
                feature, old = self._vocabulary.feature(field), table[f"old({field.name})"]
                is_known = all(field.name in each for each in parts)
                columns += [(feature, table[field.name])] if is_known else []
                if not (is_known and np.array_equal(old, table[field.name], equal_nan=True)):
                    merit = _EARLIER_MERIT if field in self._current else 1
                    columns.append((feature._replace(name=f"old({field.name})", merit=merit), old))
            rules, rules_allow, missed = (
                _rules(columns, is_forbidden, most_rules) if is_forbidden.any() else ([], False, 0)
            )
            distinct, places = np.unique(table[turn], return_inverse=True)
            tallies = zip(
                np.bincount(places, is_forbidden).astype(int).tolist(), np.bincount(places).tolist(), strict=True
            )
            values = {value_text(own, value): tally for value, tally in zip(distinct.tolist(), tallies, strict=True)}
            situations, restricted = (
                len(sorted_set(each)) for each in (table[_SITUATION], table[_SITUATION][is_forbidden])
            )
            yield Guard(own.name, turn[0].at, situations, restricted, values, rules, rules_allow, missed)


def _by_turn(site: Site, paths: Table) -> Iterator[tuple[Turn, Table]]:
    earlier = 0
    while paths and len(paths[_POINT]):
        is_due = np.isnan(paths.get((site, earlier), np.full(len(paths[_POINT]), np.nan)))
        if is_due.any():
            yield (site, earlier), {key: each[is_due] for key, each in paths.items()}
        paths, earlier = {key: each[~is_due] for key, each in paths.items()}, earlier + 1


def _rules(columns: list[tuple[Feature, Column]], is_forbidden: Column, most: int) -> tuple[list[str], bool, int]:
    """For the forbidden values, or for the allowed ones if that is complete and shorter."""
    features, matrix = with_pairs(columns, len(is_forbidden))
    forbidding = cover(features, matrix, is_forbidden, most)
    allowing = cover(features, matrix, ~is_forbidden, most if forbidding.missed else len(forbidding.rules))
    best = allowing if not allowing.missed and allowing.cost < forbidding.cost else forbidding
    return [rule_text(features, rule) for rule in best.rules], best is allowing, best.missed
