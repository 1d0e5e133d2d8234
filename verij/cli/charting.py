"""The --chart option."""

from pathlib import Path

from verij.simulation.trace import Trace


def check_chart(path: Path | None) -> None:
    """Before the work."""


def save_chart(trace: Trace | None, path: Path | None) -> list[str]:
    """Returns what to print."""
    return []
