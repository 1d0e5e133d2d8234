"""CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable

from verij.reports.style import plain

Cell = str | bool | int | float | None


def csv_text(rows: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, str):  # a spreadsheet would run what starts like a formula
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + plain(cell)
    return cell
