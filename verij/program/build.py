"""Constructors of expressions. They fold constants, track intervals and simplify."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce

from verij.program.expressions import FALSE, FULL_RANGE, TRUE, Expr, Slot, const, intern, postorder
from verij.program.intervals import NARROW_RANGE, interval
from verij.program.operators import BOOL, DOUBLE, INT, OPERATORS, REF, WIDTH, scalar_function

_DOUBLE_DEPTH = 4  # diagrams cannot compute with doubles, so more is worked out beforehand


def integer(value: int) -> Expr:
    return const(INT, value)


def reference(cell: int) -> Expr:
    return const(REF, cell)


def not_(a: Expr) -> Expr:
    if a.is_const:
        return FALSE if a is TRUE else TRUE
    return a.args[0] if a.op == "not" else intern("not", BOOL, (a,))


def _implies(a: Expr, b: Expr) -> bool:
    """A cheap test that often says no."""
    return (
        a is b
        or a is FALSE
        or b is TRUE
        or (a.op == "and" and b in a.args)
        or (b.op == "or" and a in b.args)
        or (isinstance(a, Slot) and a.implies is b)
    )


def and_(a: Expr, b: Expr) -> Expr:
    if _implies(a, b):
        return a
    if _implies(b, a):
        return b
    if (b.op == "not" and _implies(a, b.args[0])) or (a.op == "not" and _implies(b, a.args[0])):
        return FALSE
    return intern("and", BOOL, (a, b))


def or_(a: Expr, b: Expr) -> Expr:
    if _implies(a, b):
        return b
    if _implies(b, a):
        return a
    if (b.op == "not" and _implies(b.args[0], a)) or (a.op == "not" and _implies(a.args[0], b)):
        return TRUE
    return intern("or", BOOL, (a, b))


def all_of(conditions: Iterable[Expr]) -> Expr:
    return reduce(and_, conditions, TRUE)


def any_of(conditions: Iterable[Expr]) -> Expr:
    return reduce(or_, conditions, FALSE)


def _merge(op: str, args: tuple[Expr, ...], keys: tuple[int, ...] | None = None) -> Expr:
    """An expression whose value is that of one of `args[1:]`."""
    values = args[1:]
    span = min([value.low for value in values]), max([value.high for value in values])
    sort = values[0].sort
    if sort is REF:
        return intern(op, sort, args, keys, span, frozenset().union(*[value.targets for value in values]))
    return intern(op, sort, args, keys, span)


def ite(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if condition.op == "not":
        condition, then, otherwise = condition.args[0], otherwise, then
    if then.op == "ite" and then.args[0] is condition:
        then = then.args[1]
    if otherwise.op == "ite" and otherwise.args[0] is condition:
        otherwise = otherwise.args[2]
    if condition is TRUE or then is otherwise:
        return then
    if condition is FALSE:
        return otherwise
    if then.sort is BOOL:
        if then.is_const or then is condition:
            return and_(not_(condition), otherwise) if then is FALSE else or_(condition, otherwise)
        if otherwise.is_const or otherwise is condition:
            return or_(not_(condition), then) if otherwise is TRUE else and_(condition, then)
    return _merge("ite", (condition, then, otherwise))


def _is_table(expr: Expr, depth: int = 1) -> bool:
    """Whether the expression picks among constants, in so many steps at most."""
    return expr.op in ("ite", "case") and all(
        value.is_const or (depth > 1 and _is_table(value, depth - 1)) for value in expr.args[1:]
    )


def _with_values(table: Expr, values: list[Expr]) -> Expr:
    return (
        ite(table.args[0], *values)
        if table.op == "ite"
        else case(table.args[0], dict(zip(table.value, values, strict=True)))
    )


def case(selector: Expr, values: Mapping[int, Expr]) -> Expr:
    """The value at the selector's key; any of them for a selector that is no key."""
    keys = tuple(sorted(values))
    last = values[keys[-1]]
    if selector.is_const:
        return values.get(selector.value, last)
    if all(value is last for value in values.values()):
        return last
    if selector.op == "narrow":
        return case(selector.args[0], values)
    if _is_table(selector):
        return _with_values(selector, [values.get(key.value, last) for key in selector.args[1:]])
    if len(keys) == 2:
        return ite(equal(selector, const(selector.sort, keys[0])), values[keys[0]], last)
    return _merge("case", (selector, *[values[key] for key in keys]), keys)


