"""Checks formulas on a log, and reads no further than their verdicts need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from verij.analyses.checking import annotation_source
from verij.errors import Refusal, Source
from verij.limits import watch
from verij.logic.formulas import Filter
from verij.logic.parser import parse_formula
from verij.logs.columns import ColumnObserver, names_in
from verij.logs.following import Halt, ModelObserver, labels
from verij.logs.headers import simplified
from verij.logs.monitors import Finding, Gauge, Monitor
from verij.logs.observing import Observations, Observer, Truth
from verij.logs.reading import read_formula
from verij.logs.table import BadRow, Chunk, Table
from verij.model import Model


class Reading(NamedTuple):
    """How logs are to be taken."""

    time: str | None = None
    decimal: str | None = None
    is_complete: bool = False
    skips_empty: bool = False


class Outcome(NamedTuple):
    name: str
    formula: str
    finding: Finding


@dataclass
class LogResult:
    path: Path
    time_name: str
    outcomes: list[Outcome]
    rows: int | None  # None if the verdicts came before the end
    halt: Halt | None
    skipped: int

    @property
    def fails(self) -> bool:
        is_halted = self.halt is not None and self.halt.kind != "empty"
        return is_halted or any(each.finding.holds is False for each in self.outcomes)

    @property
    def is_decided(self) -> bool:
        if self.halt or self.skipped == self.rows:
            return False
        return all(each.finding.holds is not None or each.finding.numbers for each in self.outcomes)


class Questions:
    """The formulas to check on each log; by default the model's own."""

    def __init__(self, texts: Sequence[str], model: Model | None) -> None:
        self.model = model
        self.sources = [(text, Source("the formula", text)) for text in texts]
        if model and not texts:
            own = model.checked.properties
            self.sources = [(name, annotation_source(each)) for name, each in own]
        if not (model or texts):
            raise Refusal("usage", "there is nothing to check", remedy="give -p FORMULA, or --model with a monitor")
        self.syntaxes = [parse_formula(source) for _, source in self.sources]
        self.formulas = [read_formula(model, each, has_events=True) for each in self.syntaxes] if model else []
        self.names = set(map(simplified, labels(model) if model else names_in(self.syntaxes)))


class Monitoring:
    def __init__(self, path: Path, questions: Questions, reading: Reading) -> None:
        self._path, self._questions, self._reading = path, questions, reading
        watch().begin("waiting for a header")
        self._table = table = Table(path, questions.names.__contains__, reading.time, reading.decimal)
        model = questions.model
        self._stepper = model and ModelObserver(model, questions.formulas, reading.skips_empty)
        self._observer: Observer = self._stepper or ColumnObserver(table, questions.syntaxes)
        self._monitors = [
            Gauge(each, self._observer) if isinstance(each, Filter) else Monitor(each, self._observer)
            for each in self._observer.formulas
        ]
        self._has_ended = False
        self.time_name = "" if table.time is None else table.names[table.time]

    def run(self) -> Iterator[Outcome]:
        """Yields each outcome as soon as no further row can change it."""
        for chunk in self._table.chunks():
            watch().begin(f"reading {self._table.name}", lambda: f"{self._table.rows:,} rows")
            rows, refusal = self._observed(chunk)
            for place, monitor in enumerate(self._monitors):
                if rows and not monitor.is_settled:
                    monitor.add(rows)
                    yield from [self._outcome(place)] if monitor.is_settled else ()
            if self._is_answered() or (self._stepper and self._stepper.halt):
                return
            if refusal:
                raise refusal
        self._has_ended = True

    def _observed(self, chunk: Chunk) -> tuple[Observations | None, BadRow | None]:
        """As far as the first bad row, which does not matter if the verdicts come before it."""
        refusal = None
        while len(chunk):
            try:
                return self._observer.observe(chunk), refusal
            except BadRow as bad:
                chunk, refusal = chunk.head(bad.index), bad
        return None, refusal

    def _is_answered(self) -> bool:
        """A model's assertions count too, so it runs on until something has failed."""
        if not all(each.is_settled for each in self._monitors):
            return False
        return not self._stepper or any(each.finding().holds is False for each in self._monitors)

    def _outcome(self, place: int) -> Outcome:
        name, source = self._questions.sources[place]
        finding = self._monitors[place].finding(self._has_ended and self._reading.is_complete)
        if self._stepper and self._stepper.halt and finding.truth is not None and finding.holds is None:
            finding = Finding(truth=Truth.UNKNOWN)
        return Outcome(name, source.text, finding)

    def result(self) -> LogResult:
        """Of the rows so far."""
        outcomes = [self._outcome(place) for place in range(len(self._monitors))]
        halt = self._stepper.halt if self._stepper and not self._is_answered() else None
        rows = self._table.rows if self._has_ended else None
        return LogResult(
            self._path, self.time_name, outcomes, rows, halt, self._stepper.skipped if self._stepper else 0
        )
