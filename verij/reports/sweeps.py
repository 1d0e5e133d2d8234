"""The table of a sweep: for a terminal, a spreadsheet and a page, and as curves."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from verij.reports import spreadsheets
from verij.reports.estimates import interval_texts
from verij.reports.numbers import number_text
from verij.reports.style import bad, faint, plain, strong
from verij.sweeps.table import Cell, Series, Table, setting

if TYPE_CHECKING:
    from verij.reports.plots import Curve, Panel

_MAX_TITLE = 24
_MAX_PANELS = 12
_SAME_SCALE = 10  # curves share a panel while their sizes are within this factor


def cell_text(series: Series, place: int, precision: float) -> str:
    if (cell := series.cells.get(place)) is None:
        return ""
    if isinstance(cell.value, bool):
        return ("holds" if cell.value else "FAILS") if series.is_formula else str(cell.value).lower()
    if cell.low is not None and cell.high is not None and cell.low != cell.high:
        if cell.runs:
            return "{} [{}, {}]".format(*interval_texts(cell.value, cell.low, cell.high)).strip()
        if cell.value is None:
            return f"{number_text(cell.low, precision)} .. {number_text(cell.high, precision)}"
    value = cell.low if cell.value is None else cell.value
    return f"{value:,}" if isinstance(value, int) else number_text(value or 0, precision)


def text_rows(table: Table, precision: float) -> Iterator[list[str]]:
    for place, point in enumerate(table.points):
        yield [
            *(point.defines[name] for name in table.names),
            *(cell_text(each, place, precision) for each in table.series),
        ]


def table_lines(table: Table, precision: float) -> Iterator[str]:
    """Long formulas are numbered above it."""
    titles = [plain(name) for name in table.names]
    for number, series in enumerate(table.series, 1):
        is_long = len(series.title) > _MAX_TITLE
        titles.append(f"({number})" if is_long else plain(series.title))
        yield from [f"({number}) {plain(series.title)}"] * is_long
    rows = [list(map(plain, row)) for row in text_rows(table, precision)]
    widths = [max(map(len, column)) for column in zip(titles, *rows, strict=True)]
    yield strong("  ".join(map(str.rjust, titles, widths, strict=True)))
    for row, remark in zip(rows, table.remarks, strict=True):
        cells = [bad(each) if each.strip() == "FAILS" else each for each in map(str.rjust, row, widths, strict=True)]
        yield "  ".join(cells).rstrip() + (f"  {faint(plain(remark))}" if remark else "")


def table_csv(table: Table) -> str:
    columns: list[list[Any]] = [[name, *(setting(each.defines[name]) for each in table.points)] for name in table.names]
    for series in table.series:
        cells = [series.cells.get(place, Cell(None)) for place in range(len(table.points))]
        parts = {"": 0, " low": 1, " high": 2, " runs": 3} if series.is_estimated else {"": 0}
        for suffix, part in ({" min": 1, " max": 2} if series.is_range else parts).items():
            columns.append([series.title + suffix, *(each[part] for each in cells)])
    columns += [["remark", *table.remarks]] * any(table.remarks)
    return spreadsheets.csv_text(zip(*columns, strict=True))


def panels_of(table: Table, preferred: Sequence[str]) -> list[Panel]:
    """Along the name with the most values, or one of the preferred; the other names' values give a curve each."""
    from verij.reports.plots import Panel

    def rank(name: str) -> tuple[bool, int]:
        count = len({each.defines[name] for each in table.points})
        return name in preferred and count > 1, count

    along, groups = max(reversed(table.names), key=rank), dict[str, list[int]]()
    for place, point in enumerate(table.points):
        label = ", ".join(f"{name}={point.defines[name]}" for name in table.names if name != along)
        groups.setdefault(label, []).append(place)
    shown = [each for each in table.series if each.is_formula] or table.series
    panels: list[tuple[float, Panel]] = []
    for series in shown[:_MAX_PANELS]:
        curves = [_curve(table, series, along, label or series.title, places) for label, places in groups.items()]
        is_truth = any(isinstance(each.value, bool) for each in series.cells.values())
        size = max(
            (abs(y) for c in curves for y in (c.band[1] if c.band else c.y or ()) if not math.isnan(y)), default=0
        )
        size = size if len(groups) == 1 and not is_truth else math.nan
        if shared := next(
            (each for other, each in panels if other <= size * _SAME_SCALE <= other * _SAME_SCALE**2), None
        ):
            shared.title, shared.curves = "", [*shared.curves, *curves]
        else:
            panels.append((size, Panel(series.title, along, curves, ("false", "true") * is_truth)))
    for _, panel in panels:
        if panel.title == panel.curves[0].label:
            panel.curves[0].label = ""
    return [panel for _, panel in panels]


def _curve(table: Table, series: Series, along: str, label: str, places: list[int]) -> Curve:
    from verij.reports.plots import Curve

    is_numeric = not any(isinstance(setting(each.defines[along]), str) for each in table.points)
    x: dict[int, Any] = {each: (setting if is_numeric else plain)(table.points[each].defines[along]) for each in places}
    places = sorted(places, key=x.__getitem__) if is_numeric else places
    cells = [series.cells.get(place, Cell(None)) for place in places]
    values, low, high = (list(map(_drawable, each)) for each in list(zip(*cells, strict=True))[:3])
    has_band = series.is_range or (series.is_estimated and not any(isinstance(each.value, bool) for each in cells))
    return Curve(
        label, [x[each] for each in places], None if series.is_range else values, (low, high) if has_band else None
    )


def _drawable(number: float | None) -> float:
    return float(number) if number is not None and abs(number) < 1e300 else math.nan
