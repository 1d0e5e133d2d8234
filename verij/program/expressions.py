"""Pure, total expressions over slots. Equal expressions are one object, so `is` compares them."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

from verij.program.operators import BOOL, DOUBLE, INT, LONG, REF, Sort

FULL_RANGE = {BOOL: (0, 1), INT: (-(2**31), 2**31 - 1), LONG: (-(2**63), 2**63 - 1), DOUBLE: (0, 0), REF: (0, 0)}
_FEW_SLOTS = 32
_NOTHING: frozenset[Any] = frozenset()


class Expr:
    """Build with the functions of `verij.program.build`, which simplify.

    Beside the operators of the table, `op` is one of:
      const   `value`
      slot    see `Slot`
      ite     condition, then, otherwise
      case    a selector, then an operand for each key in `value`; the last also serves any other selector
      tally   how many operands are true, where each implies those before it: the size of a list
      narrow  a reference that is known to be among `targets` wherever it matters
    """

    __slots__ = ("__weakref__", "args", "depth", "few_slots", "high", "low", "op", "sort", "targets", "value")

    def __init__(
        self, op: str, sort: Sort, args: tuple[Expr, ...], value: Any, span: tuple[int, int], targets: frozenset[int]
    ) -> None:
        self.op, self.sort, self.args, self.value = op, sort, args, value
        self.low, self.high = span  # of an integer
        self.targets = targets  # the cells that a reference may name
        self.depth = 0
        slots: frozenset[Slot] | None = _NOTHING
        for arg in args:
            self.depth = max(self.depth, arg.depth + 1)
            if slots is None or arg.few_slots is None:
                slots = None
            elif not arg.few_slots <= slots:
                slots = slots | arg.few_slots if slots else arg.few_slots
        self.few_slots: frozenset[Slot] | None = slots if slots is not None and len(slots) <= _FEW_SLOTS else None

    @property
    def is_const(self) -> bool:
        return self.op == "const"


class Slot(Expr):
    """A scalar variable: part of the state, or a temporary that lives within a step."""

    __slots__ = ("family", "follower", "implies", "name", "structure")

    def __init__(
        self,
        name: str,
        family: object,
        sort: Sort,
        span: tuple[int, int] | None = None,
        targets: frozenset[int] = _NOTHING,
    ) -> None:
        super().__init__("slot", sort, (), None, span or FULL_RANGE[sort], targets)
        self.name = name
        self.family = family  # equal for slots that hold the same field or variable, and so similar values
        self.implies: Slot | None = None  # in a tally, the operand before this one
        self.follower: Slot | None = None  # and the one after it
        self.structure: object = None  # shared by the slots of a list, or of objects that move, which stay together
        self.few_slots = frozenset((self,))

    @property
    def has_open_range(self) -> bool:
        """Whether its values are learnt by running the model. A list's later flags may never be set."""
        return self.sort in (INT, LONG) or self.implies is not None


_interned: WeakValueDictionary[object, Expr] = WeakValueDictionary()


def intern(
    op: str,
    sort: Sort,
    args: tuple[Expr, ...],
    value: Any = None,
    span: tuple[int, int] | None = None,
    targets: frozenset[int] = _NOTHING,
) -> Expr:
    key = (op, sort, args, value.hex() if isinstance(value, float) else value)
    found = _interned.get(key)
    if found is None:
        found = _interned[key] = Expr(op, sort, args, value, span or FULL_RANGE[sort], targets)
    return found


def const(sort: Sort, value: Any) -> Expr:
    if sort is DOUBLE:
        return intern("const", sort, (), float(value))
    value = bool(value) if sort is BOOL else int(value)
    return intern("const", sort, (), value, (value, value), frozenset((value,)) if sort is REF else _NOTHING)


TRUE, FALSE, NULL = const(BOOL, True), const(BOOL, False), const(REF, 0)


def blank(like: Expr) -> Expr:
    """The fixed value that a slot holds while it means nothing."""
    return const(like.sort, min(like.targets) if like.sort is REF else min(max(like.low, 0), like.high))


def postorder(roots: Iterable[Expr], known: Any = ()) -> list[Expr]:
    """Each subexpression once, operands first, leaving out whatever is in `known`."""
    order: list[Expr] = []
    seen: set[Expr] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        expr, is_ready = stack.pop()
        if is_ready:
            order.append(expr)
        elif expr not in seen and expr not in known:
            seen.add(expr)
            stack.append((expr, True))
            stack += [(arg, False) for arg in reversed(expr.args)]
    return order


def slots_of(*roots: Expr) -> frozenset[Slot]:
    if len(roots) == 1 and roots[0].few_slots is not None:
        return roots[0].few_slots
    found: set[Slot] = set()
    seen: set[Expr] = set()
    stack = list(roots)
    while stack:
        expr = stack.pop()
        if expr.few_slots is not None:
            found |= expr.few_slots
        elif expr not in seen:
            seen.add(expr)
            stack += expr.args
    return frozenset(found)
