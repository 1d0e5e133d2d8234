"""Curves, drawn by matplotlib."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from verij.reports.style import plain

_MAX_MARKED = 40  # points of a curve
_DASHES = ("-", "--", ":")  # so that a curve shows through one that lies on it
_MAX_NAMED = 20  # curves of a panel
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "verij", "axes.grid": True}


@dataclass
class Curve:
    """NaN leaves a gap."""

    label: str
    x: Sequence[float] | Sequence[str]
    y: Sequence[float] | None  # without it, the band's edges are drawn
    band: tuple[Sequence[float], Sequence[float]] | None = None


@dataclass
class Panel:
    title: str
    x_label: str
    curves: Sequence[Curve]
    y_names: Sequence[str] = ()  # for the values 0, 1, ...


def plot(panels: Sequence[Panel], file_format: str, height: float = 3.2) -> bytes:
    """One below the other, each so many inches high."""
    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        figure = Figure(figsize=(8, height * len(panels)), layout="constrained")
        for axes, panel in zip(figure.subplots(len(panels), squeeze=False).flat, panels, strict=True):
            _draw(axes, panel)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(image, format=file_format, dpi=130, metadata=undated)
    return image.getvalue()


def inline_plot(panels: Sequence[Panel], height: float = 3.2) -> Markup:
    """For a page."""
    text = plot(panels, "svg", height).decode()
    return Markup(text[text.index("<svg") :])


def _draw(axes: Axes, panel: Panel) -> None:
    lines: list[Any] = []
    for curve in panel.curves:
        first, *others = [*(curve.band or ())] if curve.y is None else [curve.y]
        marks: Any = {"marker": "o" if len(curve.x) <= _MAX_MARKED else None, "markersize": 3.5}
        marks["linestyle"] = _DASHES[len(lines) % len(_DASHES)]
        lines += axes.plot(curve.x, first, **marks)
        for each in others:
            axes.plot(curve.x, each, color=lines[-1].get_color(), **marks)
        if curve.band:
            axes.fill_between(curve.x, *curve.band, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
    axes.set_title(textwrap.fill(plain(panel.title), 90), fontsize="medium")
    axes.set_xlabel(plain(panel.x_label))
    axes.grid(alpha=0.3)
    if all(isinstance(x, int) for curve in panel.curves for x in curve.x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if panel.y_names:
        axes.set_yticks(range(len(panel.y_names)), panel.y_names)
    if any(curve.label for curve in panel.curves) and len(lines) <= _MAX_NAMED:
        labels = [textwrap.fill(plain(curve.label), 40) for curve in panel.curves]
        axes.legend(lines, labels, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
