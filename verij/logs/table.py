"""A CSV log, read in chunks of rows. A cell becomes a number only when it is asked for; NaN stands for unknown."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

import numpy as np

from verij.errors import Position, Refusal, Source
from verij.logs.headers import cells_of, find_column, find_header, is_number, no_column, time_column
from verij.logs.lines import line_blocks, log_name
from verij.program.operators import Column

_UNKNOWN = frozenset({"", "nan", "na", "n/a", "#n/a", "null"})
_TRUTHS = {"true": 1.0, "yes": 1.0, "1": 1.0, "1.0": 1.0, "false": 0.0, "no": 0.0, "0": 0.0, "0.0": 0.0}
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MARKS = {".": "point", ",": "comma"}


class BadRow(Refusal):
    """The rows of the chunk before this one are in order."""

    def __init__(self, index: int, code: str, message: str, position: Position, remedy: str) -> None:
        super().__init__(code, message, position, remedy)
        self.index = index


class Table:
    def __init__(
        self, path: Path, is_wanted: Callable[[str], bool], time: str | None = None, decimal: str | None = None
    ) -> None:
        """`is_wanted` knows simplified names that the header is likely to have. An empty `time` means none."""
        self.name, self.decimal = log_name(path), decimal
        self.rows = 0
        self._blocks, self._lines_read = line_blocks(path), 0
        lines, first = self._lines(), list[str]()

        def remembered() -> Iterator[str]:
            for line in lines:
                first.append(line)
                yield line

        header = find_header(remembered(), is_wanted)
        if header is None or "\0" in first[0]:
            remedy = "give a CSV file in UTF-8, with a row of column names above the numbers"
            raise Refusal("log", f"{self.name} {'has no header' if first else 'is empty'}", remedy=remedy)
        self.header, self.names = header, header.names
        titles = (cells_of(line, header.delimiter) for line in first[: header.line - 1])
        self.titles = [cells for cells in titles if cells and not cells[0].startswith("sep=")]
        self._rest = chain(first[header.line :], lines)
        self.time = time_column(self.names) if time is None else self.column(time) if time else None
        self.has_numeric_time: bool | None = None
        self.latest = {0: -np.inf}  # the time before the last chunk and after it, by the number of rows

    def _lines(self) -> Iterator[str]:
        for block in self._blocks:
            self._lines_read += len(block)
            yield from block

    def column(self, name: str, at: Position | None = None) -> int:
        found = find_column(self.names, name, at)
        if found is None:
            raise no_column(self.name, self.header, name, at)
        return found

    def chunks(self) -> Iterator[Chunk]:
        """Each holds the rows that have arrived. A malformed row is refused after those before it have been given."""
        reader = csv.reader(self._rest, delimiter=self.header.delimiter, skipinitialspace=True, strict=True)
        width, offset = len(self.names), self.header.line
        rows: list[list[str]] = []
        lines: list[int] = []
        blanks: list[int] = []  # without a time column, a blank row between others may be one of empty cells
        refusal, line = None, offset
        try:
            for row in reader:
                line = reader.line_num + offset
                if not (row and row[0].strip()) and not "".join(row).strip():
                    if self.time is None and max(len(row), 1) >= width and (rows or self.rows):
                        blanks.append(line)
                elif len(row) != width and (len(row) < width or "".join(row[width:]).strip()):
                    refusal = self._ragged(row, line)
                    break
                else:
                    if blanks:
                        rows, lines, blanks = rows + [[""] * width] * len(blanks), lines + blanks, []
                    rows.append(row)
                    lines.append(line)
                if line == self._lines_read and rows:
                    yield self._chunk(rows, lines)
                    rows, lines = [], []
        except csv.Error as error:
            message = f"{self.name} is not valid CSV from line {line + 1} on: {error}"
            refusal = Refusal("log", message, remedy="close each quote at the end of its cell")
        if rows:
            yield self._chunk(rows, lines)
        if refusal or not self.rows:
            raise refusal or Refusal("log", f"{self.name} has no rows under its header", remedy="record it again")

    def _chunk(self, rows: list[list[str]], lines: list[int]) -> Chunk:
        self.rows += len(rows)
        return Chunk(self, self.rows - len(rows), rows, lines)

    def _ragged(self, row: list[str], line: int) -> Refusal:
        message = f"the header on line {self.header.line} has {len(self.names)} cells, but this row has {len(row)}"
        is_split = len(row) > len(self.names) and self.header.delimiter == ","
        remedy = "quote numbers that have commas" if is_split else "give each row a cell for each column, or remove it"
        return Refusal("log", message, self.position(row, line, 0), remedy)

    def position(self, row: list[str], line: int, column: int) -> Position:
        source = Source(self.name, "\n" * (line - 1) + self.header.delimiter.join(row))
        return Position(source, line, sum(len(cell) + 1 for cell in row[:column]) + 1)


class Chunk:
    def __init__(self, table: Table, start: int, rows: list[list[str]], lines: list[int]) -> None:
        """`start` rows come before it."""
        self.table, self.start, self.rows, self.lines = table, start, rows, lines

    def __len__(self) -> int:
        return len(self.rows)

    def head(self, count: int) -> Chunk:
        return Chunk(self.table, self.start, self.rows[:count], self.lines[:count])

    def refusal(self, index: int, column: int, message: str, remedy: str, code: str = "log") -> BadRow:
        return BadRow(index, code, message, self.table.position(self.rows[index], self.lines[index], column), remedy)

    def texts(self, column: int) -> Column:
        return np.array([row[column].strip() for row in self.rows], object)

    def truths(self, column: int) -> Column:
        cells = [cell.lower() for cell in self.texts(column)]
        for index, cell in enumerate(cells):
            if cell not in _TRUTHS and cell not in _UNKNOWN:
                message = f'{self.table.names[column]} is "{self.rows[index][column]}", not true or false'
                raise self.refusal(index, column, message, "compare the column with a number or a text")
        return np.array([_TRUTHS.get(cell, np.nan) for cell in cells])

    def numbers(self, column: int) -> Column:
        cells: Sequence[str] = list(map(itemgetter(column), self.rows))
        text = "".join(cells)
        marks = [mark for mark in _MARKS if mark in text]
        if marks and self.table.decimal is None:
            self.table.decimal = self._decimal_mark(cells, marks)
        if marks in ([], [self.table.decimal]) and "_" not in text:
            plain = [cell.replace(",", ".") for cell in cells] if marks == [","] else cells
            try:
                return np.array([float(cell or "nan") for cell in plain])
            except ValueError:
                pass
        return np.array([self._number(index, column) for index in range(len(cells))])

    def _decimal_mark(self, cells: Sequence[str], marks: list[str]) -> str | None:
        """A number such as 0,5 or 12.25 shows it; 1,234 does not."""
        for cell in map(str.strip, chain(cells, chain.from_iterable(self.rows))):
            if (found := _DECIMAL.fullmatch(cell)) and not _GROUPED.fullmatch(cell):
                return found[1]
        return "." if self.table.header.delimiter == "," and marks == ["."] else None

    def _number(self, index: int, column: int) -> float:
        cell, decimal = self.rows[index][column].strip(), self.table.decimal
        if cell.lower() in _UNKNOWN:
            return np.nan
        what, marks = f'{self.table.names[column]} is "{cell}"', [mark for mark in _MARKS if mark in cell]
        if is_number(cell) and marks not in ([], [decimal]):
            if decimal is None and len(marks) == 1:
                message = f"{what}, where the {_MARKS[marks[0]]} could mark decimals or thousands"
                raise self.refusal(index, column, message, f"for decimals, give --decimal {_MARKS[marks[0]]}")
            message = f"{what}, but the log has decimal {_MARKS[decimal]}s" if decimal else f"{what}, with two marks"
            raise self.refusal(index, column, message, "write numbers in one way, without thousands separators")
        try:
            return float(cell.replace(",", ".").replace("\u2212", "-").replace("_", "?"))
        except ValueError:
            remedy = "leave only numbers under the header; an unknown value is an empty cell"
            raise self.refusal(index, column, f"{what}, which is not a number", remedy) from None

    def times(self) -> Column:
        """Numbers, which must not fall, or else text such as 12:00:05."""
        table, column = self.table, self.table.time
        if column is None:
            return np.full(len(self), np.nan)
        if table.has_numeric_time is None:
            first = next(filter(None, self.texts(column)), "0")
            table.has_numeric_time = is_number(first) or not any(map(str.isdigit, first))
        if not table.has_numeric_time:
            return self.texts(column)
        times = self.numbers(column)
        latest = np.fmax.accumulate(np.append(table.latest[self.start], times))
        if len(falls := np.flatnonzero(times < latest[:-1])):
            message = f"{table.names[column]} falls from {latest[falls[0]]} to {times[falls[0]]}"
            remedy = 'sort the rows by time, or give --time "" to take them as they are'
            raise self.refusal(int(falls[0]), column, message, remedy)
        table.latest = {self.start: latest[0], self.start + len(self): latest[-1]}
        return times
