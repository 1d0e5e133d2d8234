"""What `draw` paints, as SVG."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from verij.errors import Refusal
from verij.model import Model
from verij.reports.markup import tag
from verij.reports.style import plain
from verij.simulation.trace import Mark, Trace

# By the order of verij.Colour.
_COLOURS = ("#1f2328", "#9aa4af", "#ffffff", "#d9363e", "#f7d154", "#4cb863", "#1f6fd0", "#8a4fd0")
_LIGHT = (1, 2, 4, 5)
_WIDTH, _HEIGHT, _LETTER = 42, 30, 14  # in pixels; as on a terminal, a cell is three letters wide
_MAX_CELLS = 1000  # in each direction
_MAX_FRAMES, _STRIP_WIDTH, _GAP, _CAPTION = 60, 1320, 16, 20
_FONT = "DejaVu Sans Mono, Menlo, Consolas, monospace"


class Size(NamedTuple):
    width: int
    height: int


def _visible(marks: Iterable[Mark]) -> Iterator[Mark]:
    """Cut to the grid, which starts at 0."""
    for mark in marks:
        x, y = max(mark.x, 0), max(mark.y, 0)
        width, height = min(mark.x + mark.width, _MAX_CELLS) - x, min(mark.y + mark.height, _MAX_CELLS) - y
        if height > 0 and (mark.x < _MAX_CELLS if mark.text else width > 0):
            yield mark if mark.text else Mark(x, y, width, height, mark.colour, "")


def scene_size(pictures: Iterable[list[Mark]]) -> Size:
    """That fits them all, so that nothing jumps from step to step."""
    marks = list(_visible({mark for picture in pictures for mark in picture}))
    ends = (each.x * _WIDTH + max(each.width * _WIDTH, _WIDTH, len(plain(each.text)) * _LETTER) for each in marks)
    return Size(max([0, *ends]), max((each.y + each.height for each in marks), default=0) * _HEIGHT)


def inked(picture: list[Mark]) -> list[Mark]:
    """What is visible, with a colour for each label that shows on what is behind it."""
    marks: list[Mark] = []
    for mark in _visible(picture):
        if mark.colour < 0:
            behind = next((each.colour for each in reversed(marks) if _covers(each, mark.x, mark.y)), _LIGHT[0])
            mark = mark._replace(colour=0 if behind in _LIGHT else 2)
        marks.append(mark)
    return marks


def _covers(mark: Mark, x: int, y: int) -> bool:
    return mark.x <= x < mark.x + mark.width and mark.y <= y < mark.y + mark.height


def mark_svg(mark: Mark) -> Markup:
    x, y, colour = mark.x * _WIDTH, mark.y * _HEIGHT, _COLOURS[mark.colour]
    if text := plain(mark.text):
        middle = x + max(len(text) * _LETTER, _WIDTH) // 2
        style = "white-space:pre;text-anchor:middle;font-size:17px"
        spread = {"textLength": (len(text) - 0.3) * _LETTER} if len(text) > 3 else {}  # a letter stays in its cell
        return tag("text", text, x=middle, y=y + 21, fill=colour, style=style, **spread)
    width, height = mark.width * _WIDTH, mark.height * _HEIGHT
    lines = [f"M{x + _WIDTH * each} {y}v{height}" for each in range(1, mark.width)]
    lines += [f"M{x} {y + _HEIGHT * each}h{width}" for each in range(1, mark.height)]
    grid = tag("path", d="".join(lines), stroke="white", stroke_opacity=0.45) if lines else Markup()
    return tag("rect", x=x, y=y, width=width, height=height, fill=colour, stroke="#1f2328", stroke_opacity=0.25) + grid


def scene_svg(picture: list[Mark], size: Size, **attributes: object) -> Markup:
    box = f"0 0 {size.width} {size.height}"
    shapes = map(mark_svg, inked(picture))
    return tag("svg", shapes, viewBox=box, width=size.width, height=size.height, font_family=_FONT, **attributes)


def check_picture(model: Model, path: Path) -> None:
    """Before the work."""
    if path.suffix.lower() != ".svg":
        raise Refusal("file", f"a picture is SVG, so it cannot be {path.name}", remedy="end its name in .svg")
    if not model.checked.drawing():
        raise Refusal("usage", f"{model.name} draws nothing", remedy="give it a method void draw(Scene scene)")


def strip_svg(trace: Trace) -> str:
    """The states side by side, in rows; those that look alike share a frame. Of a long trace, the last ones."""
    runs = groupby(enumerate(trace.steps), lambda each: (each[1].picture, trace.loop is None or each[0] < trace.loop))
    frames = [([number for number, _ in run], picture) for (picture, _), run in runs][-_MAX_FRAMES:]
    size = scene_size(picture for _, picture in frames)
    across, down = max(size.width, 150) + _GAP, size.height + _CAPTION + _GAP
    columns = max(min(_STRIP_WIDTH // across, len(frames)), 1)
    width, height = columns * across + _GAP, -(-len(frames) // columns) * down + _GAP
    parts = [tag("title", "The states of a trace"), tag("rect", width=width, height=height, fill="white")]
    for place, (numbers, picture) in enumerate(frames):
        x, y = _GAP + place % columns * across, _GAP + place // columns * down
        caption = f"steps {numbers[0]} to {numbers[-1]}" if len(numbers) > 1 else f"step {numbers[0]}"
        caption += " (loop start)" * (numbers[0] == trace.loop)
        parts.append(tag("text", caption, x=x, y=y + 12, font_size=13, fill="#636c76"))
        parts.append(scene_svg(picture, size, x=x, y=y + _CAPTION))
    frame = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}", "font_family": "sans-serif"}
    return f"{tag('svg', parts, xmlns='http://www.w3.org/2000/svg', role='img', **frame)}\n"
