"""Committing: moves objects to the places where the layout expects them, so that equal states get equal slots."""

from collections import defaultdict
from enum import Enum
from itertools import pairwise

from verij.checker import types
from verij.checker.types import Type
from verij.compiler.cells import SIZE, Cell, Location, is_plain, is_sequence
from verij.compiler.guesses import Guess
from verij.compiler.layout import Home, Layout, Place
from verij.compiler.memory import Memory
from verij.compiler.survey import ELEMENTS
from verij.errors import Position
from verij.limits import watch
from verij.program import build
from verij.program.expressions import FALSE, NULL, TRUE, Expr, Slot, blank
from verij.program.graph import Outgrow
from verij.program.operators import REF

MOVES = "moves"  # a note whose numbers are pairs: an object's cell or null, and the cell that it goes to
_MAX_TREE_HOMES = 16  # a deeper tree needs exponentially many, and goes into the pool instead


class Outcome(Enum):
    DONE = "done"
    SHARED = "shared"  # an owned object is in two places, as in the middle of a swap
    LATER = "later"  # only the end of the step can do it, or the layout is out of date
    OUTGROWN = "outgrown"  # the path has ended


def commit(layout: Layout, memory: Memory, at: Position, is_final: bool = False, is_first: bool = False) -> Outcome:
    """`is_first` packs what the constructor has made."""
    places = layout.roots if is_first else _changed_places(layout, memory, at)
    if layout.survey.has_news:
        return Outcome.LATER
    if not (places or is_final):
        memory.path.has_moved = False
        return Outcome.DONE
    uses_pool = any(place.uses_pool or place.top.home is None for place in places)
    if uses_pool and not is_final:
        return Outcome.LATER
    if uses_pool or is_first:
        pinned = set(places)
        places = [place for place in layout.roots if place.uses_pool or place in pinned] + places
    if not is_final and at in layout.guesses.disabled:
        return Outcome.SHARED
    packing = _Packing(layout, memory, at, is_first)
    for place in _outermost(places):
        if place.top.home is not None or not uses_pool:
            packing.pack_in_place(place)
    for index, place in enumerate(layout.pool if uses_pool or is_first else ()):
        packing.pack(place, packing.queue[index], TRUE)
    if is_final or not packing.is_surely_shared():
        return packing.emit(is_final)
    return Outcome.SHARED


def _changed_places(layout: Layout, memory: Memory, at: Position) -> list[Place]:
    found: dict[Place, None] = {}
    seen: set[object] = set()
    for (cell, key), value in memory.path.items():
        home, slot = layout.homes.get(cell), layout.writable.get((cell, key))
        if home is None or (slot and value.targets <= slot.targets):
            continue
        place = home.places.get(key) or home.places[SIZE]
        if place.is_constant and place.key == key:
            layout.survey.loosen(place.family)
        if isinstance(key, int):
            if key >= memory.size(build.reference(cell)).high:
                found[place] = None
                continue
            family = home.places[SIZE].family
            assert isinstance(family, tuple)
            layout.survey.note(memory, (*family[:-1], ELEMENTS), value, at, seen)
        else:
            layout.survey.note(memory, place.family, value, at, seen)
        found[place] = None
    return list(found)


def _above(place: Place) -> list[Place]:
    """The places whose packing includes this one's."""
    found = []
    while place.home:
        found += [place.home.places[SIZE]] if isinstance(place.key, int) else []
        if place.home.parent is None:
            break
        found.append(place := place.home.parent)
    return found


def _homes_under(place: Place) -> list[Home]:
    found = list(place.homes.values())
    for home in found:  # it grows meanwhile
        found += [inner for member in home.places.values() for inner in member.homes.values()]
    return found


def _outermost(places: list[Place]) -> list[Place]:
    all_of_them = dict.fromkeys(places)
    return [place for place in all_of_them if not any(each in all_of_them for each in _above(place))]


