"""The bookkeeping of symbolic execution: the current path, variables, checks, and where paths part and join."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence

from verij.checker import tree
from verij.checker.model import CheckedModel
from verij.checker.symbols import ClassSymbol, Local
from verij.compiler.cells import Cells, Location, is_enum, is_plain
from verij.compiler.guesses import Guess, Guesses
from verij.compiler.layout import Layout
from verij.compiler.memory import Memory
from verij.compiler.packing import Outcome, commit
from verij.compiler.paths import Flow, Path
from verij.errors import Position
from verij.program import build
from verij.program.expressions import FALSE, NULL, TRUE, Expr, const
from verij.program.graph import Fail, Node, Outgrow, Program
from verij.program.operators import INT, REF
from verij.program.passes import assemble
from verij.program.shape import STATIC_CELL
from verij.program.text import Shown, Text

_MAX_STRANDS = 64  # paths kept apart because objects are in transit
_MAX_BLENDED_CASES = 4
_MAX_COPIES = 4096  # of one piece of code, for the values of choices
_MAX_INDEX_CASES = 40  # for an index that comes from the state
_MAX_STATE_COPIES = 200


class Unreachable(Exception):
    """The current path has ended."""


class Exit:
    """The paths that have jumped to a label."""

    def __init__(self, scope: int, result: Location | None) -> None:
        self.scope, self.result = scope, result
        self.paths: list[Path] = []


class Executor(ABC):
    def __init__(self, model: CheckedModel, guesses: Guesses, cells: Cells, layout: Layout | None) -> None:
        """Without a layout, the heap starts empty: this is the constructor."""
        self.model, self.guesses, self.cells, self.layout = model, guesses, cells, layout
        self.flow = Flow(cells, layout.defaults if layout else {}, layout.writable if layout else {})
        self.flow.notes_moves = model.has_traffic
        self.memory = Memory(self.flow, Path(self.flow.new_cursor()))
        self.call_site = self.statement_at = model.symbol.syntax.at  # the innermost ones in the model's own code
        self.depth = 1  # of calls
        self.scope: list[Location] = []
        self.exits: dict[tree.Label, Exit] = {}
        self.held = 0  # how many operands wait in the store
        self.copies = 1  # how many times the current code is being compiled, for different values
        self.largest = layout.largest if layout else 0  # the most elements that a loop may go through
        self.is_controlling = False
        self._collected_at = 64

    @abstractmethod
    def value(self, expression: tree.Expression) -> Expr:
        """It holds only until the path is next settled, unless it is put into the store. Void gives null."""

    @abstractmethod
    def run(self, statement: tree.Statement, path: Path) -> list[Path]:
        """The paths on which the statement completes."""

    @abstractmethod
    def use_class(self, symbol: ClassSymbol) -> None:
        """Java would initialise the class here."""

    @property
    def path(self) -> Path:
        return self.memory.path

    def program(self) -> Program:
        assert self.layout is not None
        return assemble(self.flow.nodes, 0, self.layout.state)

    def here(self, at: Position) -> Position:
        return self.call_site if at.source.is_library else at

    # Variables and operands live in the path's store, where settling and committing keep them up to date.

    def variable(self, local: Local) -> Location:
        return -self.depth, local

    def declare(self, local: Local, value: Expr | None) -> Location:
        self.scope.append(location := self.variable(local))
        if value:
            self.flow.put(self.path, location, value)
        return location

    def release(self, paths: Iterable[Path], height: int) -> None:
        """Takes the variables above a height of the scope out of the paths."""
        ended = self.scope[height:]
        for path in paths if ended else ():
            for location in ended:
                path.forget(location)
            path.apart = tuple([tag for tag in path.apart if tag[0] not in ended]) if path.apart else ()

    def hold(self, value: Expr | None = None) -> Location:
        self.held += 1
        if value:
            self.flow.put(self.path, (0, self.held), value)
        return 0, self.held

    def fetch(self, location: Location) -> Expr:
        return self.memory.load(location) or NULL

    def let_go(self, paths: Iterable[Path], height: int) -> None:
        for path in paths:
            for number in range(height + 1, self.held + 1):
                path.forget((0, number))
        self.held = height

    def values(self, expressions: Sequence[tree.Expression]) -> list[Expr]:
        if len(expressions) < 2:
            return [self.value(each) for each in expressions]
        height = self.held
        held = [self.hold(self.value(each)) for each in expressions[:-1]]
        last = self.value(expressions[-1])
        found = [*map(self.fetch, held), last]
        self.let_go([self.path], height)
        return found

    # Checks

    def end_if(self, condition: Expr, node: Callable[[], Node]) -> None:
        condition = self.path.decide(condition)
        if condition is TRUE:
            self.flow.end(self.path, node())
            raise Unreachable
        if condition is not FALSE:
            self.flow.end_if(self.path, condition, node())

    def fail_if(self, condition: Expr, exception: str, message: Text, at: Position) -> None:
        if condition is not FALSE:
            self.end_if(condition, lambda: Fail((), self.here(at), exception, message))

    def outgrow_if(self, condition: Expr, kind: str, subject: Hashable, at: Position, name: str = "") -> None:
        self.end_if(condition, lambda: Outgrow((), self.here(at), Guess(kind, subject, name)))

    def non_null(self, reference: Expr, use: str, at: Position) -> Expr:
        if 0 not in reference.targets:
            return reference
        self.fail_if(build.equal(reference, NULL), "NullPointerException", (f"null has no {use}",), at)
        return build.narrow(reference, reference.targets - {0})

    def check_index(self, index: Expr, length: Expr, exception: str, at: Position) -> None:
        is_outside = build.or_(build.less(index, build.integer(0)), build.at_most(length, index))
        if index.low >= length.high or index.high < 0:
            is_outside = TRUE
        self.fail_if(
            is_outside,
            exception,
            ("Index ", Shown(index, "int"), " out of bounds for length ", Shown(length, "int")),
            at,
        )

    # Parting and joining

    def settle(self) -> None:
        self._collect_garbage(self.path)
        self.flow.settle([self.path])

    def settle_if_heavier(self, slots: int, depth: int) -> None:
        """Ends the stage if it has come to read many slots: a diagram for it would be large."""
        path, read = self.path, set[Expr]()
        for value in (*path.pending.values(), *(path.guard if len(path.cursor.paths) > 1 else ())):
            if value.args:
                read.update(value.few_slots or ())
                if value.few_slots is None or len(read) > slots or value.depth > depth:
                    return self.settle()

    def commit(self, path: Path) -> Outcome:
        if not path.has_moved or self.layout is None:
            return Outcome.DONE
        self.memory.path = path
        return commit(self.layout, self.memory, self.statement_at)

    def gather(self, paths: list[Path], completely: bool = False) -> list[Path]:
        """Joins the paths, except those that are better compiled apart for a little longer."""
        if len(paths) < 2:
            return paths
        groups: dict[object, list[Path]] = {}
        for path in paths:
            outcome = self.commit(path)
            is_in_transit = outcome is Outcome.SHARED and len(paths) <= _MAX_STRANDS
            if outcome is not Outcome.OUTGROWN:
                groups.setdefault(None if completely else path if is_in_transit else path.apart, []).append(path)
        joined = [self.flow.join(group) for group in groups.values()]
        for path in joined:
            self._collect_garbage(path)
        return joined

    def resume(self, paths: list[Path]) -> None:
        """Goes on with all the paths as one."""
        joined = self.gather(paths, completely=True)
        if not joined:
            raise Unreachable
        (self.memory.path,) = joined

    def _collect_garbage(self, path: Path) -> None:
        if len(path.settled) + len(path.pending) < 2 * self._collected_at:
            return
        homes = self.layout.homes if self.layout else {STATIC_CELL: None}
        self.memory.path = path
        roots = [value for (cell, _), value in path.items() if cell <= 0 or cell in homes]
        alive = self.memory.reachable(roots, homes)
        for location, _ in path.items():
            if location[0] > 0 and location[0] not in homes and location[0] not in alive:
                path.forget(location)
        self._collected_at = max(len(path.settled) + len(path.pending), 64)

    def split(self, condition: Expr) -> tuple[list[Path], list[Path]]:
        """The current path where the condition holds, and where it does not."""
        path = self.path
        condition = path.decide(condition)
        if condition.is_const:
            return ([path], []) if condition is TRUE else ([], [path])
        return [self.flow.split(path, condition)], [path]

    def cases(self, subject: Location, groups: list[list[int]]) -> list[Path | None]:
        """A path for each group of values of the subject that is possible. The last group takes all other values."""
        if len(groups) > _MAX_BLENDED_CASES and not self.fetch(subject).is_const:
            self.settle()
        selector = self.fetch(subject)
        paths: list[Path | None] = []
        if len(groups) > _MAX_BLENDED_CASES and not selector.is_const:
            paths += self.flow.fan_out(self.path, selector, groups)
        else:
            rest = [self.path]
            for keys in groups[:-1]:
                matches = build.any_of(build.equal(selector, const(selector.sort, key)) for key in keys)
                taken, rest = self.split(matches) if rest else ([], [])
                paths.append(taken[0] if taken else None)
            paths.append(rest[0] if rest else None)
        for path, keys in zip(paths, groups, strict=True):
            if path and len(keys) == 1 and not selector.is_const:
                path.known[selector] = const(selector.sort, keys[0])
        return paths

    def bind(self, local: Local, value: Expr) -> list[Path]:
        """Declares a variable. If it selects an object or element, the code in its scope is compiled for each value,
        which keeps each copy to the few slots it really touches."""
        location = self.declare(local, value)
        if value.is_const or local.at.source.is_library or local in self.guesses.disabled:
            return [self.path]
        is_chosen = self.flow.is_chosen(value)
        keys: Sequence[int] = ()
        if value.sort is REF and is_chosen and self.count_objects(value) > 1:
            keys = sorted(value.targets)
        elif value.sort is INT and local.is_index:
            keys = range(max(value.low, -1), min(value.high, self.largest) + 1)
        is_few = len(keys) <= min(_MAX_INDEX_CASES, _MAX_STATE_COPIES // self.copies)
        if len(keys) < 2 or not (self.may_copy(len(keys)) if is_chosen else is_few):
            return [self.path]
        if value.sort is INT:
            is_below, is_above = build.less(value, build.integer(keys[0])), build.less(build.integer(keys[-1]), value)
            self.outgrow_if(build.or_(is_below, is_above), "cases", local, local.at)
        paths = []
        for path, key in zip(self.cases(location, [[key] for key in keys]), keys, strict=True):
            if path:
                self.flow.put(path, location, const(value.sort, key))
                path.apart += ((location, key),)
                paths.append(path)
        return paths

    def count_objects(self, reference: Expr) -> int:
        """How many of its targets are objects that can change."""
        return sum(
            1
            for cell in reference.targets
            if cell and not is_plain(self.cells[cell].type) and not is_enum(self.cells[cell].type)
        )

    def may_copy(self, times: int) -> bool:
        return self.copies == 1 or self.copies * times <= _MAX_COPIES

    def on_each(self, paths: list[Path], action: Callable[[], list[Path]]) -> list[Path]:
        """Does something from each path, and returns all the paths that result."""
        results: list[Path] = []
        held, scope, depth, copies, call_site = self.held, len(self.scope), self.depth, self.copies, self.call_site
        is_controlling = self.is_controlling
        self.copies *= len(paths)
        for path in paths:
            self.memory.path = path
            try:
                results += action()
            except Unreachable:
                self.held, self.depth, self.call_site, self.is_controlling = held, depth, call_site, is_controlling
                self.scope[scope:] = [location for location in self.scope[scope:] if location[0] == -depth]
        self.copies = copies
        return results
