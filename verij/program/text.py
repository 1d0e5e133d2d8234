"""Strings whose parts are known only at run time: labels, messages and printing."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from verij.program.expressions import Expr


class Shown(NamedTuple):
    """A primitive value inside a text."""

    value: Expr
    type: str


class Alternatives(NamedTuple):
    """The text that belongs to the cell that a reference names."""

    reference: Expr
    texts: dict[int, Text]


class Formatted(NamedTuple):
    """`String.format`."""

    format: Text
    values: tuple[Text, ...]


Text = tuple[str | Shown | Alternatives | Formatted, ...]


def text_expressions(text: Text) -> list[Expr]:
    found = []
    for part in text:
        if isinstance(part, Shown):
            found.append(part.value)
        elif isinstance(part, Alternatives):
            found += [part.reference, *(expr for each in part.texts.values() for expr in text_expressions(each))]
        elif isinstance(part, Formatted):
            found += [expr for each in (part.format, *part.values) for expr in text_expressions(each)]
    return found


def render(text: Text, value_of: Callable[[Expr], Any]) -> str:
    pieces = []
    for part in text:
        if isinstance(part, Shown):
            pieces.append(java_text(value_of(part.value), part.type))
        elif isinstance(part, Alternatives):
            pieces.append(render(part.texts[value_of(part.reference)], value_of))
        elif isinstance(part, Formatted):
            pieces.append(_formatted(render(part.format, value_of), [render(each, value_of) for each in part.values]))
        else:
            pieces.append(part)
    return "".join(pieces)


def _formatted(format_: str, values: list[str]) -> str:
    def field(found: re.Match[str]) -> str:
        flags, conversion = found.groups()
        if conversion in "n%" or not values:
            return {"n": "\n", "%": "%"}.get(conversion, found[0])
        value = values.pop(0)
        try:
            return f"%{flags}{conversion}" % (float(value) if conversion in "efg" else int(value))
        except ValueError:
            return f"%{flags}s" % value

    return re.sub(r"%,?([-+ 0]?\d{0,3}(?:\.\d{1,2})?)([a-z%])", field, format_)


def java_text(value: Any, type_name: str) -> str:
    """As `String.valueOf`."""
    if type_name == "boolean":
        return "true" if value else "false"
    if type_name == "char":
        return chr(value)
    if type_name not in ("float", "double"):
        return str(value)
    if not math.isfinite(value):
        return "NaN" if value != value else "Infinity" if value > 0 else "-Infinity"
    shortest = Decimal(str(np.float32(value)) if type_name == "float" else repr(value)).normalize()
    is_plain = value == 0 or 1e-3 <= abs(value) < 1e7
    digits, _, exponent = format(shortest, "f" if is_plain else "E").partition("E")
    return digits + ("" if "." in digits else ".0") + (exponent and f"E{int(exponent)}")


def java_value(text: str, type_name: str) -> Any:
    """The value that `java_text` gives this text for, if there is one."""
    readers: dict[str, Callable[[str], Any]] = {
        "boolean": "true".__eq__,
        "char": ord,
        "double": float,
        "float": lambda text: float(np.float32(text)),
    }
    try:
        value = readers.get(type_name, int)(text)
    except ValueError, TypeError:
        return None
    return value if java_text(value, type_name) == text else None
