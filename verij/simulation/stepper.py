"""One execution at a time: which values a choice offers, and searching a step for a given end."""

import math
import random
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cached_property, partial
from operator import itemgetter
from typing import NamedTuple

from verij.diagrams.portable import TRUE_NODE, Plan, StoredRanks
from verij.explicit.scalar import Runner, Values
from verij.limits import watch
from verij.program.graph import Assign, Choose, Chooser, Done, Drop, Node, Note, Outgrow, Program, Refuse, State
from verij.program.operators import DOUBLE, to_bits
from verij.space import raise_if_unanswerable

_MAX_SHUFFLED = 4096
_MAX_REMEMBERED = 100_000


class Point(NamedTuple):
    """An execution at a choice or at its end."""

    place: int  # of the node in the program
    node: Node
    values: Values
    plan: Plan | None = None  # what is left of a scheduler's


class Prospect(Enum):
    DROPPED = "every way on is dropped"
    WINS = "the strategy's player can be sure to end the step in a state that has a rank"
    LOSES = "it cannot"


class SearchTooLong(Exception):
    pass


OnNote = Callable[[Note, Values], None]


class Stepper:
    def __init__(self, program: Program, strategy: StoredRanks | None = None, is_start: bool = False) -> None:
        """At the start, a strategy makes every choice, and any rank will do."""
        self.program, self.runner, self.strategy = program, Runner(program), strategy
        self.patience = math.inf  # values that may still be taken before `SearchTooLong`
        self._is_start = is_start
        self._ranks: dict[State, int | None] = {}
        self._prospects: dict[object, Prospect] = {}
        self._dropped: dict[object, bool] = {}
        self._live: dict[int, Callable[[Values], object]] = {}
        self._random = random.Random(0)  # only for the order of searching, in which a loop should not always go round

    def begin(self, state: State, on_note: OnNote | None = None) -> Point:
        self._prospects.clear()
        self._dropped.clear()
        point, plans = self._run(0, self.runner.values_of(state), on_note), self.strategy and self.strategy.plans
        rank = self.rank(state) if plans and not self._is_start else None
        return point._replace(plan=plans[rank]) if plans and rank is not None else point

    def take(self, point: Point, value: float, on_note: OnNote | None = None) -> Point:
        assert isinstance(point.node, Choose)
        self.patience -= 1
        if self.patience < 0:
            raise SearchTooLong
        raw = to_bits(value) if point.node.slot.sort is DOUBLE else int(value)
        after = self._run(point.node.next[0], self.runner.taking(point.node, point.values, raw), on_note)
        if point.plan is None:
            return after
        return after._replace(plan=tuple(series[1:] for series in point.plan if series[:1] == (raw,)))

    def _run(self, index: int, values: Values, on_note: OnNote | None) -> Point:
        watch().poll()
        while isinstance(node := self.program.nodes[index := self.runner.run(index, values)], Note):
            if on_note and self.runner.value(node.condition, values):
                on_note(node, values)
            index = node.next[0]
        if isinstance(node, Outgrow | Refuse):
            raise_if_unanswerable([node])
        return Point(index, node, values)

    def outcome(self, point: Point) -> State | None:
        """The next state and the labels, if the step has ended in one."""
        if not isinstance(point.node, Done):
            return None
        return (
            *self.runner.state_of(point.values),
            *(point.values[self.program.index[each]] for each in point.node.labels),
        )

    def options(self, point: Point) -> Sequence[int]:
        assert isinstance(point.node, Choose)
        return self.runner.options(point.node, point.values)

    def in_random_order(self, point: Point, chance: random.Random) -> Iterator[float]:
        """Every value comes; the first by the choice's own distribution. Of a real number, one sample."""
        node = point.node
        assert isinstance(node, Choose)
        if node.slot.sort is DOUBLE:
            low, high = (self.runner.value(each, point.values) for each in (node.low, node.high))
            yield chance.gauss() if math.isinf(low) else chance.uniform(low, high)
            return
        options = self.options(point)
        if node.weight and options:
            weights = [self.runner.value(node.weight, self.runner.taking(node, point.values, each)) for each in options]
            yield chance.choices(options, weights)[0]
        yield from chance.sample(options, min(len(options), _MAX_SHUFFLED))
        yield from options if len(options) > _MAX_SHUFFLED else ()

    def _key(self, point: Point) -> object:
        if point.place not in self._live:
            places = [self.program.index[slot] for slot in self.program.live(point.place)]
            self._live[point.place] = itemgetter(-1, *places)
        return point.place, self._live[point.place](point.values), point.plan

    def is_dropped(self, point: Point) -> bool:
        """Whether every way on is. Unlike the game, this is settled by the first one that is not."""
        if not (isinstance(point.node, Choose) and self.program.can_drop):
            return isinstance(point.node, Drop)
        if (key := self._key(point)) not in self._dropped:
            values = self.in_random_order(point, self._random)
            self._dropped[key] = all(map(self.is_dropped, map(partial(self.take, point), values)))
        return self._dropped[key]

    def prospect(self, point: Point, bound: int | None = None) -> Prospect:
        """For ending the step in a rank up to the bound, by default in any. With no strategy, all but a drop wins."""
        node, strategy = point.node, self.strategy
        if isinstance(node, Drop):
            return Prospect.DROPPED
        if strategy is None:
            return Prospect.DROPPED if self.is_dropped(point) else Prospect.WINS
        on_error = Prospect.WINS if strategy.is_environments else Prospect.LOSES
        if not isinstance(node, Choose):
            if not isinstance(node, Done):
                return on_error
            rank = self.rank(self.runner.state_of(point.values))
            return Prospect.WINS if rank is not None and (bound is None or rank <= bound) else Prospect.LOSES
        key = self._key(point), bound
        if key not in self._prospects:
            decisive = Prospect.WINS if self.is_players(node) else Prospect.LOSES
            found = Prospect.DROPPED
            for value in self.in_random_order(point, self._random):
                if (prospect := self.prospect(self.take(point, value), bound)) is not Prospect.DROPPED:
                    found = prospect
                if found is decisive:
                    break
            self._prospects[key] = on_error if self.is_torn(point) else found
        return self._prospects[key]

    def is_players(self, node: Node) -> bool:
        """Whether this is a choice that the strategy makes."""
        if self.strategy is None or not isinstance(node, Choose):
            return False
        return self._is_start or (node.chooser is Chooser.CONTROLLER) != self.strategy.is_environments

    def distance(self, point: Point) -> int | None:
        """The least rank in which the strategy's player can be sure to end the step; -1 for a wanted error."""
        assert self.strategy is not None
        if self.prospect(point) is not Prospect.WINS:
            return None
        bounds = range(-self.strategy.is_environments, self.strategy.greatest)
        return bounds.start + bisect_left(bounds, True, key=lambda each: self.prospect(point, each) is Prospect.WINS)

    def is_torn(self, point: Point) -> bool:
        """Whether this is a chance choice of which some outcomes are dropped and others are not."""
        if (
            point.node not in self.program.tearable
            or not isinstance(point.node, Choose)
            or point.node.slot.sort is DOUBLE
        ):
            return False
        return len({self.is_dropped(self.take(point, each)) for each in self.options(point)}) > 1

    def is_forbidden(self, point: Point, after: Point) -> bool:
        """Whether the strategy makes this choice, and has a better value than the one that leads to `after`."""
        if point.plan is not None:
            return isinstance(point.node, Choose) and not (point.node.is_chance or after.plan)
        if not self.is_players(point.node) or self.prospect(point) is not Prospect.WINS:
            return False
        return self.prospect(after, None if self._is_start else self.distance(point)) is Prospect.LOSES

    def rank(self, state: State) -> int | None:
        assert self.strategy is not None
        if state not in self._ranks:
            if len(self._ranks) > _MAX_REMEMBERED:
                self._ranks.clear()
            values, tests, value = list(state), self.strategy.tests, self.runner.value

            def holds(node: int, rows: list[list[int]]) -> bool:
                while node > TRUE_NODE:
                    variable, low, high = rows[node - 2]
                    node = high if value(tests[variable], values) else low
                return node == TRUE_NODE

            members, *bits = self._diagrams
            is_inside = holds(*members) and value(self.strategy.inside, values)
            self._ranks[state] = sum(holds(*each) << place for place, each in enumerate(bits)) if is_inside else None
        return self._ranks[state]

    @cached_property
    def _diagrams(self) -> list[tuple[int, list[list[int]]]]:
        assert self.strategy is not None
        return [(each.root, each.nodes.tolist()) for each in (self.strategy.diagram, *self.strategy.bits)]

    def search(self, state: State, target: State | Callable[[Point], bool], effort: int | None) -> list[int] | None:
        """The values of an allowed execution that ends in the target state, or gets to a point that passes the test."""
        stack: list[tuple[Point, Iterator[int], int]] = []
        seen: set[object] = set()
        point: Point | None = self.begin(state)
        value = tried = 0
        while True:
            if point and (target(point) if callable(target) else self.outcome(point) == target):
                return [*(each for _, _, each in stack[1:]), value] if stack else []
            if point and isinstance(point.node, Choose) and (key := self._key(point)) not in seen:
                seen.add(key)
                if callable(target) or all(
                    point.values[place] == target[place] for place in self._final_places[point.place]
                ):
                    stack.append((point, iter(self.options(point)), value))
            while stack and (next_value := next(stack[-1][1], None)) is None:
                stack.pop()
            if not stack:
                return None
            assert next_value is not None
            value, tried = next_value, tried + 1
            if effort is not None and tried > effort:
                raise SearchTooLong
            point = self.take(stack[-1][0], value)
            point = None if self.is_forbidden(stack[-1][0], point) else point

    @cached_property
    def _final_places(self) -> dict[int, list[int]]:
        """For each choice, the state slots that nothing after it assigns, as far as something before it may."""
        nodes, places = self.program.nodes, self.program.state_index
        own = [
            sum(1 << places[slot] for slot in node.values if slot in places) if isinstance(node, Assign) else 0
            for node in nodes
        ]
        later, earlier, total = own.copy(), [0] * len(nodes), -1
        while total != (total := sum(later)):
            for index in reversed(range(len(nodes))):
                for successor in nodes[index].next:
                    later[index] |= later[successor]
        for index, node in enumerate(nodes):
            for successor in node.next:
                earlier[successor] |= earlier[index] | own[index]
        final = {index: earlier[index] & ~later[index] for index, node in enumerate(nodes) if isinstance(node, Choose)}
        return {
            index: [place for place in range(mask.bit_length()) if mask >> place & 1] for index, mask in final.items()
        }
