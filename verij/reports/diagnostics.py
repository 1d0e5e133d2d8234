"""Refusals and limits, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

from verij.errors import Diagnostic, Position, VerijError
from verij.reports.style import bad, plain, strong

_MAX_SHOWN = 20
_MAX_WIDTH = 160


def excerpt(at: Position) -> Iterator[str]:
    """The source line, and a mark under the column."""
    start = max(at.column - _MAX_WIDTH // 2, 0) if len(at.source_line) > _MAX_WIDTH else 0
    line = at.source_line[start : start + _MAX_WIDTH]
    yield "    " + plain(line).expandtabs(4)
    yield "    " + " " * len(plain(line[: at.column - 1 - start]).expandtabs(4)) + bad("^")


def _lines(diagnostic: Diagnostic) -> Iterator[str]:
    at = diagnostic.position
    where = f"{plain(at.source.path)}:{at.line}:{at.column}: " if at else ""
    yield f"{strong(where)}{bad('error')}[{diagnostic.code}]: {plain(diagnostic.message)}"
    yield from excerpt(at) if at else ()
    yield from [f"  help: {plain(diagnostic.remedy)}"] if diagnostic.remedy else ()


def error_lines(error: VerijError) -> Iterator[str]:
    for diagnostic in error.diagnostics[:_MAX_SHOWN]:
        yield from _lines(diagnostic)
    if len(error.diagnostics) > _MAX_SHOWN:
        yield f"... and {len(error.diagnostics) - _MAX_SHOWN} more"


def error_json(error: VerijError) -> dict[str, Any]:
    def described(each: Diagnostic) -> dict[str, Any]:
        at = each.position
        where = {"file": at.source.name, "line": at.line, "column": at.column} if at else {}
        return {"code": each.code, "message": each.message, "help": each.remedy, **where}

    return {"diagnostics": [described(each) for each in error.diagnostics]}