def tally(flags: Sequence[Expr]) -> Expr:
    return intern("tally", INT, tuple(flags), None, (0, len(flags))) if flags else integer(0)


def narrow(value: Expr, targets: frozenset[int]) -> Expr:
    """The reference, given that it is among `targets`."""
    targets &= value.targets
    if len(targets) == len(value.targets):
        return value
    if len(targets) == 1:
        return reference(min(targets))
    if value.op == "ite":
        for kept, lost in (value.args[1:], value.args[:0:-1]):
            if targets.isdisjoint(lost.targets):
                return narrow(kept, targets)
    return intern("narrow", REF, value.args if value.op == "narrow" else (value,), targets, None, targets)


def is_among(value: Expr, targets: Iterable[int]) -> Expr:
    inside = value.targets.intersection(targets)
    if len(inside) == 1:
        return equal(value, reference(min(inside)))
    outside = value.targets - inside
    if len(outside) == 1:
        return not_(equal(value, reference(min(outside))))
    return case(value, {target: TRUE if target in inside else FALSE for target in value.targets})


def equal(a: Expr, b: Expr) -> Expr:
    if a.sort is DOUBLE:
        return _generic("eq", (a, b))
    if a is b:
        return TRUE
    if a.sort is BOOL:
        return ite(a, b, not_(b))
    if a.targets.isdisjoint(b.targets) if a.sort is REF else a.high < b.low or b.high < a.low:
        return FALSE
    if a.is_const:
        a, b = b, a
    if b.is_const:
        if a.op == "narrow":
            return equal(a.args[0], b)
        if a.op == "tally":
            return and_(not_(less(a, b)), less(a, integer(b.value + 1)))
        if _is_table(a):
            return _equal_in_table(a, b)
        if a.op == "ite" and a.depth < 8 and (a.sort is REF or a.args[1].is_const or a.args[2].is_const):
            return ite(a.args[0], equal(a.args[1], b), equal(a.args[2], b))
        base, offset = _offset(a)
        if offset:
            return equal(base, const(a.sort, b.value - offset))
        if a.sort is REF and len(a.targets) == 2 and b.value != min(a.targets):
            return not_(equal(a, reference(min(a.targets))))
    return intern("eq", BOOL, (a, b))


def _equal_in_table(table: Expr, value: Expr) -> Expr:
    selector = table.args[0]
    if table.op == "case" and table.args.count(value) == 1:
        key = table.value[table.args.index(value) - 1]
        keys_cover = len(selector.targets) if selector.sort is REF else selector.high - selector.low + 1
        if key != table.value[-1] or keys_cover == len(table.value):
            return equal(selector, const(selector.sort, key))
    return _with_values(table, [TRUE if each is value else FALSE for each in table.args[1:]])


def less(a: Expr, b: Expr) -> Expr:
    if a.sort is DOUBLE:
        return _generic("lt", (a, b))
    if a.high < b.low:
        return TRUE
    if a.low >= b.high:
        return FALSE
    (base_a, offset_a), (base_b, offset_b) = _offset(a), _offset(b)
    if base_a is base_b:
        return TRUE if offset_a < offset_b else FALSE
    if a.is_const:
        return not_(less(b, const(a.sort, a.value + 1)))
    if b.is_const:
        if a.op == "tally":
            return not_(a.args[b.value - 1])
        if a.op == "ite" and a.depth < 8 and (a.args[1].is_const or _offset(a.args[1])[0].op == "tally"):
            return ite(a.args[0], less(a.args[1], b), less(a.args[2], b))
        if offset_a:
            return less(base_a, const(a.sort, b.value - offset_a))
    return intern("lt", BOOL, (a, b))


def at_most(a: Expr, b: Expr) -> Expr:
    return _generic("le", (a, b)) if a.sort is DOUBLE else not_(less(b, a))


def may_overflow(expr: Expr) -> bool:
    return (expr.low, expr.high) == FULL_RANGE[expr.sort]


