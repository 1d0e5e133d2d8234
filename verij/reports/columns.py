"""A trace as a table, with a row for each state."""

from collections.abc import Iterator

from verij.program.values import Constant, Primitive, leaves, value_text
from verij.reports.spreadsheets import Cell, csv_text
from verij.reports.style import faint, plain, strong
from verij.simulation.trace import Step, Thrown, Trace, Watched


def watched_text(value: Watched) -> str:
    return f"throws {value.exception}" if isinstance(value, Thrown) else value_text(value)


def watch_line(step: Step) -> Iterator[str]:
    """For a run that is shown while it is made."""
    if step.watched:
        yield plain("  watch " + ", ".join(f"{name} = {watched_text(each)}" for name, each in step.watched.items()))


def watch_lines(trace: Trace, skipped: range = range(0)) -> Iterator[str]:
    if not (trace.watches and trace.steps):
        return
    shown = [(number, step) for number, step in enumerate(trace.steps) if number not in skipped]
    header = ["step", *map(plain, trace.watches)]
    rows = [[str(number), *(plain(watched_text(each)) for each in step.watched.values())] for number, step in shown]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    yield strong("  ".join(map(str.rjust, header, widths, strict=True)))
    for (number, _), row in zip(shown, rows, strict=True):
        yield from [faint("...".rjust(widths[0]))] if skipped and number == skipped.stop else ()
        yield "  ".join(map(str.rjust, row, widths, strict=True))


def _cell(value: Watched) -> Cell:
    if isinstance(value, Primitive):
        if value.type == "float":  # with no more digits than it has
            return float(value_text(value))
        return chr(int(value.value)) if value.type == "char" else value.value
    return value.name if isinstance(value, Constant) else value if isinstance(value, str) else watched_text(value)


def log_text(trace: Trace) -> str:
    """A field that a state lacks is an empty cell."""
    rows = [step.watched if trace.watches else dict(leaves(step.state)) for step in trace.steps]
    names = trace.watches or list(dict.fromkeys(name for row in rows for name in row))
    header = ["step", *("this.step" if name == "step" else name for name in names)]
    body = ([number, *(_cell(row[name]) if name in row else None for name in names)] for number, row in enumerate(rows))
    return csv_text([header]) + csv_text(body)
