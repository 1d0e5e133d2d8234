"""What `draw` paints, as lines of text."""

from collections.abc import Iterator

import click

from verij.reports.style import plain
from verij.simulation.trace import Mark

# By the order of verij.Colour: the terminal's name, and a pattern for where there is no colour.
_COLOURS = (
    ("black", " "),
    ("bright_black", "."),
    ("white", "-"),
    ("red", "#"),
    ("yellow", ":"),
    ("green", "+"),
    ("blue", "="),
    ("magenta", "%"),
)
_CELL_WIDTH = 3
_MAX_COLUMNS, _MAX_ROWS = 120, 60  # in cells


def picture_lines(marks: list[Mark], has_colour: bool) -> Iterator[str]:
    fills: dict[tuple[int, int], int] = {}
    letters: dict[tuple[int, int], tuple[str, int]] = {}
    for mark in marks:
        rows = range(max(mark.y, 0), min(mark.y + mark.height, _MAX_ROWS))
        if mark.text:
            text = plain(mark.text).center(_CELL_WIDTH)
            places = [
                (mark.x * _CELL_WIDTH + offset, letter)
                for offset, letter in enumerate(text)
                if letter != " " or len(mark.text) > 2
            ]
            letters |= {
                (row, x): (letter, mark.colour)
                for row in rows
                for x, letter in places
                if 0 <= x < _MAX_COLUMNS * _CELL_WIDTH
            }
            continue
        columns = range(max(mark.x, 0) * _CELL_WIDTH, min(mark.x + mark.width, _MAX_COLUMNS) * _CELL_WIDTH)
        for place in ((row, column) for row in rows for column in columns):
            fills[place] = mark.colour
            letters.pop(place, None)
    used = fills.keys() | letters.keys()
    for row in range(max((row + 1 for row, _ in used), default=0)):
        width = max((column + 1 for other, column in used if other == row), default=0)
        yield "".join(
            _character(fills.get((row, column)), letters.get((row, column)), has_colour) for column in range(width)
        )


def _character(fill: int | None, letter: tuple[str, int] | None, has_colour: bool) -> str:
    if not has_colour:
        return letter[0] if letter else " " if fill is None else _COLOURS[fill][1]
    ink = (
        _COLOURS[letter[1]][0]
        if letter and letter[1] >= 0
        else None
        if fill is None
        else "black"
        if fill in (2, 4, 5)
        else "bright_white"
    )
    return click.style(letter[0] if letter else " ", fg=ink, bg=None if fill is None else _COLOURS[fill][0])