def _offset(expr: Expr) -> tuple[Expr, int]:
    if expr.op == "add" and expr.args[1].is_const and not may_overflow(expr):
        return expr.args[0], expr.args[1].value
    return expr, 0


def add(a: Expr, amount: int) -> Expr:
    return apply("add", a, const(a.sort, amount))


def apply(name: str, *args: Expr) -> Expr:
    """An operator of the table."""
    sort = args[0].sort
    special = _BOOLEAN.get(name) if sort is BOOL else None
    special = special or _COMPARISONS.get(name)
    if special:
        return special(*args)
    if sort in WIDTH and not all(arg.is_const for arg in args):
        simpler = _simplify_binary(name, *args) if len(args) == 2 else _simplify_conversion(name, args[0])
        if simpler is not None:
            return simpler
    if name == "pow" and args[1].is_const and args[1].value == 2:
        return _generic("mul", (args[0], args[0]))
    return _generic(name, args)


def _generic(name: str, args: tuple[Expr, ...]) -> Expr:
    sort = args[0].sort
    result = OPERATORS[name, sort].result
    varying = [arg for arg in args if not arg.is_const]
    if not varying:
        return const(result, scalar_function(name, sort)(*[arg.value for arg in args]))
    if len(varying) == 1 and _is_table(table := varying[0], _DOUBLE_DEPTH if sort is DOUBLE else 1):
        values = [_generic(name, tuple([each if arg is table else arg for arg in args])) for each in table.args[1:]]
        return _with_values(table, values)
    span = interval(name, sort, *args) if sort in WIDTH and result in WIDTH else None
    if span and not FULL_RANGE[result][0] <= span[0] <= span[1] <= FULL_RANGE[result][1]:
        span = None
    return const(result, span[0]) if span and span[0] == span[1] else intern(name, result, args, None, span)


def _simplify_conversion(name: str, a: Expr) -> Expr | None:
    if name in NARROW_RANGE and NARROW_RANGE[name][0] <= a.low and a.high <= NARROW_RANGE[name][1]:
        return a
    return a.args[0] if name == "int" and a.op == "long" and a.args[0].sort is INT else None


def _simplify_binary(name: str, a: Expr, b: Expr) -> Expr | None:
    if name in ("min", "max") and (a.high <= b.low or b.high <= a.low):
        return a if (a.high <= b.low) == (name == "min") else b
    if a.is_const and name in ("add", "mul", "and", "or", "xor"):
        return apply(name, b, a)
    if name == "sub" and (a is b or b.is_const):
        return const(a.sort, 0) if a is b else apply("add", a, apply("sub", const(a.sort, 0), b))
    if not b.is_const:
        return None
    if b.value == (1 if name in ("mul", "div") else 0) and name not in ("and", "rem", "min", "max"):
        return a
    if name == "add" and a.op == "add" and a.args[1].is_const:
        return apply("add", a.args[0], apply("add", a.args[1], b))
    return a if name == "rem" and 0 <= a.low <= a.high < b.value else None


def substitute(expr: Expr, replacements: dict[Expr, Expr]) -> Expr:
    """`replacements` doubles as the memo, so pass the same one for related expressions."""
    for node in postorder([expr], replacements):
        args = [replacements[arg] for arg in node.args]
        replacements[node] = node if tuple(args) == node.args else _rebuilt(node, args)
    return replacements[expr]


def _rebuilt(node: Expr, args: list[Expr]) -> Expr:
    match node.op:
        case "ite":
            return ite(*args)
        case "case":
            return case(args[0], dict(zip(node.value, args[1:], strict=True)))
        case "tally":
            return tally(args)
        case "narrow":
            return (
                reference(min(node.targets))
                if node.targets.isdisjoint(args[0].targets)
                else narrow(args[0], node.targets)
            )
    return apply(node.op, *args)


_BOOLEAN: dict[str, Callable[..., Expr]] = {"not": not_, "and": and_, "or": or_, "xor": lambda a, b: not_(equal(a, b))}
_COMPARISONS: dict[str, Callable[..., Expr]] = {
    "eq": equal,
    "lt": less,
    "le": at_most,
    "gt": lambda a, b: less(b, a),
    "ge": lambda a, b: at_most(b, a),
}
