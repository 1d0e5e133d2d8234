"""The points of a sweep as columns."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verij.sweeps.journal import Point

Number = bool | int | float
_NOT_RESULTS = ("seed", "confidence")


class Cell(NamedTuple):
    """Without a value, the ends are those over many states; with one, those of an interval of confidence."""

    value: Number | None
    low: float | None = None
    high: float | None = None
    runs: int | None = None


@dataclass
class Series:
    title: str
    is_formula: bool
    cells: dict[int, Cell] = field(default_factory=dict)  # by the point's place

    @property
    def is_estimated(self) -> bool:
        return any(each.runs for each in self.cells.values())

    @property
    def is_range(self) -> bool:
        return not self.is_estimated and any(each.value is None for each in self.cells.values())


class Table:
    def __init__(self, names: Sequence[str], points: Sequence[Point]) -> None:
        self.names, self.points = names, points
        found: dict[str, Series] = {}
        for place, point in enumerate(points):
            for title, is_formula, cell in _cells(point.result):
                series = found.setdefault(title, Series(title, is_formula))
                series.cells |= {place: cell} if cell else {}
        self.series = sorted(found.values(), key=lambda each: not each.is_formula)
        self.remarks = [_remark(each.result) for each in points]


def setting(text: str) -> Number | str:
    """The value of a parameter, as a number if it is written as one."""
    if re.fullmatch(r"[+-]?\d{1,30}", text, re.ASCII):
        return int(text)
    is_real = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text, re.ASCII)
    return float(text) if is_real and math.isfinite(float(text)) else text


def _number(written: Any) -> Any:
    return float(written) if isinstance(written, str) else written


def _cells(result: dict[str, Any]) -> Iterator[tuple[str, bool, Cell | None]]:
    for each in result.get("results", ()):
        value = each["holds"] if "holds" in each else _number(each.get("value"))
        ends = [_number(each.get(key)) for key in (("low", "high") if "runs" in each else ("min", "max"))]
        is_known = value is not None or ends[0] is not None
        yield each["name"], True, Cell(value, ends[0], ends[1], each.get("runs")) if is_known else None
    for key, value in (*result.items(), *result.get("last", {}).items()):
        if (
            isinstance(value, bool | int | float)
            and key not in _NOT_RESULTS
            and not (key == "steps" and "results" in result)
        ):
            yield key, key in result.get("last", ()), Cell(value)


def _remark(result: dict[str, Any]) -> str:
    if error := result.get("error"):
        return f"the model throws {error['exception']} at {error['file']}:{error['line']}"
    if diagnostics := result.get("diagnostics"):
        return str(diagnostics[0]["message"])
    undecided = (each["undecided"] for each in result.get("results", ()) if each.get("undecided"))
    return next((f"undecided: {each}" for each in undecided), "")
