"""Python values as the rest of verij takes them, and the limits on a call."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from enum import Enum
from pathlib import Path

import numpy as np

from verij.engines import ENGINES
from verij.errors import Refusal, VerijError
from verij.files import check_writable
from verij.limits import Limits, watch, watching
from verij.simulation.watches import named

File = str | os.PathLike[str]
Texts = str | Iterable[str]
Expressions = Texts | Mapping[str, str]


def require(condition: object, message: str, remedy: str = "") -> None:
    if not condition:
        raise Refusal("usage", message, remedy=remedy)


def require_engine(engine: str) -> None:
    require(engine in ENGINES, f"there is no engine {engine!r}", f"give one of {', '.join(ENGINES)}")


def writable(file: File) -> Path:
    check_writable(path := Path(file))
    return path


def java_literal(value: object) -> str:
    """A string passes as it is, like the value of -D."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and not math.isfinite(value):
        return f"{0 if math.isnan(value) else math.copysign(1, value)} / 0.0"
    if isinstance(value, float):  # without an exponent, it also fits a float field
        return format(Decimal(repr(value)), "f")
    return value.name if isinstance(value, Enum) else str(value)


def texts(given: Texts) -> list[str]:
    """One string is one text, not its letters."""
    found = [given] if isinstance(given, str) else list(given)
    for each in found:
        require(isinstance(each, str), f"{each!r} is not a string", "give each formula or expression on its own")
    return found


def columns(given: Expressions) -> list[tuple[str, str]]:
    """Each expression under its name."""
    return list(given.items()) if isinstance(given, Mapping) else [named(each) for each in texts(given)]


@contextmanager
def limited(limits: Limits | None) -> Iterator[None]:
    """Without limits of its own, a call shares the clock, progress line and Ctrl-C of an enclosing `watching`."""
    if limits is None and _is_watched():
        yield
        return
    try:
        with watching(limits or Limits()) as current:
            yield
    except VerijError as error:
        if not current.interrupted:
            first, *others = error.diagnostics
            for note in [f"help: {first.remedy}"] * bool(first.remedy) + [f"also: {each.message}" for each in others]:
                error.add_note(note)
            raise
    if current.interrupted:  # a script that catches limits in a loop must still stop
        raise KeyboardInterrupt


def _is_watched() -> bool:
    try:
        return bool(watch())
    except LookupError:
        return False
