"""The values that one -D stands for."""

import re

from verij.errors import LimitReached, Refusal

MAX_POINTS = 100_000
_NUMBER = r"\s*([+-]?(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:[eE][+-]?\d{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?", re.ASCII)
_PIECE = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.""", re.S)


def _items(text: str) -> list[str]:
    """Commas in brackets or quotes are Java's."""
    items, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [each.strip() for each in items]


def is_range(text: str) -> bool:
    return len(_items(text)) > 1 or bool(_RANGE.fullmatch(text))


def values_of(name: str, text: str) -> list[str]:
    items = _items(text)
    if not all(items) and len(items) > 1:
        raise Refusal("parameter", f"-D {name}={text} has an empty value", remedy="write a list as 1,2,4")
    found = (_stepped(name, each) if _RANGE.fullmatch(each) else [each] for each in items)
    return list(dict.fromkeys(value for values in found for value in values))


def too_many_points(count: int) -> LimitReached:
    message = f"this sweep has {count:,} points, and the most is {MAX_POINTS:,}"
    return LimitReached("sweep-limit", message, remedy="take larger steps, or split it")


def _stepped(name: str, text: str) -> list[str]:
    """In decimals, so that 0.1 three times is 0.3."""
    from decimal import Decimal, localcontext

    numbers = [Decimal(each) for each in text.split(":")]
    first, last, step = (*numbers, Decimal(1))[:3]
    remedy = "write FIRST:LAST or FIRST:LAST:STEP, as in 2:5 or 0:1:0.1"
    with localcontext(prec=300):
        if len(numbers) == 2 and (last - first) % 1:
            raise Refusal("parameter", f"-D {name}={text} needs a step", remedy=remedy)
        if not step or (last - first) / step < (len(numbers) == 3):
            message = f"-D {name}={text} cannot get from {first} to {last} in steps of {step}"
            raise Refusal("parameter", message, remedy=remedy)
        if (count := int((last - first) / step) + 1) > MAX_POINTS:
            raise too_many_points(count)
        values = [(first + place * step).normalize() + 0 for place in range(count)]
        is_whole = not any("." in each for each in text.split(":")) and not (first % 1 or step % 1)
        return [f"{each:f}" + ".0" * (not is_whole and not each % 1) for each in values]
