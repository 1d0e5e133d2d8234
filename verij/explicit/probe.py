"""A few random runs, which find most ranges and most wrong guesses before any engine starts.

Each run leans to the first or the last value at some choices, as in swarm testing (Groce et al., ISSTA 2012): evenly
random runs seldom reach the extremes.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from verij.errors import LimitReached, Position
from verij.explicit.scalar import Runner, Values, blank_state
from verij.limits import watch
from verij.program.expressions import Slot
from verij.program.graph import Choose, Done, Drop, Fail, Node, Note, Outgrow, Outgrown, Program, State
from verij.program.operators import DOUBLE, INT, LONG
from verij.space import Ranges, Region

_WALK_LENGTH, _LEANING_STEPS = 200, 20
_CLIMBING_PATIENCE = 4000  # steps without a new record
_LEAST_EFFORT, _MOST_EFFORT = 1500, 20_000  # in choices and steps; not in time, so that results can be repeated


class Probe:
    def __init__(
        self, start: Program, step: Program, within: Region | None, goes_past_errors: bool, is_measuring: bool = True
    ) -> None:
        self._start, self._step = Runner(start, is_measuring), Runner(step, is_measuring)
        self._within = Runner(within) if isinstance(within, Program) else None
        self._may_walk = within is None or self._within is not None
        self._goes_past_errors = goes_past_errors
        self._random = random.Random(0)
        self._effort = 0
        self._leanings: dict[Position, int | None] = {}
        self._is_stuck = False  # the last step led nowhere new, so the next leans nowhere
        self._visited: set[State] = set()
        self.passed: set[Node] = set()  # the choices that steps have made, and the ends that they have reached

    def run(self) -> Ranges:
        """Raises `Outgrown` if a run does. Goes on while it learns something."""
        ranges: Ranges = {}
        enough = _LEAST_EFFORT
        while self._effort < min(enough, _MOST_EFFORT):
            known = len(self._visited)
            has_failed = self._walk()
            latest = self._ranges(lambda slot: slot.family)
            if _widths(latest) != _widths(ranges):
                enough = max(enough, 2 * self._effort)
            ranges = latest
            if has_failed or not self._may_walk or len(self._visited) == known:
                break
        return ranges | self._ranges(lambda slot: slot)

    def _ranges(self, key: Callable[[Slot], object]) -> Ranges:
        values: defaultdict[object, set[int]] = defaultdict(set)
        for slot, seen in (*self._start.seen.items(), *self._step.seen.items()):
            values[key(slot)] |= seen
        return {each: (int(min(seen)), int(max(seen))) for each, seen in values.items() if seen}

    def growing_slot(self, records: int) -> Slot | None:
        """A number that random steps can push further out that many times, if they find one."""
        end, values = self._execute(self._start, blank_state(self._start.program))
        if not (isinstance(end, Done) and self._may_walk):
            return None
        slots, self._is_stuck = self._step.program.state, True
        state = best = self._start.state_of(values)
        spans = {
            place: [state[place], state[place], 0]
            for place, slot in enumerate(slots)
            if slot.sort in (INT, LONG, DOUBLE)
        }
        idle = 0
        while idle < _CLIMBING_PATIENCE:
            watch().poll()
            end, values = self._execute(
                self._step, best if idle % _LEANING_STEPS == 0 and idle < _CLIMBING_PATIENCE // 2 else state
            )
            if isinstance(end, Fail) and not self._goes_past_errors:
                return None
            idle += 1
            if isinstance(end, Done) and self._is_within(successor := self._step.state_of(values)):
                state = successor
                for place, span in spans.items():
                    if not span[0] <= state[place] <= span[1]:
                        span[:] = min(span[0], state[place]), max(span[1], state[place]), span[2] + 1
                        best, idle = state, 0
                        if span[2] > records:
                            return slots[place]
        return None

    def onward(self, state: State) -> Iterator[State]:
        """A run from the state. It ends where it cannot go on, and leaves it to the engines to find out why."""
        self._is_stuck, idle = True, 0
        with suppress(Outgrown, LimitReached):
            while idle < _WALK_LENGTH and self._is_within(state):
                end, values = self._execute(self._step, state)
                if not isinstance(end, Done | Drop):
                    return
                successor = self._step.state_of(values) if isinstance(end, Done) else state
                idle = idle + 1 if successor == state else 0
                yield from [state := successor] if not idle else ()

    def _walk(self) -> bool:
        """Whether it met an error that will end the exploration too."""
        end, values = self._execute(self._start, blank_state(self._start.program))
        state = self._start.state_of(values) if isinstance(end, Done) else None
        for step in range(_WALK_LENGTH + 2 * min(len(self._step.program.state), _WALK_LENGTH * 4)):
            if state is None or not self._may_walk or (isinstance(end, Fail) and not self._goes_past_errors):
                break
            if step % _LEANING_STEPS == 0:
                self._leanings.clear()
            end, values = self._execute(self._step, state)
            successor = self._step.state_of(values) if isinstance(end, Done) else state
            self._is_stuck = successor == state or not self._is_within(successor)
            self._visited.add(successor)
            state = state if self._is_stuck else successor
        return isinstance(end, Fail) and not self._goes_past_errors

    def _pick(self, node: Choose, options: Sequence[int]) -> int:
        if node.at not in self._leanings:
            self._leanings[node.at] = self._random.choice((0, -1, None))
        leaning = self._leanings[node.at]
        return self._random.choice(options) if leaning is None or self._is_stuck else options[leaning]

    def _is_within(self, state: State) -> bool:
        return self._within is None or isinstance(
            self._within.nodes[self._within.run(0, self._within.values_of(state))], Done
        )

    def _execute(self, runner: Runner, state: State) -> tuple[Node, Values]:
        index, values = 0, runner.values_of(state)
        while True:
            self._effort += 1
            node = runner.nodes[runner.run(index, values)]
            if runner is self._step and not isinstance(node, Note):
                self.passed.add(node)
            if isinstance(node, Choose) and node.slot.sort is not DOUBLE:
                if not (options := runner.options(node, values)):
                    return Drop(()), values
                values = runner.taking(node, values, self._pick(node, options))
            elif not isinstance(node, Note):
                if isinstance(node, Outgrow):
                    raise Outgrown(node)
                return node, values
            index = node.next[0]


def _widths(ranges: Ranges) -> list[tuple[int, int]]:
    return [(low.bit_length(), high.bit_length()) for low, high in ranges.values()]
