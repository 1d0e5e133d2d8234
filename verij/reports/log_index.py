"""An HTML index of platoon logs. The browser draws a log's plots when it is picked, so thousands of logs are cheap."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from verij.logs.surveying import Entry
from verij.program.operators import Column
from verij.reports.logs import car_numbers, figure, share_rows
from verij.reports.markup import Content, table, tag
from verij.reports.page import Section, asset, badge, page
from verij.reports.style import counted

_TONES = {"OK": "good", "UNKNOWN": "neutral", "TOO FAR": "warning", "TOO CLOSE": "warning"}


def index_page(entries: Sequence[Entry], target: Path) -> str:
    logs = [each.labelled for each in entries]
    header, *shares = share_rows(logs)
    hint = "Type text to filter a column, or a comparison such as <10 or =2. Pick a row to plot it."
    sections = [
        Section("Labels", table(header, shares)),
        Section("Logs", [tag("p", hint, " ", tag("span", id="shown"), class_="faint"), _listing(entries, target)]),
        Section("Plots", [tag("p", id="picked"), tag("div", id="plots")]),
    ]
    summary = f"{counted(len(logs), 'log')}, {counted(sum(each.rows for each in logs), 'row')}"
    return page("Platoon logs", sections, summary=summary, style=asset("log_index.css"), script=asset("log_index.js"))


def _label(label: str) -> Markup:
    return badge(label, _TONES.get(label, "bad"))


def _listing(entries: Sequence[Entry], target: Path) -> Markup:
    cars, has_modes = car_numbers([each.labelled for each in entries]), any(each.mode for each in entries)
    parameters = list(dict.fromkeys(name for each in entries for name in each.parameters))
    names = ["log", "label", "since", "least distance", *["mode"] * has_modes, *parameters]
    names += [*(f"car {each}" for each in cars), "rows", "empty cells", "file"]
    rows = []
    for each in entries:
        log, worst = each.labelled, each.labelled.worst
        link = "./" + quote(os.fsencode(Path(os.path.relpath(log.path, target.parent)).as_posix()))
        cells: list[Content] = [str(log.path), _label(worst.label), figure(worst.since), figure(worst.least)]
        cells += [*[each.mode] * has_modes, *(each.parameters.get(name, "") for name in parameters)]
        cells += [log.cars[car].label if car in log.cars else "" for car in cars]
        cells += [str(log.rows), str(worst.empty_cells), tag("a", "CSV", href=link)]
        rows.append(tag("tr", (tag("td", cell) for cell in cells), tabindex=0, data_plots=_plots(each)))
    head = tag("tr", (tag("th", name, tag("input", type="search", aria_label=f"filter {name}")) for name in names))
    return tag("div", tag("table", tag("thead", head), tag("tbody", rows), id="logs"), class_="scrolling")


def _plots(entry: Entry) -> str:
    def numbers(column: Column) -> list[float | None]:
        return [round(each, 3) if math.isfinite(each) else None for each in column.tolist()]

    curves = {name: [[car, numbers(each)] for car, each in cars.items()] for name, cars in entry.curves.items() if cars}
    return json.dumps([entry.time_name or "row", numbers(entry.time), curves], separators=(",", ":"))
