"""Loops: unrolled while that leads somewhere, and otherwise kept as a cycle in the graph."""

from collections.abc import Callable
from functools import partial

from verij.checker import tree
from verij.compiler.cells import SIZE, Location
from verij.compiler.executor import Unreachable
from verij.compiler.expressions import ExpressionExecutor
from verij.compiler.packing import Outcome
from verij.compiler.paths import Path, differences
from verij.program import build
from verij.program.expressions import TRUE, Expr, Slot
from verij.program.graph import Assign, Repeat

# Runs one turn from the current path, adding the paths that leave to the list. Says whether the state decided that.
Turn = Callable[[list[Path]], bool]

_SPARE_OPEN_TURNS = 3
_SPARE_FIXED_TURNS = 2000
_SPARE_FIRST_TURNS = 50_000  # in the constructor, whose constant results every step profits from
_STAGE_SLOTS, _STAGE_DEPTH = 8, 24


class _Checkpoint:
    """A point between two turns, to which the compilation can go back."""

    def __init__(self, executor: LoopExecutor, left: list[Path]) -> None:
        self._executor = executor
        executor.flow.settle([executor.path], with_constants=True)
        self._label = executor.path.cursor.label
        self.path = executor.path.copy(executor.flow.new_cursor())
        self._lists = [(paths, len(paths)) for paths in (left, *(each.paths for each in executor.exits.values()))]
        self.cells = len(executor.cells)

    def restore(self) -> Path:
        for paths, length in self._lists:
            del paths[length:]
        cursor = self._executor.flow.new_cursor()
        cursor.label = self._label
        self._executor.memory.path = self.path.copy(cursor)
        return self._executor.path


class LoopExecutor(ExpressionExecutor):
    def loop(self, statement: tree.Statement, turn: Turn) -> list[Path]:
        """The paths that leave the loop through its condition."""
        left: list[Path] = []
        checkpoint = None
        turns = open_turns = 0
        largest = self.largest  # not what the loop itself makes of it
        while True:
            is_open = self._take(turn, left)
            if is_open is None:
                return left
            turns += 1
            open_turns += is_open
            is_bounded = statement in self.guesses.disabled
            if is_bounded and open_turns > self.guesses.bounds[statement]:
                self.on_each([self.path], partial(self._outgrow, statement))
                return left
            is_long = turns > (_SPARE_FIXED_TURNS if self.layout else _SPARE_FIRST_TURNS) + 2 * self.largest
            if checkpoint is None and (is_open or is_long):
                checkpoint = _Checkpoint(self, left)
            is_futile = is_long or open_turns > largest + _SPARE_OPEN_TURNS or statement in self.guesses.repeated
            if checkpoint and is_futile and not is_bounded:
                self.guesses.repeated.add(statement)
                if self._repeat(statement, turn, checkpoint, left):
                    return left
                self.guesses.disabled.add(statement)
                checkpoint.restore()
                open_turns = 1
            elif is_open:
                self.settle()
            else:
                self.settle_if_heavier(_STAGE_SLOTS, _STAGE_DEPTH)

    def _outgrow(self, statement: tree.Statement) -> list[Path]:
        self.outgrow_if(TRUE, "turns", statement, statement.at)
        return []

    def _take(self, turn: Turn, left: list[Path]) -> bool | None:
        """None if no path gets to the end of the turn."""
        is_open = False

        def take() -> list[Path]:
            nonlocal is_open
            is_open = turn(left)
            if self.commit(self.path) is Outcome.OUTGROWN:
                raise Unreachable
            return [self.path]

        return is_open if self.on_each([self.path], take) else None

    def _repeat(self, statement: tree.Statement, turn: Turn, start: _Checkpoint, left: list[Path]) -> bool:
        """Compiles one turn for all, with a slot for whatever turns change. False if new objects outlive a turn."""
        flow = self.flow
        carried: dict[Location, Slot] = {}
        has_moved = start.path.has_moved
        while True:
            path = start.restore()
            first = {slot: value for location, slot in carried.items() if (value := flow.get(path, location))}
            flow.emit(path.cursor, partial(Assign, values=first))
            for location, slot in carried.items():
                flow.put(path, location, slot)
            path.known, path.has_moved = {}, has_moved
            head, head_label = path.copy(flow.new_cursor()), path.cursor.label
            if self._take(turn, left) is None:
                return True
            back = flow.settle([self.path], with_constants=True)
            changes = self._changes(head, back, start.cells)
            if changes is None:
                return False
            misfits = [
                each for each, value in changes.items() if each not in carried or not _fits(value, carried[each])
            ]
            for location in misfits:
                values = [changes[location], *filter(None, [flow.get(head, location)])]
                values += [build.integer(0)] * (location[1] == SIZE)  # later turns may go on shortening a list
                carried[location] = flow.temporary(location, values, is_unbounded=location[1] != SIZE)
            if not misfits and back.has_moved <= has_moved:
                flow.emit(back.cursor, partial(Assign, values={carried[each]: changes[each] for each in changes}))
                flow.end(back, Repeat((head_label,), self.here(statement.at)))
                return True
            has_moved |= back.has_moved

    def _changes(self, head: Path, back: Path, first_new_cell: int) -> dict[Location, Expr] | None:
        changes = {}
        for location in differences(back, head):
            old, new = self.flow.get(head, location), self.flow.get(back, location)
            if new is None or new is old or location[0] >= first_new_cell or (old is None and location[0] <= 0):
                continue
            has_new_object = any(c >= first_new_cell and not isinstance(self.cells[c].string, str) for c in new.targets)
            if has_new_object or (location[1] == SIZE and old and new.high > old.high):
                return None
            if old:
                changes[location] = new
        return changes


def _fits(value: Expr, slot: Slot) -> bool:
    return value.targets <= slot.targets
