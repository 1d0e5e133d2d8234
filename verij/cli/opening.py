"""The first thing that a command does."""

from pathlib import Path

from verij import api
from verij.cli.session import Request
from verij.errors import Refusal
from verij.files import check_writable
from verij.model import Model
from verij.simulation.itf import Recording


def load_model(request: Request, *targets: Path | None, recording: Recording | None = None) -> api.Model:
    """A file that cannot be written is refused now, not after the work."""
    for target in filter(None, targets):
        check_writable(target)
    return api.Model(request.model, request.defines, request.main, recording=recording)


def open_model(request: Request, *targets: Path | None) -> Model:
    """For a command that calls an analysis itself."""
    return load_model(request, *targets).compiled


def check_apart(targets: list[Path | None], others: list[Path | None]) -> None:
    """No target may replace another, or a file that the command also reads or writes."""
    paths = [each.resolve() for each in (*targets, *others) if each]
    for target in filter(None, targets):
        if paths.count(target.resolve()) > 1 and (target.is_file() or not target.exists()):
            raise Refusal("file", f"{target} is named twice, and would be overwritten", remedy="give another file name")
