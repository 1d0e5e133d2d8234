"""Source positions, and the ways a run can end without an answer."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from verij.frozen import frozen


@frozen
class Source:
    """A Java file or a formula."""

    path: str
    text: str
    is_library: bool = False

    @property
    def name(self) -> str:
        return PurePath(self.path).name


class Position(NamedTuple):
    source: Source
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def source_line(self) -> str:
        lines = self.source.text.split("\n")
        return lines[self.line - 1] if self.line <= len(lines) else ""


@frozen
class Diagnostic:
    code: str
    message: str
    position: Position | None = None
    remedy: str = ""


class VerijError(Exception):
    """An end that the user can do something about."""

    def __init__(self, code: str, message: str, position: Position | None = None, remedy: str = "") -> None:
        super().__init__(f"{position}: {message}" if position else message)
        self.diagnostics = [Diagnostic(code, message, position, remedy)]

    def __reduce__(self) -> tuple[object, ...]:
        """For the way back from a worker."""
        return type(self), ("", str(self)), vars(self)


class Refusal(VerijError):
    """The input is not acceptable."""

    @staticmethod
    def of_all(refusals: list[Refusal]) -> Refusal:
        found = {(d.position, d.message): d for refusal in refusals for d in refusal.diagnostics}
        refusals[0].diagnostics = sorted(found.values(), key=_reading_order)
        return refusals[0]


class LimitReached(VerijError):
    """Time, memory or a size ran out."""


class Interrupted(LimitReached):
    """The user pressed Ctrl-C."""


class OutOfTime(Exception):
    """An engine's turn has ended in the middle of some work, which it will start again."""


class Overtaken(Exception):
    """The other engine is ready, so this one's work is given up."""


def _reading_order(diagnostic: Diagnostic) -> tuple[str, int, int]:
    at = diagnostic.position
    return (at.source.path, at.line, at.column) if at else ("", 0, 0)


def unsupported(what: str, position: Position | None, remedy: str) -> Refusal:
    return Refusal("unsupported", f"{what} is outside the VeriJ subset", position, remedy)


def stale(what: str, code: str = "stale-controller") -> Refusal:
    return Refusal(code, what, remedy="make it again, with verij synth or verij check --scheduler-out")


def did_you_mean(name: str, known: Iterable[str], otherwise: str = "") -> str:
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return f"did you mean {by_lower_case[close[0]]}?" if close else otherwise
