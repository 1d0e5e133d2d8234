"""Where a state keeps its objects.

pinned  made by the constructor and reached through references that never change: fixed slots
owned   reached through one reference: its slots are part of that place, and it moves by value
pooled  shared: numbered in the order in which a breadth-first walk meets them
"""

from collections.abc import Hashable

from verij.checker import types
from verij.checker.symbols import Field
from verij.checker.types import ArrayType, ClassType, Type
from verij.compiler.cells import MODEL, SIZE, Cell, Location, is_sequence
from verij.compiler.guesses import Content
from verij.compiler.memory import Memory
from verij.compiler.processes import Process, processes_by_cell
from verij.compiler.survey import POOL, Survey, declared_type, member_family, owner_family, pinned_family
from verij.errors import LimitReached, Position
from verij.limits import watch
from verij.program import build
from verij.program.expressions import NULL, TRUE, Expr, Slot
from verij.program.operators import BOOL, REF
from verij.program.shape import STATIC_CELL

MAX_SLOTS = 200_000
_SMALL_RANGES = {types.BYTE: (-128, 127), types.SHORT: (-32768, 32767), types.CHAR: (0, 65535)}


class Home:
    """Room for one object."""

    def __init__(self, cell: int, name: str, alive: Expr, parent: Place | None, owner: Hashable) -> None:
        self.cell, self.name, self.parent, self.owner = cell, name, parent, owner
        self.alive = alive  # where this is false, all its slots are blank
        self.places: dict[object, Place] = {}


class Place:
    """Room for one value."""

    def __init__(self, home: Home | None, key: object, name: str, family: Hashable, alive: Expr) -> None:
        self.home, self.key, self.name, self.family, self.alive = home, key, name, family, alive
        self.value: Expr = NULL  # a constant, a slot, or for a size the tally of one flag for each element
        self.homes: dict[Type, Home] = {}  # for the objects that it owns
        self.is_constant = False  # pinned, and not expected to change
        self.uses_pool = False  # whether it, or something that it owns, can refer to a pooled object

    @property
    def top(self) -> Place:
        """The place in a pinned object or in the pool that it is part of."""
        return self.home.parent.top if self.home and self.home.parent else self


