"""The results of monitor."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from verij.logs.following import Halt
from verij.logs.lines import log_name
from verij.logs.monitoring import LogResult, Outcome
from verij.logs.monitors import Finding
from verij.logs.observing import Cell, Row, Truth
from verij.program.text import java_text
from verij.reports.diagnostics import excerpt
from verij.reports.style import bad, counted, faint, good, plain, strong

_INDENT = " " * 7
_WIDTH = 110
_REASONS = {
    Truth.FALSE_SO_FAR: "the log ends before it is met",
    Truth.UNKNOWN: "it depends on empty cells",
    Truth.TRUE_SO_FAR: "nothing violates it, but the run could go on",
}


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table whose first row is its header."""
    rows = [list(map(plain, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        yield line if number else strong(line)


def _cell_text(cell: Cell) -> str:
    return "empty" if cell is None else cell if isinstance(cell, str) else f"{cell:.15g}"


def _place(row: Row, time_name: str) -> str:
    time = "" if row.time is None else f", {time_name} {_cell_text(row.time)}"
    return plain(f"row {row.number} (line {row.line}{time})")


def _row_line(row: Row, time_name: str) -> str:
    lines = [f"  {_place(row, time_name)}:"]
    for place, (name, cell) in enumerate(row.values.items(), 1):
        value = plain(f" {name} = {_cell_text(cell)}") + "," * (place < len(row.values))
        lines += ["   "] * (len(lines[-1] + value) > _WIDTH)
        lines[-1] += value
    return f"\n{_INDENT}".join(lines)


def _remarks(finding: Finding, time_name: str, is_halted: bool) -> Iterator[str]:
    row, decided, truth = finding.row, finding.decided, finding.truth
    if truth is None:
        yield from [f"at {_place(row, time_name)}"] if row else [] if finding.numbers else ["no row has a value"]
        yield from [f"{counted(finding.unknown_rows, 'row')} left out as unknown"] * bool(finding.unknown_rows)
        return
    if finding.holds is None and is_halted:
        yield "the model stops before it is decided"
    elif truth == Truth.FALSE_SO_FAR or (finding.holds is None and truth in _REASONS):
        yield _REASONS[truth]
    if row and (finding.holds is False or truth == Truth.UNKNOWN):
        yield f"first {'violated' if finding.holds is False else 'in doubt'} at {_place(row, time_name)}"
    elif row:
        yield f"waiting since {_place(row, time_name)}"
    yield from (_row_line(each, time_name) for each in finding.causes if each.values)
    if decided and not (row and row.number == decided.number):
        yield f"certain at {_place(decided, time_name)}"
        is_shown = any(each.number == decided.number for each in finding.causes)
        yield from [_row_line(decided, time_name)] * bool(decided.values and not is_shown and not finding.holds)


def _summary(finding: Finding) -> str:
    if finding.numbers:
        return " .. ".join(f"{each:.7g}" if each % 1 else _cell_text(each) for each in finding.numbers.values())
    return "inconclusive" if finding.holds is None else "holds" if finding.holds else "FAILS"


def outcome_lines(outcome: Outcome, time_name: str, is_halted: bool = False) -> Iterator[str]:
    finding = outcome.finding
    title = plain(outcome.formula if outcome.name == outcome.formula else f"{outcome.name}: {outcome.formula}")
    word = strong("INCONCLUSIVE") if finding.holds is None else good("holds") if finding.holds else bad("FAILS")
    yield f"value  {title} = {strong(_summary(finding))}" if finding.numbers else f"{word}  {title}"
    yield from (_INDENT + remark for remark in _remarks(finding, time_name, is_halted))


def _halt_text(halt: Halt, time_name: str) -> str:
    assert halt.row is not None
    what = {"error": f"throws {halt.exception} at", "misfit": "cannot take", "empty": "cannot go on at"}[halt.kind]
    return f"the model {what} {_place(halt.row, time_name)}" + (f": {plain(halt.message)}" if halt.message else "")


def log_lines(result: LogResult, told: Iterable[Outcome]) -> Iterator[str]:
    """All but the outcomes that were told as they came."""
    halt, names = result.halt, {each.name for each in told}
    for outcome in result.outcomes:
        yield from () if outcome.name in names else outcome_lines(outcome, result.time_name, bool(halt))
    if halt and halt.row:
        word = strong("INCONCLUSIVE") if halt.kind == "empty" else bad("FAILS")
        yield f"{word}  {_halt_text(halt, result.time_name)}"
        if halt.kind == "empty":
            yield _INDENT + "--skip-empty leaves out such rows"
        else:
            yield from [_INDENT + _row_line(halt.row, result.time_name)] * bool(halt.row.values)
            yield from (f"{plain(halt.at.source.path)}:{halt.at.line}:{halt.at.column}:", *excerpt(halt.at))
    elif not result.outcomes and result.rows and result.is_decided:
        yield f"{good('holds')}  the model takes every row without an error"
    if result.rows:
        skipped = f", {result.skipped:,} left out for empty cells" if result.skipped else ""
        yield faint(counted(result.rows, "row") + skipped)
    yield from _hint([result])


def _hint(results: Sequence[LogResult]) -> Iterator[str]:
    findings = [each.finding for log in results if log.rows for each in log.outcomes]
    if any(each.holds is None and each.truth in (Truth.FALSE_SO_FAR, Truth.TRUE_SO_FAR) for each in findings):
        yield faint("If a log is the whole run, give --complete.")


def _brief(finding: Finding) -> str:
    row = finding.row if finding.holds is False else None
    where = "" if not row else f" at row {row.number}" if row.time is None else f" at {_cell_text(row.time)}"
    return _summary(finding) + where


def _groups(results: Sequence[LogResult]) -> dict[Path, list[LogResult]]:
    ordered = sorted(results, key=lambda each: each.path.parent)
    return {folder: list(logs) for folder, logs in groupby(ordered, lambda each: each.path.parent)}


def _tally(logs: list[LogResult], place: int) -> dict[str, int]:
    verdicts = [each.outcomes[place].finding.holds for each in logs]
    return {"fails": verdicts.count(False), "holds": verdicts.count(True), "inconclusive": verdicts.count(None)}


def _failing(logs: list[LogResult]) -> int:
    return sum(each.fails for each in logs)


def _verdict_places(results: Sequence[LogResult]) -> list[int]:
    return [place for place, each in enumerate(results[0].outcomes) if each.finding.truth is not None]


def many_lines(results: Sequence[LogResult]) -> Iterator[str]:
    names, places = [each.name for each in results[0].outcomes], _verdict_places(results)
    rows = [[log_name(log.path), *(_brief(each.finding) for each in log.outcomes)] for log in results]
    yield from aligned([["log", *names], *rows])
    yield from (f"{plain(str(log.path))}: {_halt_text(log.halt, log.time_name)}" for log in results if log.halt)
    rows = [
        [str(folder), *map(str, [len(logs), *(_tally(logs, at)["fails"] for at in places), _failing(logs)])]
        for folder, logs in _groups(results).items()
    ]
    yield "\nLogs that fail"
    yield from aligned([["folder", "logs", *(names[place] for place in places), "any"], *rows])
    yield from _hint(results)


def _cell_json(cell: Cell) -> Cell:
    return java_text(cell, "double") if isinstance(cell, float) and math.isinf(cell) else cell


def _row_json(row: Row) -> dict[str, Any]:
    values = {name: _cell_json(cell) for name, cell in row.values.items()}
    return {"row": row.number, "line": row.line, "time": _cell_json(row.time), "values": values}


def _outcome_json(outcome: Outcome) -> dict[str, Any]:
    finding = outcome.finding
    found: dict[str, Any] = {"name": outcome.name, "formula": outcome.formula}
    if finding.truth is None:
        numbers = {name: _cell_json(each) for name, each in finding.numbers.items()} or {"value": None}
        return (
            found
            | numbers
            | {"unknown_rows": finding.unknown_rows}
            | ({"at": _row_json(finding.row)} if finding.row else {})
        )
    found["holds"] = finding.holds
    if finding.holds is None:
        found["reason"] = "empty-cells" if finding.truth == Truth.UNKNOWN else "end-of-log"
        found["so_far"] = None if finding.truth == Truth.UNKNOWN else finding.truth > Truth.UNKNOWN
    if finding.row:
        causes = {"causes": list(map(_row_json, finding.causes))}
        found["violation" if finding.holds is False else "doubt"] = _row_json(finding.row) | causes
    return found | ({"decided": _row_json(finding.decided)} if finding.decided else {})


def log_json(result: LogResult) -> dict[str, Any]:
    found: dict[str, Any] = {"log": str(result.path), "rows": result.rows}
    found["results"] = list(map(_outcome_json, result.outcomes))
    if (halt := result.halt) and halt.row:
        where = {"file": halt.at.source.name, "line": halt.at.line, "at": _row_json(halt.row)}
        found[halt.kind] = ({"exception": halt.exception} if halt.exception else {}) | {"message": halt.message} | where
    return found | ({"skipped_rows": result.skipped} if result.skipped else {})


def many_json(results: Sequence[LogResult]) -> dict[str, Any]:
    folders = [
        {"folder": str(folder), "logs": len(logs), "failing": _failing(logs)}
        | {"results": [{"name": logs[0].outcomes[at].name, **_tally(logs, at)} for at in _verdict_places(results)]}
        for folder, logs in _groups(results).items()
    ]
    return {"logs": list(map(log_json, results)), "folders": folders}
