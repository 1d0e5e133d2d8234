"""Names for the values of a state that hold in any layout, as docs/formats.md defines them."""

import json
from collections import deque

from verij.checker import types
from verij.errors import stale
from verij.model import Model
from verij.program import build
from verij.program.expressions import FALSE, NULL, TRUE, Expr, Slot, const
from verij.program.operators import BOOL, DOUBLE, LONG, REF, to_bits
from verij.program.shape import NULL_CELL, STATIC_CELL, Shape

# A start ("this", "static" or "#3" for a shared object), then field names, indices, "(Class)" where a reference
# can hold several, and last perhaps "has 3" for whether a list has that index.
Path = tuple[str | int, ...]


def pooled_classes(model: Model) -> list[str]:
    return sorted(map(types.qualified_name, model.guesses.pooled))


def slot_paths(shape: Shape) -> tuple[dict[Slot, Path], dict[int, Path]]:
    """The path of each slot, and that of each cell."""
    homes: dict[int, Path] = {shape.root: ("this",), STATIC_CELL: ("static",)}
    homes |= {
        cell: (f"#{number}", f"({shape.cells[cell].qualified_name})")
        for number, cells in enumerate(shape.shared)
        for cell in cells
    }
    slots: dict[Slot, Path] = {
        tag: (f"#{number}",) for number, tag in enumerate(shape.shared_tags) if isinstance(tag, Slot)
    }
    waiting = deque(homes)
    while waiting:
        cell = shape.cells[owner := waiting.popleft()]
        flags = cell.size.args if cell.size else ()
        slots |= {flag: (*homes[owner], f"has {index}") for index, flag in enumerate(flags) if isinstance(flag, Slot)}
        for member in cell.members:
            path = (*homes[owner], member.name)
            if isinstance(member.value, Slot):
                slots[member.value] = path
            for target in sorted(member.value.targets & shape.cells.keys() - homes.keys()):
                if member.value.is_const or target not in shape.pinned:
                    homes[target] = (
                        path if member.value.is_const else (*path, f"({shape.cells[target].qualified_name})")
                    )
                    waiting.append(target)
    return slots, homes


def target_name(shape: Shape, homes: dict[int, Path], cell: int, holder: Path) -> str:
    """JSON for null or a string, "(Class)" for an object that belongs here, "=" and its path for another."""
    if cell == NULL_CELL or cell in shape.strings:
        return json.dumps(shape.strings.get(cell))
    return str(homes[cell][-1]) if homes[cell][:-1] == holder else "=" + json.dumps(homes[cell])


class Observer:
    """Reads paths in the model's present compilation."""

    def __init__(self, model: Model, shared_classes: list[str]) -> None:
        if pooled_classes(model) != shared_classes:
            model.guesses.pooled = {_class_named(model, name) for name in shared_classes}
            model.forget_compilation()
        self._shape = model.compilation().shape
        self._members = {
            number: {each.name: each.value for each in cell.members} for number, cell in self._shape.cells.items()
        }

    def number(self, path: Path, values: list[str] | None) -> tuple[Expr, Expr]:
        """The number at a path, and the condition that a reference or double is among the listed values."""
        value, exists = self._follow(path)
        if value is None:
            return const(LONG, 0), TRUE
        if values is None:
            wide = (
                build.ite(value, const(LONG, 1), const(LONG, 0))
                if value.sort is BOOL
                else value
                if value.sort is LONG
                else build.apply("long", value)
            )
            return self._or_zero(wide, exists, value), TRUE
        if value.sort is DOUBLE:
            bits = build.apply("doubleToLongBits", value)
            matches = [build.equal(bits, const(LONG, to_bits(float.fromhex(each)))) for each in values]
        else:
            matches = [self._is(value, name) for name in values]
        place = const(LONG, 0)
        for index, match in enumerate(matches):
            place = build.ite(match, const(LONG, index), place)
        return build.ite(exists, place, const(LONG, 0)), build.or_(build.not_(exists), build.any_of(matches))

    def _or_zero(self, number: Expr, exists: Expr, value: Expr) -> Expr:
        is_blank_anyway = self._shape.presence.get(value) is exists  # and a plain slot makes a smaller diagram
        return number if is_blank_anyway else build.ite(exists, number, const(LONG, 0))

    def _is(self, reference: Expr, name: str) -> Expr:
        shape = self._shape
        if reference.sort is not REF:
            return FALSE
        if name.startswith("="):
            other, exists = self._follow(tuple(json.loads(name[1:])))
            return build.and_(exists, build.equal(reference, other)) if other and other.sort is REF else FALSE
        if name.startswith("("):
            return build.is_among(reference, self._of_class(reference, name) - shape.pinned)
        text = json.loads(name)
        return build.is_among(
            reference, [NULL_CELL] if text is None else [cell for cell, each in shape.strings.items() if each == text]
        )

    def _of_class(self, reference: Expr, name: str) -> frozenset[int]:
        cells = self._shape.cells
        return frozenset(
            cell for cell in reference.targets if cell in cells and f"({cells[cell].qualified_name})" == name
        )

    def _follow(self, path: Path) -> tuple[Expr | None, Expr]:
        """The value at the path, and when there is one."""
        shape, (start, *steps) = self._shape, path
        value: Expr = build.reference(shape.root if start == "this" else STATIC_CELL)
        if start not in ("this", "static"):
            number = int(str(start)[1:])
            value = shape.shared_tags[number] if number < len(shape.shared_tags) else NULL
        exists = TRUE
        for step in steps:
            cells = value.targets & shape.cells.keys()
            if isinstance(step, str) and step.startswith("("):
                # A pinned object is found under its own path only, unless this layout is the one that has pinned it.
                cells = self._of_class(value, step)
                cells = cells if value.is_const else cells - shape.pinned
                found = {cell: build.reference(cell) for cell in cells}
            elif isinstance(step, str) and not step.startswith("has "):
                found = {cell: self._members[cell][step] for cell in cells if step in self._members[cell]}
            else:
                index = build.integer(step if isinstance(step, int) else int(step[4:]))
                has = {cell: build.less(index, size) for cell in cells if (size := shape.cells[cell].size)}
                if isinstance(step, str):
                    found = has
                else:
                    found = {cell: self._members[cell][step] for cell in has if step in self._members[cell]}
                    exists = build.and_(exists, build.case(value, has)) if has else FALSE
            if not found:
                return None, FALSE
            exists = build.and_(exists, build.is_among(value, found))
            value = build.case(value, found)
        return value, exists


def _class_named(model: Model, name: str) -> types.Type:
    if name.endswith("[]"):
        return types.ArrayType(_class_named(model, name[:-2]))
    checker = model.checked.checker
    symbols = [each for each in (*checker.classes, *checker.table.classes.values()) if each.qualified_name == name]
    if name in types.PRIMITIVES or symbols:
        return types.PRIMITIVES.get(name) or types.ClassType(symbols[0])
    raise stale(f"the controller names a class {name} that the model lacks")