class Layout:
    def __init__(self, survey: Survey, constructed: Memory, at: Position) -> None:
        self.survey, self.guesses, self.cells = survey, survey.guesses, survey.cells
        self.homes: dict[int, Home] = {}
        self.defaults: dict[Location, Expr] = {}
        self.writable: dict[Location, Slot] = {}  # slots that can change without any object moving
        self.alive: dict[Expr, Expr] = {}  # for each state slot, the condition outside which it is blank
        self.roots: list[Place] = []  # the places of pinned objects that are not constant
        self.pool: list[Place] = []
        self.largest = 0  # the most elements in a list or array, or objects in a chain
        self._slots: list[Slot] = []
        self._late_slots: list[Slot] = []
        self._at = at
        self._structure: object = None  # of the slots that are being made
        self._processes = processes_by_cell(survey, constructed)
        seen: set[object] = set()
        for cell in survey.pinned:
            for key in constructed.keys(cell):
                if survey.constant(constructed, cell, key) is None and (value := constructed.load((cell, key))):
                    survey.note(constructed, pinned_family(cell, key), value, at, seen)
        survey.has_news = False
        pooled = sorted(self.guesses.pooled, key=types.qualified_name)
        self._pool_cells = [
            {type_: self.cells.add(Cell(type_)) for type_ in pooled} for _ in range(self.guesses.pool_size)
        ]
        self._pin(constructed, STATIC_CELL, "")
        self._structure = POOL
        for number, cells in enumerate(self._pool_cells if pooled else ()):
            place = Place(None, number, f"#{number}", POOL, TRUE)
            place.uses_pool = True
            self._fill_reference(place, {0}, cells, self._late_slots, [])
            self.pool.append(place)
        self.largest = max(self.largest, len(self.pool))
        # Lists that change their length come last: their ends, which are mostly blank, then cost a diagram nothing.
        self.state = _with_processes_together([*self._slots, *self._late_slots])

    def _pin(self, constructed: Memory, cell: int, name: str) -> None:
        home = self.homes[cell] = Home(cell, name, TRUE, None, cell)
        if is_sequence(self.cells[cell].type) and self.survey.constant(constructed, cell, SIZE) is None:
            self._structure = self._processes.get(cell) or object()
            self._fill_sequence(home, pinned_family(cell, SIZE), pinned_family(cell, 0), self._late_slots, [])
            self.roots += home.places.values()
            return
        keys = constructed.keys(cell)
        self.largest = max(self.largest, len(keys) - 1 if SIZE in keys[:1] else 0)
        for key in keys:
            place = Place(home, key, self._name(home, key), pinned_family(cell, key), TRUE)
            value = self.survey.constant(constructed, cell, key)
            if value is None:
                self.roots.append(place)
                self._structure = self._processes.get(cell) or object()
                self._fill(place, self._slots, [])
                continue
            place.is_constant = True
            self._enter(place, value)
            if value.sort is REF and value.value in self.survey.pinned and value.value not in self.homes:
                self._pin(constructed, value.value, place.name)

    def _name(self, home: Home, key: object) -> str:
        if isinstance(key, Field):
            return str(key) if key.is_static else f"{home.name}.{key.name}".lstrip(".")
        return "" if key == MODEL else f"{home.name}.size" if key == SIZE else f"{home.name}[{key}]"

    def _enter(self, place: Place, value: Expr) -> None:
        place.value = value
        if place.home:
            place.home.places[place.key] = place
            self.defaults[place.home.cell, place.key] = value

    def _keep(self, slot: Slot, alive: Expr, slots: list[Slot]) -> Slot:
        watch().poll()
        slots.append(slot)
        slot.structure = self._structure
        self.alive[slot] = alive
        if len(self.alive) > MAX_SLOTS:
            message = f"a state has more than {MAX_SLOTS:,} values; the last is {slot.name}"
            raise LimitReached("state-limit", message, self._at, "make the model's arrays and lists smaller")
        return slot

    def _fill(self, place: Place, slots: list[Slot], outer: list[Type], may_write: bool = True) -> None:
        """`outer` holds the classes of the objects that own the place."""
        content = self.guesses.contents[place.family]
        if content.sample is None:
            owned = sorted(content.classes - self.guesses.pooled, key=types.qualified_name)
            depths = self.guesses.depths
            cells = {
                each: self.cells.add(Cell(each)) for each in owned if outer.count(each) < depths[place.top.family, each]
            }
            shared = [numbers[each] for each in content.classes & self.guesses.pooled for numbers in self._pool_cells]
            fixed = [
                self.cells.string(each).value if isinstance(each, str) else each
                for each in sorted(content.fixed, key=str)
            ]
            place.uses_pool = bool(shared)
            self._fill_reference(place, {*fixed, *shared}, cells, slots, outer)
            may_write &= not content.classes
        elif content.varies:
            self._enter(
                place,
                self._keep(
                    Slot(place.name, _shared(place.family), content.sample.sort, self._span(place)), place.alive, slots
                ),
            )
        else:
            self._enter(place, content.sample)
        if may_write and place.home and isinstance(place.value, Slot):
            self.writable[place.home.cell, place.key] = place.value

    def _span(self, place: Place) -> tuple[int, int] | None:
        assert place.home is not None
        type_ = self.cells[place.home.cell].type
        declared = type_.element if isinstance(type_, ArrayType) else declared_type(place.family)
        return _SMALL_RANGES.get(declared) if isinstance(declared, types.Primitive) else None

    def _fill_reference(
        self, place: Place, others: set[int], cells: dict[Type, int], slots: list[Slot], outer: list[Type]
    ) -> None:
        targets = frozenset({*others, *cells.values()} or {0})
        tag = Slot(place.name, place.family, REF, None, targets)
        self._enter(place, self._keep(tag, place.alive, slots) if len(targets) > 1 else build.reference(min(targets)))
        for type_, cell in cells.items():
            is_there = build.equal(place.value, build.reference(cell))
            alive = is_there if cell != min(targets) else build.and_(place.alive, is_there)
            owner = owner_family(self.guesses, place.family, type_)
            name = place.name if len(cells) == 1 else f"{place.name}({type_})"
            home = place.homes[type_] = self.homes[cell] = Home(cell, name, alive, place, owner)
            self.largest = max(self.largest, outer.count(type_) + 1)
            if is_sequence(type_):
                families = member_family(owner, type_, SIZE), member_family(owner, type_, 0)
                self._fill_sequence(home, *families, slots, [*outer, type_])
            else:
                assert isinstance(type_, ClassType)
                for field in type_.symbol.instance_fields:
                    member = Place(home, field, self._name(home, field), member_family(owner, type_, field), alive)
                    self._fill(member, slots, [*outer, type_])
            place.uses_pool |= any(each.uses_pool for each in home.places.values())

    def _fill_sequence(
        self, home: Home, sizes: Hashable, elements: Hashable, slots: list[Slot], outer: list[Type]
    ) -> None:
        content: Content = self.guesses.contents[sizes]
        size = Place(home, SIZE, self._name(home, SIZE), sizes, home.alive)
        home.places[SIZE] = size
        self.largest = max(self.largest, content.capacity)
        flags: list[Slot] = []
        for index in range(content.capacity):
            alive = home.alive
            if content.varies:
                # One flag for each element, so that a test for one stays beside its slots.
                alive = flag = self._keep(Slot(f"{size.name} > {index}", (sizes, index), BOOL), home.alive, slots)
                if flags:
                    flag.implies, flags[-1].follower = flags[-1], flag
                flags.append(flag)
            element = Place(home, index, self._name(home, index), elements, alive)
            self._fill(element, slots, outer, may_write=not content.varies)
            size.uses_pool |= element.uses_pool
        self._enter(size, build.tally(flags) if content.varies else build.integer(content.capacity))


def _with_processes_together(slots: list[Slot]) -> tuple[Slot, ...]:
    groups: dict[object, dict[object, list[Slot]]] = {}
    for slot in slots:
        group = slot.structure.leader if isinstance(slot.structure, Process) else slot
        groups.setdefault(group, {}).setdefault(slot.structure, []).append(slot)
    return tuple(slot for group in groups.values() for structure in group.values() for slot in structure)


def _shared(family: Hashable) -> Hashable:
    """One family for a field in all the objects of its class."""
    return family[-1] if isinstance(family, tuple) and isinstance(family[-1], Field) else family
