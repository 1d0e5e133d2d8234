"""verij logs."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from verij.cli.session import HOLDS, Output
from verij.errors import Refusal
from verij.files import check_writable, write_text
from verij.logs.labelling import Modes, Symbols, required_signature
from verij.logs.lines import log_files
from verij.logs.platoons import read_platoon
from verij.logs.processes import ccs_lines, is_class_name, model_text, symbol_rows
from verij.logs.settings import Settings
from verij.logs.surveying import entry, labelled
from verij.program.operators import Column
from verij.reports.logs import Detected, label_json, label_lines, label_sheet, mode_json, mode_lines
from verij.reports.spreadsheets import csv_text
from verij.reports.style import plain

_MAX_POINTS, _MIN_POINTS, _ALL_POINTS = 4000, 200, 200_000  # of a curve in an index; the last over all its logs


def _check_target(target: Path | None, logs: Sequence[Path]) -> None:
    if target and target.exists() and any(each.exists() and target.samefile(each) for each in logs):
        raise Refusal("file", f"{target} is one of the logs, and would be overwritten", remedy="give another file name")
    if target:
        check_writable(target)


def _deliver(output: Output, target: Path | None, text: str, *more: str) -> int:
    if target:
        write_text(target, text)
    lines = map(plain, [f"wrote {target}", *more]) if target else [text.removesuffix("\n")]
    output.result(lines, lambda: {"file": str(target)} if target else {"text": text})
    return HOLDS


def labels(output: Output, settings: Settings, logs: Sequence[Path], sheet: Path | None) -> int:
    files = log_files(logs)
    _check_target(sheet, files)
    found = [labelled(path, read_platoon(path, settings), settings) for path in files]
    output.result(label_lines(found), lambda: label_json(found))
    if sheet:
        write_text(sheet, csv_text(label_sheet(found)))
        output.say([plain(f"wrote {sheet}")], is_aside=True)
    return HOLDS


def modes(output: Output, settings: Settings, logs: Sequence[Path]) -> int:
    known = Modes(settings)
    signatures = {path: required_signature(read_platoon(path, settings), settings) for path in log_files(logs)}
    found = [Detected(path, each, known.nearest(each)) for path, each in signatures.items()]
    output.result(mode_lines(found), lambda: mode_json(found))
    return HOLDS


def _symbols(settings: Settings, log: Path, start: float, end: float) -> tuple[Column, Symbols]:
    """The whole log decides the labels, whichever part is taken."""
    platoon = read_platoon(log, settings)
    taken = ~((platoon.time < start) | (platoon.time > end))
    if not taken.any():
        message = f"{platoon.name} has no row from {start:g} to {end:g}"
        raise Refusal("usage", message, remedy=f"its times go from {platoon.time[0]:g} to {platoon.time[-1]:g}")
    symbols = Modes(settings).symbols(platoon)
    return platoon.time[taken], {car: {name: each[taken] for name, each in symbols[car].items()} for car in symbols}


def discretise(output: Output, settings: Settings, log: Path, target: Path | None, start: float, end: float) -> int:
    _check_target(target, [log])
    return _deliver(output, target, csv_text(symbol_rows(*_symbols(settings, log, start, end))))


def ccs(
    output: Output, settings: Settings, log: Path, target: Path | None, start: float, end: float, sync: bool
) -> int:
    _check_target(target, [log])
    return _deliver(output, target, "\n".join(ccs_lines(_symbols(settings, log, start, end)[1], sync)) + "\n")


def model(output: Output, settings: Settings, log: Path, target: Path, start: float, end: float, force: bool) -> int:
    if target.suffix != ".java" or not is_class_name(target.stem):
        raise Refusal(
            "file", f"{target.name} cannot be the file of this class", remedy="give a name such as Drive.java"
        )
    if target.exists() and not force:
        raise Refusal("file", f"{target} would be overwritten", remedy="give another name, or --force")
    time, symbols = _symbols(settings, log, start, end)
    check = f"next: verij check {shlex.quote(str(target))} -p FORMULA"
    return _deliver(output, target, model_text(target.stem, symbols, len(time)), check)


def index(output: Output, settings: Settings, logs: Sequence[Path], target: Path) -> int:
    from verij.reports.log_index import index_page

    files, known = log_files(logs), Modes(settings)
    _check_target(target, files)
    points = max(min(_ALL_POINTS // len(files), _MAX_POINTS), _MIN_POINTS)
    return _deliver(output, target, index_page([entry(path, settings, known, points) for path in files], target))
