"""The steps from one state at a time, with their events and probabilities, for graphs of small models."""

from itertools import islice
from typing import NamedTuple

from verij.compiler.compilation import Compilation
from verij.explicit.scalar import Runner, Values, blank_state
from verij.limits import watch
from verij.program.graph import Choose, Chooser, Done, Fail, Note, Program, State
from verij.program.operators import DOUBLE
from verij.simulation.playback import text_at
from verij.simulation.stepper import Point, SearchTooLong, Stepper

_PATIENCE = 5000  # values tried from one state


class Way(NamedTuple):
    """All the executions that end alike. Their weight is a probability, or with a race a rate."""

    least: float  # over the free choices
    greatest: float
    events: frozenset[str] = frozenset()
    has_race: bool = False


Ways = dict[State | None, Way]  # None for an error
_NO_WAY = Way(0, 0)


class Successors:
    def __init__(self, step: Program) -> None:
        self._stepper = Stepper(step)
        self._events: set[str] = set()  # since the last choice

    def of(self, state: State) -> Ways:
        """Empty if there are too many executions."""
        self._stepper.patience, self._events = _PATIENCE, set()
        try:
            return self._ways(self._stepper.begin(state, self._note))
        except SearchTooLong:
            return {}

    def _note(self, note: Note, values: Values) -> None:
        if note.kind == "event":
            self._events.add(text_at(self._stepper.runner, note.texts[0], values))

    def _ways(self, point: Point) -> Ways:
        stepper, node, events, self._events = self._stepper, point.node, frozenset(self._events), set()
        if isinstance(node, Done):
            return {stepper.runner.state_of(point.values): Way(1, 1, events)}
        if isinstance(node, Fail) or stepper.is_torn(point):
            return {None: Way(1, 1, events)}
        if not isinstance(node, Choose):
            return {}
        runner, options = stepper.runner, stepper.options(point)
        branches = {value: self._ways(stepper.take(point, value, self._note)) for value in options}
        weights = {
            value: runner.value(node.weight, runner.taking(node, point.values, value)) if node.weight else 1
            for value, ways in branches.items()
            if ways
        }
        is_race, meeting = node.chooser is Chooser.RACE, dict[State | None, list[tuple[float, Way]]]()
        total = 1 if is_race else sum(weights.values())
        for value, weight in weights.items():
            for end, way in branches[value].items():
                meeting.setdefault(end, []).append((weight / total, way))
        found = {}
        for end, parts in meeting.items():
            ways = [way for _, way in parts] + [_NO_WAY] * (len(parts) < len(weights))
            if node.is_chance:
                span = sum(share * way.least for share, way in parts), sum(share * way.greatest for share, way in parts)
            else:
                span = min(way.least for way in ways), max(way.greatest for way in ways)
            all_events = events.union(*(way.events for way in ways))
            found[end] = Way(*span, all_events, is_race or any(way.has_race for way in ways))
        return found


def is_larger(compilation: Compilation, size: int) -> bool:
    """Whether a short search already finds more states, so that a huge model need not be explored to say so."""
    if any(_is_endless(each) for each in (compilation.start, compilation.step)):
        return False
    step, seen, patience = Runner(compilation.step), set[State](), 20 * _PATIENCE
    waiting = [(Runner(compilation.start), blank_state(compilation.start))]
    for runner, source in waiting:
        for node, values in islice(runner.executions(source, set()), _PATIENCE):
            watch().poll()
            patience -= 1
            if isinstance(node, Done) and (state := runner.state_of(values)) not in seen:
                seen.add(state)
                waiting.append((step, state))
            is_wide = isinstance(node, Choose) and len(range(*_bounds(runner, node, values))) > _PATIENCE
            if len(seen) > size or patience < 0 or is_wide:
                return len(seen) > size
    return False


def _bounds(runner: Runner, node: Choose, values: Values) -> tuple[int, int]:
    return runner.value(node.low, values), runner.value(node.high, values)


def _is_endless(program: Program) -> bool:
    return any(isinstance(node, Choose) and node.slot.sort is DOUBLE for node in program.nodes)
