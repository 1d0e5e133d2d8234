"""Expressions and text as Java source."""

from collections.abc import Mapping, Sequence

from verij.errors import LimitReached
from verij.program.expressions import Expr, Slot, postorder
from verij.program.operators import BOOL, DOUBLE, INT, LONG, REF, to_bits

_MAX_OPERANDS = 4000  # in a method, which a JVM limits to 64 KB
_TYPES = {BOOL: "boolean", INT: "int", LONG: "long", DOUBLE: "double", REF: "int"}
_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^"}
_INFIX |= {"shl": "<<", "shr": ">>", "ushr": ">>>", "lt": "<", "le": "<=", "eq": "=="}
_PREFIX = {"not": "!", "neg": "-", "narrow": ""}
_PREFIX |= {name: f"({name}) " for name in ("byte", "short", "char", "int", "long", "float", "double")}


def too_large() -> LimitReached:
    return LimitReached(
        "code-limit", "the model's step is too large for one Java class", remedy="make the model smaller with -D"
    )


def string_literal(text: str | None) -> str:
    """In ASCII. javac reads a \\u escape before anything else, so a line break or a quote is never written as one."""
    if text is None:
        return "null"
    raw = text.encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(raw[start : start + 2]) for start in range(0, len(raw), 2)]
    spelt = [
        f"\\u{unit:04x}"
        if unit > 127
        else chr(unit)
        if 32 <= unit < 127 and chr(unit) not in '\\"'
        else f"\\{unit:03o}"
        for unit in units
    ]
    return f'"{"".join(spelt)}"'


def comment(text: str) -> str:
    """One line, which nothing in the text can end."""
    shown = (each if " " <= each <= "~" and each != "\\" else f"<U+{ord(each):04X}>" for each in text)
    return f"// {''.join(shown)}".rstrip()


def stored(expr: Expr, name: str) -> str:
    """The value as an element of the array of slots."""
    return (
        f"{name} ? 1 : 0" if expr.sort is BOOL else f"Double.doubleToLongBits({name})" if expr.sort is DOUBLE else name
    )


def statements(roots: Sequence[Expr], index: Mapping[Slot, int]) -> tuple[list[str], list[str]]:
    """They compute the expressions from the array `v`. Also returns the names of the results."""
    order = postorder(roots)
    if len(roots) + sum(len(each.args) + 1 for each in order) > _MAX_OPERANDS:
        raise too_large()
    lines: list[str] = []
    names: dict[Expr, str] = {}
    for expr in order:
        if expr.is_const:
            names[expr] = _constant(expr)
        else:
            source = (
                _read(expr, index[expr]) if isinstance(expr, Slot) else _operation(expr, [names[a] for a in expr.args])
            )
            names[expr] = f"t{len(lines)}"
            lines.append(f"{_TYPES[expr.sort]} {names[expr]} = {source};")
    return lines, [names[root] for root in roots]


def _constant(expr: Expr) -> str:
    if expr.sort is BOOL:
        return "true" if expr.value else "false"
    if expr.sort is DOUBLE:
        return f"Double.longBitsToDouble({to_bits(expr.value)}L)"
    text = f"{expr.value}{'L' if expr.sort is LONG else ''}"
    return f"({text})" if expr.value < 0 else text


def _read(slot: Slot, place: int) -> str:
    forms = {BOOL: "v[{}] != 0", LONG: "v[{}]", DOUBLE: "Double.longBitsToDouble(v[{}])"}
    return forms.get(slot.sort, "(int) v[{}]").format(place)


def _operation(expr: Expr, args: list[str]) -> str:
    match expr.op:
        case "ite":
            return "{} ? {} : {}".format(*args)
        case "case":
            suffix = "L" if expr.args[0].sort is LONG else ""
            tests = [
                f"{args[0]} == {key}{suffix} ? {arg} : " for key, arg in zip(expr.value[:-1], args[1:], strict=False)
            ]
            return "".join(tests) + args[-1]
        case "tally":
            return " + ".join(f"({each} ? 1 : 0)" for each in args)
        case "doubleToLongBits":
            return f"Double.doubleToLongBits({args[0]})"
        case "div" | "rem" if expr.sort is not DOUBLE and expr.args[1].low <= 0 <= expr.args[1].high:
            # It is computed before the test that guards it.
            return "0" if expr.args[1].is_const else f"{args[1]} == 0 ? 0 : {args[0]} {_INFIX[expr.op]} {args[1]}"
    if expr.op in _INFIX:
        return f" {_INFIX[expr.op]} ".join(args)
    return _PREFIX[expr.op] + args[0] if expr.op in _PREFIX else f"Math.{expr.op}({', '.join(args)})"
