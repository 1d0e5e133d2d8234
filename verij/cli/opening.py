"""The first thing that a command does."""

from pathlib import Path

from verij.cli.session import Request
from verij.files import check_writable
from verij.model import Model


def open_model(request: Request, *targets: Path | None) -> Model:
    """A file that cannot be written is refused now, not after the work."""
    for target in filter(None, targets):
        check_writable(target)
    return Model(request.model, request.defines, request.main)
