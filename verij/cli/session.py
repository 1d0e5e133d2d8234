"""What every command shares: limits, the progress line, output and the exit status."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from verij.errors import Interrupted, LimitReached, VerijError
from verij.limits import Limits, Watch, memory_in_use, watching
from verij.reports.diagnostics import error_json, error_lines
from verij.reports.style import plain

HOLDS, FAILS, REFUSED, LIMIT, FAULT, INTERRUPTED = 0, 1, 2, 3, 70, 130
_QUIET_SECONDS, _REDRAW_SECONDS = 0.5, 0.1


@dataclass
class Request:
    """The options that all commands on a model have."""

    model: Path
    defines: dict[str, str]
    main: str | None
    as_json: bool
    limits: Limits
    workers: int | None = None
    scheduler: str | None = None  # the address of a Dask cluster


class Progress:
    """One line on a terminal's standard error, once the work has gone on for a while."""

    def __init__(self) -> None:
        self._live: Any = None
        self._due = _QUIET_SECONDS if sys.stderr.isatty() else float("inf")

    def __call__(self, watch: Watch) -> None:
        if watch.elapsed < self._due:
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            self._live = Live(
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        line = f"{watch.elapsed:.0f} s, {memory_in_use() / 2**20:,.0f} MB: {watch.status()}"
        self._live.update(Text(line, style="dim", no_wrap=True, overflow="ellipsis"), refresh=True)
        self._due = watch.elapsed + _REDRAW_SECONDS

    def clear(self, for_good: bool = False) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None
        self._due = float("inf") if for_good else self._due + _QUIET_SECONDS


class Output:
    """With --json, standard output holds one object, and whatever is meant for people goes to standard error."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.progress = Progress()
        self.partial: dict[str, Any] = {}  # what a command has to report even if it is cut short
        self.has_colour = (sys.stderr if as_json else sys.stdout).isatty() and not os.environ.get("NO_COLOR")

    def say(self, lines: Iterable[str], is_aside: bool = False, ends_line: bool = True) -> None:
        text = "\n".join(lines)
        self.progress.clear()
        if text:
            colour = False if os.environ.get("NO_COLOR") else None
            click.echo(text, err=is_aside or self.as_json, nl=ends_line, color=colour)

    def note(self, text: str) -> None:
        self.say([f"note: {plain(text)}"], is_aside=True)

    def result(self, lines: Iterable[str], content: Callable[[], dict[str, Any]]) -> None:
        if self.as_json:
            text = json.dumps(content(), allow_nan=False)
            self.progress.clear()
            click.echo(text)
        else:
            self.say(lines)


def run(request: Request, command: Callable[[Output], int], output: Output | None = None) -> int:
    output = output or Output(request.as_json)
    with warnings.catch_warnings():
        warnings.simplefilter("once")
        warnings.showwarning = lambda message, *_, **__: output.note(str(message))
        try:
            with watching(request.limits, output.progress):
                return command(output)
        except VerijError as error:
            return _report(output, error)
        finally:
            output.progress.clear()


def _report(output: Output, error: VerijError) -> int:
    output.say(error_lines(error), is_aside=True)
    output.result((), lambda: error_json(error) | output.partial)
    return status_of(error)


def status_of(error: VerijError) -> int:
    return INTERRUPTED if isinstance(error, Interrupted) else LIMIT if isinstance(error, LimitReached) else REFUSED
