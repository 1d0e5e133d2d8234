"""A log's symbolic values as a table, as CCS processes (section 5.3 of the report) and as a VeriJ model."""

import re
import textwrap
from collections.abc import Iterator

import numpy as np

from verij.errors import LimitReached
from verij.logs.labelling import ACTIONS, LABELS, Symbols
from verij.program.operators import Column

MAX_MODEL_ROWS = 8_000  # a Java method has at most 64 KB of code, and each row takes 8 bytes of it
_MAX_MODEL_VALUES = 150_000

_MODEL = """\
import verij.VeriJ;

/**
 * A log, written by verij logs model. All cars take one row in each step, and the model rests after the last.
 * A step has an event for each car and quantity, such as "{example}".
 */
public class {name} {{
{enums}

    static final int ROWS = {rows};

    /** How many rows have been taken. */
    int row;

{cars}

    boolean ended() {{
        return row == ROWS;
    }}

    void transition() {{
        if (!ended()) {{
            row++;
{announcements}
        }}
    }}

    /** Its values are those of the last row taken, and UNKNOWN before the first. */
    class Car {{
        final String name;
        final int[] codes;

        Car(String name, int[] codes) {{
            this.name = name;
            this.codes = codes;
        }}
{accessors}    }}

    // In a row's code the hundreds are the acceleration, the tens the speed and the units the distance.
{tables}}}
"""
_ACCESSOR = """
        {type} {quantity}() {{
            return {type}.values()[row == 0 ? 0 : codes[row - 1] / {weight} % 10];
        }}

        void announce{title}() {{
            switch ({quantity}()) {{
{cases}
            }}
        }}
"""
_TYPES = {"acceleration": "Level", "speed": "Level", "distance": "Distance"}
_WEIGHTS = {"acceleration": 100, "speed": 10, "distance": 1}


def symbol_rows(time: Column, symbols: Symbols) -> Iterator[list[float | str | None]]:
    """As the report's Table 1, with a header."""
    yield ["time", "car", *LABELS]
    words = {car: [_words(name, each.get(name), len(time)) for name in LABELS] for car, each in symbols.items()}
    for row, moment in enumerate(time.tolist()):
        for car, columns in words.items():
            yield [moment if moment == moment else None, car, *(each[row] for each in columns)]


def _words(quantity: str, symbols: Column | None, count: int) -> list[str]:
    return [""] * count if symbols is None else [LABELS[quantity][each] for each in symbols.tolist()]


def ccs_lines(symbols: Symbols, is_synchronised: bool) -> Iterator[str]:
    """In the syntax of the Concurrency Workbench of the New Century."""
    for place, (car, quantities) in enumerate(symbols.items()):
        actions = [[f"{ACTIONS[name]}_{LABELS[name][k]}" for k in each.tolist()] for name, each in quantities.items()]
        meeting = [f"sink{place}", f"go{place}"] * is_synchronised
        for row, step in enumerate(zip(*actions, strict=True)):
            rest = f"CAR{car}_T{row + 1}" if row + 1 < len(actions[0]) else "nil"
            yield f"proc CAR{car}_T{row} = {'.'.join([*step, *meeting, rest])}"
        yield ""
    cars = " | ".join(f"CAR{car}_T0" for car in symbols)
    hidden = [f"{action}{place}" for action in ("sink", "go") for place in range(len(symbols))]
    if is_synchronised:
        yield "proc SINK = " + "".join(f"'{each}." for each in hidden) + "SINK"
    yield f"proc ALL = ({cars} | SINK) \\ {{{', '.join(hidden)}}}" if is_synchronised else f"proc ALL = {cars}"


def is_class_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][A-Za-z0-9_]*", name)) and name not in ("Car", "String", "VeriJ", *_TYPES.values())


def model_text(name: str, symbols: Symbols, rows: int) -> str:
    most = min(MAX_MODEL_ROWS, _MAX_MODEL_VALUES // len(symbols))
    if rows > most:
        message = f"a model of {len(symbols)} cars can hold {most:,} rows, and this log has {rows:,}"
        raise LimitReached("file-limit", message, remedy="take a part with --from and --to, or use verij monitor")
    enums = {_TYPES[quantity]: ", ".join(labels).upper() for quantity, labels in LABELS.items()}
    first_car, first = next(iter(symbols.items()))
    return _MODEL.format(
        name=name,
        example=f"car{first_car}.{ACTIONS[next(iter(first))]}_low",
        enums="\n".join(f"    enum {type_} {{ {constants} }}" for type_, constants in enums.items()),
        rows=rows,
        cars="\n".join(f'    final Car car{car} = new Car("car{car}", codesOfCar{car}());' for car in symbols),
        announcements="\n".join(
            f"            car{car}.announce{quantity.title()}();" for car, each in symbols.items() for quantity in each
        ),
        accessors="".join(map(_accessor, LABELS)),
        tables="".join(_table(car, each) for car, each in symbols.items()),
    )


def _accessor(quantity: str) -> str:
    cases = "\n".join(
        f'                case {label.upper()} -> VeriJ.event(name + ".{ACTIONS[quantity]}_{label}");'
        for label in LABELS[quantity]
    )
    return _ACCESSOR.format(
        type=_TYPES[quantity], quantity=quantity, title=quantity.title(), weight=_WEIGHTS[quantity], cases=cases
    )


def _table(car: int, quantities: dict[str, Column]) -> str:
    codes = np.sum([each * _WEIGHTS[name] for name, each in quantities.items()], axis=0).tolist()
    body = textwrap.fill(", ".join(map(str, codes)), 120, initial_indent=" " * 12, subsequent_indent=" " * 12)
    return f"\n    static int[] codesOfCar{car}() {{\n        return new int[] {{\n{body}\n        }};\n    }}\n"
