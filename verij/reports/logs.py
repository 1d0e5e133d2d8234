"""The labels and modes of platoon logs, as text, CSV and JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from verij.logs.labelling import SEVERITIES, Signature
from verij.logs.surveying import Labelled, by_folder
from verij.reports.monitoring import aligned
from verij.reports.spreadsheets import Cell
from verij.reports.style import counted, faint


class Detected(NamedTuple):
    path: Path
    signature: Signature
    nearest: tuple[str, float] | None


def figure(number: float | None) -> str:
    return "" if number is None else f"{round(number, 3) + 0:.15g}"


def car_numbers(logs: Sequence[Labelled]) -> list[int]:
    return sorted({car for log in logs for car in log.cars})


def share_rows(logs: Sequence[Labelled]) -> list[list[str]]:
    """A row for each folder, under a header."""
    folders = by_folder(logs)
    labels = [*SEVERITIES[1:], *[SEVERITIES[0]] * any(each[SEVERITIES[0]] for each in folders.values())]
    shares = [
        [str(folder), str(each.total()), *(f"{each[label] / each.total():.2%}" for label in labels)]
        for folder, each in folders.items()
    ]
    return [["folder", "logs", *labels], *shares]


def label_lines(logs: Sequence[Labelled]) -> Iterator[str]:
    if len(logs) == 1:
        cars = [*((str(car), each) for car, each in logs[0].cars.items()), ("all", logs[0].worst)]
        rows = [[car, each.label, figure(each.since), figure(each.least), str(each.empty_cells)] for car, each in cars]
        yield from aligned([["car", "label", "since", "least distance", "empty cells"], *rows])
    else:
        numbers = car_numbers(logs)
        rows = [[str(log.path), log.worst.label, figure(log.worst.since), *_car_labels(log, numbers)] for log in logs]
        yield from aligned([["log", "label", "since", *(f"car {each}" for each in numbers)], *rows])
        yield ""
        yield from aligned(share_rows(logs))
    if holed := sum(bool(log.worst.empty_cells) for log in logs):
        yield faint(f"Empty cells in {counted(holed, 'log')} could hide worse: a label is that of the known distances.")


def _car_labels(log: Labelled, numbers: list[int]) -> list[str]:
    return [log.cars[car].label if car in log.cars else "" for car in numbers]


def label_sheet(logs: Sequence[Labelled]) -> Iterator[list[Cell]]:
    numbers = car_numbers(logs)
    yield ["log", "label", "since", "least distance", "empty cells", *(f"car {each}" for each in numbers)]
    yield from ([str(log.path), *log.worst, *_car_labels(log, numbers)] for log in logs)


def label_json(logs: Sequence[Labelled]) -> dict[str, Any]:
    return {
        "logs": [
            {"log": str(log.path), "rows": log.rows, **log.worst._asdict()}
            | {"cars": [{"car": car, **each._asdict()} for car, each in log.cars.items()]}
            for log in logs
        ],
        "folders": [
            {"folder": str(folder), "logs": each.total(), "labels": {label: each[label] for label in SEVERITIES}}
            for folder, each in by_folder(logs).items()
        ],
    }


def mode_lines(logs: Sequence[Detected]) -> Iterator[str]:
    has_modes = all(log.nearest for log in logs)
    rows = [
        [str(path), *map(figure, signature), *([nearest[0], figure(nearest[1])] if nearest else [])]
        for path, signature, nearest in logs
    ]
    yield from aligned([["log", "mean", "deviation", *["mode", "distance"] * has_modes], *rows])
    if not has_modes:
        yield faint("No modes are known: give --settings with [modes.signatures] or [modes.references].")


def mode_json(logs: Sequence[Detected]) -> dict[str, Any]:
    return {
        "logs": [
            {
                "log": str(path),
                **signature._asdict(),
                "mode": nearest and nearest[0],
                "distance": nearest and nearest[1],
            }
            for path, signature, nearest in logs
        ]
    }
