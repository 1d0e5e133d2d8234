"""Paths of symbolic execution, and the graph that they leave behind.

A path keeps its effects as expressions until it is *settled*, which emits one assignment: a stage. Paths that have
parted but emitted nothing since share a cursor, and join into conditional expressions without any node.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from verij.checker.types import ArrayType
from verij.compiler.cells import SIZE, Cells, Location, zero
from verij.errors import Position
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr, Slot, blank, const, slots_of
from verij.program.graph import Assign, Branch, Node, Note
from verij.program.operators import DOUBLE, REF
from verij.program.text import Text

_MAX_FACTS = 400
_MAX_LAZY_DEPTH = 40


class Cursor:
    """A node that is yet to be emitted, and the paths among which the executions that get there are divided."""

    def __init__(self, label: int) -> None:
        self.label = label
        self.paths: list[Path] = []


class Path:
    __slots__ = ("apart", "cursor", "guard", "has_moved", "known", "pending", "settled")

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        cursor.paths.append(self)
        # Tells it from the others at its cursor: any two guards first differ in conditions that exclude each other.
        self.guard: tuple[Expr, ...] = ()
        self.settled: dict[Location, Expr] = {}  # constants and temporaries
        self.pending: dict[Location, Expr] = {}  # other expressions, which an assignment may outdate
        self.known: dict[Expr, Expr] = {}  # the constants that expressions are known to equal
        self.has_moved = False  # whether the heap may differ from the layout in more than values
        self.apart: tuple[tuple[Location, int], ...] = ()  # variables, each with the value that this path is for

    def copy(self, cursor: Cursor) -> Path:
        other = Path(cursor)
        other.guard, other.has_moved, other.apart = self.guard, self.has_moved, self.apart
        other.settled, other.pending, other.known = self.settled.copy(), self.pending.copy(), self.known.copy()
        return other

    def forget(self, location: Location) -> None:
        self.settled.pop(location, None)
        self.pending.pop(location, None)

    def items(self) -> list[tuple[Location, Expr]]:
        return [*self.settled.items(), *self.pending.items()]

    def decide(self, condition: Expr, depth: int = 3) -> Expr:
        """The condition, simplified by what is known here."""
        if found := self.known.get(condition):
            return found
        if depth and self.known and condition.op in ("not", "and", "or"):
            return build.apply(condition.op, *[self.decide(arg, depth - 1) for arg in condition.args])
        return condition

    def learn(self, condition: Expr, truth: bool) -> None:
        if condition.op == "not":
            return self.learn(condition.args[0], not truth)
        self.known[condition] = TRUE if truth else FALSE
        if condition.op == ("and" if truth else "or") and condition.depth < 20:
            for arg in condition.args:
                self.learn(arg, truth)
        elif condition.op == "eq" and condition.args[1].is_const and condition.args[1].sort is not DOUBLE:
            subject, value = condition.args
            if truth:
                self.known[subject] = value
            elif len(subject.targets) == 2:
                self.known[subject] = const(REF, min(subject.targets - value.targets))
        elif isinstance(condition, Slot):
            neighbour = condition.implies if truth else condition.follower
            if neighbour and neighbour not in self.known:
                self.learn(neighbour, truth)


class Flow:
    def __init__(self, cells: Cells, defaults: Mapping[Location, Expr], writable: Mapping[Location, Slot]) -> None:
        """A location that a path has not changed holds its default. Settling may assign the `writable` slots."""
        self.cells, self.defaults, self.writable = cells, defaults, writable
        self.nodes: dict[int, Node] = {}
        self.temporaries: set[Expr] = set()
        self.choices: set[Slot] = set()
        self.splits = 0  # how often paths have parted
        self.notes_moves = False  # whether a run must be able to follow each object
        self._labels = 0

    def new_cursor(self) -> Cursor:
        self._labels += 1
        return Cursor(self._labels - 1)

    def get(self, path: Path, location: Location) -> Expr | None:
        found = path.pending.get(location) or path.settled.get(location) or self.defaults.get(location)
        if found is None and isinstance(location[1], int) and location[0] > 0:
            type_ = self.cells[location[0]].type
            if isinstance(type_, ArrayType) and self.get(path, (location[0], SIZE)):
                return zero(type_.element)  # a new array's elements are not stored
        return found

    def put(self, path: Path, location: Location, value: Expr) -> None:
        if value is self.defaults.get(location):
            path.forget(location)
        elif value.op == "const" or (value in self.temporaries and location not in self.writable):
            path.pending.pop(location, None)
            path.settled[location] = value
        else:
            path.settled.pop(location, None)
            path.pending[location] = value

    def temporary(self, location: Location, values: Iterable[Expr], is_unbounded: bool = False) -> Slot:
        first, *others = values = list(values)
        key = location[1]
        span = min(each.low for each in values), max(each.high for each in values)
        name = getattr(key, "name", "size" if key == SIZE else "value")
        family = key if hasattr(key, "name") else object()
        slot = Slot(
            name,
            family,
            first.sort,
            None if is_unbounded else span,
            first.targets.union(*(each.targets for each in others)),
        )
        self.temporaries.add(slot)
        if any(map(self.is_chosen, values)):
            self.choices.add(slot)
        return slot

    def is_chosen(self, value: Expr) -> bool:
        """Whether the value depends on a choice in this step."""
        return not self.choices.isdisjoint(value.few_slots or ())

    def split(self, path: Path, condition: Expr) -> Path:
        """Returns the path on which the condition holds; the given one becomes the other."""
        self.splits += 1
        holding = path.copy(path.cursor)
        holding.guard += (condition,)
        holding.learn(condition, True)
        path.guard += (build.not_(condition),)
        path.learn(condition, False)
        return holding

    def condition(self, path: Path) -> Expr:
        """What tells the path from the others at its cursor."""
        others = [other.guard for other in path.cursor.paths if other is not path]
        path.guard = path.guard[: max((_common(path.guard, other) + 1 for other in others), default=0)]
        return build.all_of(path.guard)

    def emit(self, cursor: Cursor, make: Callable[[tuple[int, ...]], Node]) -> None:
        """Adds a node that all the paths at the cursor go through."""
        label, cursor.label = cursor.label, self.new_cursor().label
        self.nodes[label] = make((cursor.label,))

    def note(self, path: Path, kind: str, texts: tuple[Text, ...], numbers: tuple[Expr, ...], at: Position) -> None:
        condition = self.condition(path)
        self.emit(path.cursor, lambda after: Note(after, kind, condition, texts, numbers, at))

    def _divert(self, cursor: Cursor, condition: Expr) -> Cursor:
        taken = self.new_cursor()
        self.emit(cursor, lambda rest: Branch((taken.label, *rest), condition, (True,)))
        return taken

    def isolate(self, path: Path) -> None:
        """Gives the path a cursor of its own."""
        condition = self.condition(path)
        if len(path.cursor.paths) > 1:
            path.cursor.paths.remove(path)
            path.cursor = self._divert(path.cursor, condition)
            path.cursor.paths.append(path)
        path.guard = ()

    def end(self, path: Path, node: Node) -> None:
        self.isolate(path)
        self.nodes[path.cursor.label] = node

    def end_if(self, path: Path, condition: Expr, node: Node) -> None:
        self.nodes[self._divert(path.cursor, build.and_(self.condition(path), condition)).label] = node
        path.learn(condition, False)

    def fan_out(self, path: Path, selector: Expr, groups: list[list[int]]) -> list[Path]:
        """One node that leads to a path for each group of keys. The last group also takes all other values."""
        self.splits += 1
        self.isolate(path)
        paths = [path.copy(self.new_cursor()) for _ in groups]
        routes = [(key, each.cursor.label) for each, keys in zip(paths[:-1], groups, strict=False) for key in keys]
        successors = (*(label for _, label in routes), paths[-1].cursor.label)
        self.nodes[path.cursor.label] = Branch(successors, selector, tuple(key for key, _ in routes))
        return paths

    def join(self, paths: list[Path]) -> Path:
        by_cursor: dict[Cursor, Path] = {}
        for path in reversed(paths):
            later = by_cursor.get(path.cursor)
            by_cursor[path.cursor] = self._blend(path, later) if later else path
        return self.settle(list(by_cursor.values())) if len(by_cursor) > 1 else by_cursor[paths[0].cursor]

    def _blend(self, a: Path, b: Path) -> Path:
        shared = _common(a.guard, b.guard)
        prefix, selector = a.guard[:shared], a.guard[shared]
        changes = []
        for location in differences(a, b):
            mine, theirs = self.get(a, location), self.get(b, location)
            value = build.ite(selector, mine, theirs) if mine and theirs else mine or theirs
            changes.append((location, value))
        for location, value in changes:
            assert value is not None
            self.put(a, location, value)
        a.cursor.paths.remove(b)
        rivals = [other for other in a.cursor.paths if other is not a and other.guard[:shared] == prefix]
        for other in rivals:
            cut = max(_common(other.guard, a.guard), _common(other.guard, b.guard)) + 1
            other.guard = (*prefix, build.all_of(other.guard[shared:cut]), *other.guard[cut:])
        either = (build.or_(build.all_of(a.guard[shared:]), build.all_of(b.guard[shared:])),) if rivals else ()
        a.guard = prefix + either
        a.known = {fact: value for fact, value in a.known.items() if b.known.get(fact) is value}
        a.has_moved |= b.has_moved
        return a

    def settle(self, paths: list[Path], also: Mapping[Slot, Expr] | None = None, with_constants: bool = False) -> Path:
        """Emits the paths' pending assignments, and `also`, and goes on from one node as one path.

        A constant stays out of its state slot, to be folded further, unless `with_constants` is set.
        """
        first = paths[0]
        locations = dict.fromkeys(location for path in paths for location in path.pending)
        for other in paths[1:]:
            locations.update(dict.fromkeys(differences(first, other)))
        if with_constants:
            locations.update(dict.fromkeys(filter(self.writable.__contains__, first.settled)))
        stages: list[dict[Slot, Expr]] = [dict(also or {}) for _ in paths]
        holders: dict[tuple[Expr | None, ...], Expr] = {}
        # Gathered path by path: where thousands of paths meet, each has changed only a few slots.
        changes: dict[Location, list[tuple[int, Expr]]] = {each: [] for each in locations if each in self.writable}
        for index, path in enumerate(paths):
            for location, value in path.items() if changes else ():
                if location in changes:
                    changes[location].append((index, value))
        outcome: dict[Location, Expr] = {}
        for location, changed in changes.items():
            slot = self.writable[location]
            if all(value.targets <= slot.targets for _, value in changed):
                outcome[location] = holders[tuple([value for _, value in changed])] = slot
                for index, value in changed:
                    stages[index][slot] = value
        overwritten = frozenset().union(*stages)
        for location in locations:
            if location not in outcome:
                values = tuple([self.get(path, location) for path in paths])
                outcome[location] = self._holder(location, values, holders, stages, overwritten)
        self._meet(paths, stages)
        for location, value in outcome.items():
            self.put(first, location, value)
        facts = [
            (fact, value) for fact, value in first.known.items() if all(p.known.get(fact) is value for p in paths[1:])
        ]
        first.known = {
            fact: value
            for fact, value in facts[-_MAX_FACTS:]
            if not overwritten or (fact.few_slots is not None and overwritten.isdisjoint(fact.few_slots))
        }
        first.has_moved = any(path.has_moved for path in paths)
        return first

    def _holder(
        self,
        location: Location,
        values: tuple[Expr | None, ...],
        holders: dict[tuple[Expr | None, ...], Expr],
        stages: list[dict[Slot, Expr]],
        overwritten: frozenset[Slot],
    ) -> Expr:
        """What a location holds after settling. A missing value belongs to an object that its path does not have."""
        present = [value for value in values if value]
        value = present[0]
        if all(each is value for each in present) and (
            value.is_const or (len(present) == len(values) and self._can_wait(value, overwritten))
        ):
            return value
        # A field that holds the same number has lost the bound that a size needs.
        if values not in holders or (location[1] == SIZE and holders[values].high > max(each.high for each in present)):
            holders[values] = slot = self.temporary(location, present)
            for stage, each in zip(stages, values, strict=True):
                stage[slot] = each or blank(slot)
        return holders[values]

    def _can_wait(self, value: Expr, overwritten: frozenset[Slot]) -> bool:
        """Whether an expression is cheaper to repeat than to keep in a slot. A double never fits a diagram well."""
        if value.depth > (_MAX_LAZY_DEPTH if value.sort is DOUBLE else 2):
            return False
        slots = slots_of(value)
        is_cheap = len(slots) == 1 or value.sort is DOUBLE or (value.depth <= 1 and value.op == "tally")
        return is_cheap and overwritten.isdisjoint(slots)

    def _meet(self, paths: list[Path], stages: list[dict[Slot, Expr]]) -> None:
        for path, stage in zip(paths, stages, strict=True):
            self.isolate(path)
            if stage:
                self.emit(path.cursor, partial(Assign, values=stage))
            if path is not paths[0]:
                self.nodes[path.cursor.label] = Node((paths[0].cursor.label,))


def differences(a: Path, b: Path) -> list[Location]:
    """Where the two may hold different values, in an order that is the same in every run."""
    found: dict[Location, None] = {}
    for mine, theirs in ((a.settled, b.settled), (a.pending, b.pending)):
        if mine != theirs:
            found.update({location: None for location, value in mine.items() if theirs.get(location) is not value})
            if not theirs.keys() <= mine.keys():
                found.update({location: None for location in theirs if location not in mine})
    return list(found)


def _common(a: tuple[Expr, ...], b: tuple[Expr, ...]) -> int:
    for index, (mine, theirs) in enumerate(zip(a, b, strict=False)):
        if mine is not theirs:
            return index
    return min(len(a), len(b))