class _Packing:
    def __init__(self, layout: Layout, memory: Memory, at: Position, is_first: bool) -> None:
        self.layout, self.memory, self.at, self.is_first = layout, memory, at, is_first
        self.cells, self.decide = memory.cells, memory.path.decide
        self.values: dict[Slot, Expr] = {}
        self.packed: list[Location] = []
        self.overwritten: dict[int, Home] = {}
        self.claims: defaultdict[int, list[tuple[Expr, int]]] = defaultdict(list)  # where each object goes, and when
        self.outgrown: defaultdict[Guess, list[Expr]] = defaultdict(list)
        self.moves: list[Expr] = []
        self.queue = [NULL] * len(layout.pool)  # the shared objects in the order met
        self._depth_guesses: dict[tuple[Place, Type], Guess] = {}
        self.is_queued = [FALSE] * len(layout.pool)

    def pack_in_place(self, place: Place) -> None:
        assert place.home is not None
        owner = build.reference(place.home.cell)
        if place.key == SIZE:
            self._pack_sequence(place.home, owner, TRUE)
        else:
            guard = place.alive if place.alive is not place.home.alive else TRUE
            self.pack(place, self.memory.flow.get(self.memory.path, (place.home.cell, place.key)), guard)

    def pack(self, place: Place, value: Expr | None, guard: Expr) -> None:
        """Outside `guard`, the place must become blank."""
        if place.home:
            self.packed.append((place.home.cell, place.key))
        while value and value.op == "ite" and build.and_(guard, value.args[0]) in (guard, FALSE):
            value = value.args[1 if build.and_(guard, value.args[0]) is guard else 2]
        if self.decide(guard) is FALSE:
            value = None
        if place.value.sort is REF:
            value = self._pack_reference(place, value and self.memory.constant_strings(value, self.at), guard)
        if isinstance(slot := place.value, Slot):
            empty = blank(slot)
            is_blank_anyway = value and self.layout.alive.get(value) is guard and blank(value) is empty
            self.values[slot] = (
                value if value and is_blank_anyway else build.ite(self.decide(guard), value or empty, empty)
            )

    def _pack_reference(self, place: Place, value: Expr | None, guard: Expr) -> Expr | None:
        by_class: defaultdict[Type, list[int]] = defaultdict(list)
        tags: dict[int, Expr] = {}
        for cell in sorted(value.targets) if value else ():
            if self.layout.survey.is_fixed(cell):
                tags[cell] = build.reference(cell)
            else:
                by_class[self.cells[cell].type].append(cell)
        for type_, home in place.homes.items():
            if type_ not in by_class:
                self._pack_object(home, None, FALSE)
        if value is None:
            return None
        for type_ in sorted(by_class, key=types.qualified_name):
            cells = by_class[type_]
            source, holds = build.narrow(value, frozenset(cells)), build.and_(guard, build.is_among(value, cells))
            tag = blank(place.value)
            if type_ in place.homes:
                home = place.homes[type_]
                tag = build.reference(home.cell)
                self._claim(home, source, holds)
                self._pack_object(home, source, holds)
            elif type_ in self.layout.guesses.pooled:
                tag = self._enqueue(type_, source, holds)
            else:
                self.outgrown[self._too_deep(place.top, type_)].append(holds)
            tags.update(dict.fromkeys(cells, tag))
        return value if all(tag.value == cell for cell, tag in tags.items()) else build.case(value, tags)

    def _too_deep(self, top: Place, type_: Type) -> Guess:
        if (top, type_) not in self._depth_guesses:
            nested = sum(self.cells[home.cell].type == type_ for home in _homes_under(top))
            is_chain = nested <= max(self.layout.guesses.depths[top.family, type_], _MAX_TREE_HOMES)
            self._depth_guesses[top, type_] = Guess(
                "depth" if is_chain else "tree", (top.family, type_), top.name, nested
            )
        return self._depth_guesses[top, type_]

    def _claim(self, home: Home, source: Expr, holds: Expr) -> None:
        type_ = self.cells[home.cell].type
        for cell in sorted(source.targets) if not is_plain(type_) and type_ not in self.layout.guesses.pooled else ():
            self.claims[cell].append((build.and_(holds, build.equal(source, build.reference(cell))), home.cell))

    def _pack_object(self, home: Home, source: Expr | None, guard: Expr) -> None:
        watch().poll()
        self.overwritten[home.cell] = home
        if source:
            self._follow(source, guard, home.cell)
        origin = self.layout.homes.get(source.value) if source and source.is_const else None
        is_alike = origin and (origin.owner == home.owner or not is_sequence(self.cells[home.cell].type))
        if origin and is_alike and origin.alive is guard:
            guard = TRUE  # the source is blank whenever the target must be, so this is a plain copy
        if SIZE in home.places:
            self._pack_sequence(home, source, guard)
            return
        for key, place in home.places.items():
            self.pack(place, source and self._read(source, key), guard)

    def _follow(self, source: Expr, guard: Expr, target: int) -> None:
        type_ = self.cells[target].type
        if self.memory.flow.notes_moves and not (is_plain(type_) or is_sequence(type_)):
            self.moves += [build.ite(guard, source, NULL), build.reference(target)]

    def _read(self, source: Expr, key: object) -> Expr | None:
        """Without folding in what is known: a slot that is copied whole costs a diagram least."""
        flow, path = self.memory.flow, self.memory.path
        values = {cell: value for cell in source.targets if (value := flow.get(path, (cell, key)))}
        return build.case(source, values) if values else None

    def _pack_sequence(self, home: Home, source: Expr | None, guard: Expr) -> None:
        size = (source and self._read(source, SIZE)) or build.integer(0)
        place = home.places[SIZE]
        self.packed.append((home.cell, SIZE))
        capacity = len(home.places) - 1
        too_long = build.and_(guard, build.less(build.integer(capacity), size))
        self.outgrown[Guess("capacity", place.family, home.name)].append(too_long)
        for index in range(capacity):
            is_there = guard
            if place.value.op == "tally":
                is_there = build.and_(guard, build.less(build.integer(index), size))
                flag = place.value.args[index]
                assert isinstance(flag, Slot)
                self.values[flag] = is_there if is_there is flag or self.decide(is_there) is not FALSE else FALSE
            self.pack(home.places[index], source and self._read(source, index), is_there)

    def _enqueue(self, type_: Type, source: Expr, holds: Expr) -> Expr:
        """The pool's cell for a shared object, which takes the next free one when it is first met."""
        matches = [build.equal(queued, source) for queued in self.queue]
        is_new = build.and_(holds, build.not_(build.any_of(matches)))
        self.outgrown[Guess("pool", None, str(type_))].append(build.and_(is_new, self.is_queued[-1]))
        tag = build.reference(self.layout.pool[-1].homes[type_].cell)
        for index in reversed(range(len(self.queue))):
            is_next = build.and_(build.not_(self.is_queued[index]), self.is_queued[index - 1] if index else TRUE)
            takes = build.and_(is_new, is_next)
            self.queue[index] = build.ite(takes, source, self.queue[index])
            self.is_queued[index] = build.or_(self.is_queued[index], takes)
            tag = build.ite(
                build.or_(matches[index], takes), build.reference(self.layout.pool[index].homes[type_].cell), tag
            )
        return tag

    def _rivals(self, cell: int) -> list[Expr]:
        """The conditions under which each of the places holds the object, its present home included if it stays."""
        home = self.layout.homes.get(cell)
        stays = [home.alive] if home and cell not in self.overwritten else []
        return [
            each for each in map(self.decide, [*stays, *(when for when, _ in self.claims[cell])]) if each is not FALSE
        ]

    def is_surely_shared(self) -> bool:
        for cell in self.claims:
            rivals = self._rivals(cell)
            if len(rivals) > 1 and self.cells[cell].type in self.layout.guesses.disabled:
                return True
            if any(build.and_(a, b) in (a, b) for a, b in pairwise(rivals)):
                return True
        return False

    def emit(self, is_final: bool) -> Outcome:
        flow, path = self.memory.flow, self.memory.path
        for cell in self.claims:
            type_, taken = self.cells[cell].type, FALSE
            guess = Guess("shared", type_) if is_final else Guess("commit", (self.at, type_))
            for rival in self._rivals(cell):
                self.outgrown[guess].append(build.and_(taken, rival))
                taken = build.or_(taken, rival)
        # Sharing first: a cycle of objects also looks like a chain that is too long.
        for guess in sorted(self.outgrown, key=lambda guess: guess.kind not in ("shared", "commit")):
            condition = path.decide(build.any_of(map(self.decide, self.outgrown[guess])))
            if condition is TRUE:
                flow.end(path, Outgrow((), self.at, guess))
                return Outcome.OUTGROWN
            if condition is not FALSE:
                flow.end_if(path, condition, Outgrow((), self.at, guess))
        kept = [] if is_final else self._relocated_variables()
        if self.moves:
            flow.note(path, MOVES, (), tuple(self.moves), self.at)
        homes = self.layout.homes
        packed = set(self.packed)
        for location, _ in path.items():
            home = homes.get(location[0])
            if self.is_first or home is None or location in packed or location[1] not in home.places:
                path.forget(location)
        for location, value in kept:
            flow.put(path, location, value)
        changes = {slot: value for slot, value in self.values.items() if value is not slot}
        flow.settle([path], changes, with_constants=is_final)
        path.known.update({slot: value for slot, value in changes.items() if value is FALSE})
        path.has_moved = False
        return Outcome.DONE

    def _relocated_variables(self) -> list[tuple[Location, Expr]]:
        """The variables and the objects that only they reach, with every reference following its object's move."""
        memory, homes = self.memory, self.layout.homes
        kept = [(location, value) for location, value in memory.path.items() if location[0] <= 0]
        moved: dict[int, Expr] = {}

        def destination(cell: int) -> Expr:
            home = homes.get(cell)
            if (home and cell not in self.overwritten) or self.layout.survey.is_fixed(cell):
                return build.reference(cell)
            options = []
            for when, target in self.claims.get(cell, ()):
                if self.decide(when) is TRUE or (home and when is home.alive):
                    return build.reference(target)
                options.append((self.decide(when), build.reference(target)))
            found = build.reference(self.cells.add(Cell(self.cells[cell].type)) if home else cell)
            if home:
                self._follow(build.reference(cell), TRUE, found.value)
            members = [(key, memory.flow.get(memory.path, (cell, key))) for key in memory.keys(cell)]
            kept.extend(((found.value, key), value) for key, value in members if value)
            for when, other in options:
                found = build.ite(when, other, found)
            return found

        for index, (location, value) in enumerate(kept):  # it grows meanwhile
            for cell in sorted(value.targets - moved.keys()):
                moved[cell] = destination(cell)
            if any(moved[cell].value != cell for cell in value.targets):
                kept[index] = location, build.case(value, {cell: moved[cell] for cell in value.targets})
        return kept
