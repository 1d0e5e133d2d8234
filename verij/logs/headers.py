"""Finds a log's header among its title rows, and its columns by name."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from verij.errors import Position, Refusal, did_you_mean

MAX_TITLE_LINES = 200
_DELIMITERS = ",;\t|"
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d[.,]?(?:[eE][-+]?\d+)?")
_TIME = re.compile(r"(?:time|timestamp|t)(?:_(?:s|sec|seconds|ms))?")
_MAX_LISTED = 12


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def simplified(name: str) -> str:
    """`Speed (m/s)` is `speed_m_s`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def time_column(names: Sequence[str]) -> int | None:
    """`t` may well be something else, so it only counts as the first column."""
    found = [place for place, name in enumerate(map(simplified, names)) if _TIME.fullmatch(name)]
    return next((place for place in found if not place or simplified(names[place]) != "t"), None)


def cells_of(line: str, delimiter: str) -> list[str]:
    """Without the empty ones at the end, which a spreadsheet adds to short rows."""
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_header(lines: Iterable[str], is_wanted: Callable[[str], bool]) -> Header | None:
    """The row of text with the most wanted names, and of those the widest. Reads as far as the first row of data."""
    best, best_rank = None, (0, 0)
    for number, line in enumerate(lines, 1):
        if best and best_rank[0] and _is_data(cells_of(line, best.delimiter), best.names):
            break
        for delimiter in _DELIMITERS:
            cells = cells_of(line, delimiter)
            words = [cell for cell in cells if cell and not is_number(cell)]
            if 2 * len(words) > sum(map(bool, cells)) and (len(cells) > 1 or not _has_numbers(line)):
                wanted = {word for word in map(simplified, words) if is_wanted(word) or _TIME.fullmatch(word)}
                if (rank := (len(wanted), len(words))) > best_rank and (wanted or not best or not _has_numbers(line)):
                    best, best_rank = Header(number, delimiter, cells), rank
        if number == MAX_TITLE_LINES:
            break
    return best


def _has_numbers(line: str) -> bool:
    return any(map(is_number, re.split(f"[{_DELIMITERS}]", line)))


def _is_data(cells: list[str], names: list[str]) -> bool:
    """And not a title row such as `Cars,9`."""
    is_value = [is_number(cell) or cell.lower() in ("true", "false") for cell in cells]
    is_full = len(cells) == len(names) and any(is_value)
    return any(is_value[:1]) or (is_full and (len(cells) > 2 or cells[0][:1].isdigit()))


def find_column(names: Sequence[str], name: str, at: Position | None = None) -> int | None:
    """The same spelling comes first, then other letter case, then other punctuation."""
    for key in (str, str.casefold, simplified):
        found = [place for place, each in enumerate(names) if each and key(each) == key(name)]
        if len(found) > 1:
            listed = " and ".join(f'{place + 1} ("{names[place]}")' for place in found[:_MAX_LISTED])
            raise Refusal("column", f"{name} could be the columns {listed}", at, "give them different names")
        if found:
            return found[0]
    return None


def no_column(log: str, header: Header, name: str, at: Position | None = None) -> Refusal:
    names = list(filter(None, header.names))
    listing = ", ".join(names[:_MAX_LISTED] + ["..."] * (len(names) > _MAX_LISTED))
    remedy = did_you_mean(name, names, f"its header, on line {header.line}, has {listing}")
    return Refusal("column", f"{log} has no column {name}", at, remedy)
