"""What all results can do."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from verij.api.arguments import File, limited, writable
from verij.files import write_text
from verij.limits import Limits
from verij.model import Model

if TYPE_CHECKING:
    from verij.reports.findings import Findings


class Origin(NamedTuple):
    """The call that made a result."""

    model: Model
    limits: Limits | None
    words: list[str]  # of the command that does the same


class Result(ABC):
    def __init__(self, origin: Origin) -> None:
        self._origin = origin

    @property
    def command(self) -> str:
        """For a shell, to get this result again."""
        return shlex.join(self._origin.words)

    @abstractmethod
    def lines(self, has_colour: bool = False) -> Iterator[str]:
        """What the command prints, with a terminal's styles."""

    @abstractmethod
    def json(self) -> dict[str, Any]:
        """What the command prints with --json."""

    @abstractmethod
    def _findings(self) -> Findings:
        """What a page or a notebook shows."""

    def save_report(self, file: File) -> None:
        """One HTML file that needs nothing else."""
        from verij.reports.findings import report
        from verij.simulation.watches import add_pictures

        path, model, findings = writable(file), self._origin.model, self._findings()
        with limited(self._origin.limits):
            for each in findings.traces:
                add_pictures(model, each.trace)
            write_text(path, report(model, self._origin.words[1], self.command, findings))

    def __str__(self) -> str:
        return click.unstyle("\n".join(self.lines()))

    __repr__ = __str__  # so that a failed assert shows the counterexample

    def _repr_html_(self) -> str:
        from verij.reports.notebooks import notebook_html

        return notebook_html(self._findings())
