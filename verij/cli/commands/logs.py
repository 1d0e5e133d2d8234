"""The commands on vehicle logs."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from verij.cli import options
from verij.cli.session import Output, Request, run
from verij.limits import Limits

_Decorator = Callable[[Any], Any]
_MARKS = {"point": ".", "comma": ",", None: None}
_LOGS = click.argument("logs", nargs=-1, required=True, type=options.FILE, metavar="LOG...")
_PRINTED = click.option("-o", "--output", "target", type=options.FILE, help="Write it to this file.")


def _all_of(*decorators: _Decorator) -> _Decorator:
    return lambda command: functools.reduce(lambda inner, each: each(inner), reversed(decorators), command)


_ONE_LOG = _all_of(
    click.argument("log", type=options.FILE),
    click.option("--from", "start", type=float, default=-math.inf, metavar="TIME", help="Leave out earlier rows."),
    click.option("--to", "end", type=float, default=math.inf, metavar="TIME", help="Leave out later rows."),
)
_READING = _all_of(
    click.option("--time", metavar="COLUMN", help='The time column; "" for none.  [default: Time, Timestamp or t]'),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if the log hides it."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option(
        "--timeout", type=float, metavar="SECONDS", callback=options.read_seconds, help="Stop after this long."
    ),
    click.option("--memory", metavar="SIZE", callback=options.read_size, help="Stop at this much memory."),
)
_PLATOON = _all_of(
    click.option("--settings", type=options.FILE, help="A TOML file with column names, thresholds and modes."), _READING
)


@click.command()
@_LOGS
@click.option("-p", "--property", "formulas", multiple=True, metavar="FORMULA", help="Check this. Bounds count rows.")
@click.option("--complete", is_flag=True, help="The log is the whole run: G holds if no row violates it.")
@click.option("--model", type=options.FILE, help="Let the columns answer this model's labelled choices, a row a step.")
@click.option("--skip-empty", is_flag=True, help="Leave out the rows in which the model meets an empty cell.")
@click.option(
    "-D", "defines", multiple=True, metavar="NAME=VALUE", callback=options.read_defines, help="Set a parameter."
)
@click.option("--main", metavar="CLASS", help="The model class, if several have transition().")
@_READING
def monitor(logs: tuple[Path, ...], formulas: tuple[str, ...], model: Path | None, **given: Any) -> None:
    """Check formulas on CSV logs, or on rows as they arrive.

    LOG is a file, a folder of them, or - for standard input. Exit status: 0 all holds; 1 something fails; 2 the input
    is refused; 3 nothing fails, but a verdict is inconclusive.
    """
    limits = Limits(given["timeout"], given["memory"])
    request = Request(model or logs[0], given["defines"], given["main"], given["as_json"], limits)

    def work(output: Output) -> int:
        from verij.cli.monitoring import monitor
        from verij.logs.monitoring import Reading

        reading = Reading(given["time"], _MARKS[given["decimal"]], given["complete"], given["skip_empty"])
        return monitor(request, output, logs, formulas, model is not None, reading)

    click.get_current_context().exit(run(request, work))


@click.group()
def logs() -> None:
    """Label, discretise and index the logs of a platoon.

    LOG is a CSV file or, where several can be given, a folder of them.
    """


def _survey(
    name: str,
    settings: Path | None,
    time: str | None,
    decimal: str | None,
    as_json: bool,
    timeout: float | None,
    memory: int | None,
    **given: Any,
) -> None:
    def work(output: Output) -> int:
        from verij.cli import surveying
        from verij.logs.settings import read_settings

        chosen = read_settings(settings)
        chosen.time, chosen.decimal = chosen.time if time is None else time, _MARKS[decimal]
        return int(getattr(surveying, name)(output, chosen, **given))

    click.get_current_context().exit(run(Request(Path(), {}, None, as_json, Limits(timeout, memory)), work))


@logs.command()
@_LOGS
@click.option("--csv", "sheet", type=options.FILE, help="Write a row for each log to this file.")
@_PLATOON
def labels(**given: Any) -> None:
    """Give each car and log a severity, and sum up each folder."""
    _survey("labels", **given)


@logs.command()
@_LOGS
@_PLATOON
def modes(**given: Any) -> None:
    """Find the leader's driving mode, by the nearest signature."""
    _survey("modes", **given)


@logs.command()
@_PRINTED
@_ONE_LOG
@_PLATOON
def discretise(**given: Any) -> None:
    """Print each car's symbolic values in each row, as CSV."""
    _survey("discretise", **given)


@logs.command()
@click.option("-o", "--output", "target", type=options.FILE, required=True, metavar="NAME.java", help="Write it here.")
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@_ONE_LOG
@_PLATOON
def model(**given: Any) -> None:
    """Write a model for verij check, with a step for each row."""
    _survey("model", **given)


@logs.command()
@_PRINTED
@click.option("--sync/--no-sync", default=True, help="Keep the cars in lock-step with sink and go.  [default: sync]")
@_ONE_LOG
@_PLATOON
def ccs(**given: Any) -> None:
    """Print the cars as CCS processes."""
    _survey("ccs", **given)


@logs.command()
@_LOGS
@click.option("-o", "--output", "target", type=options.FILE, required=True, metavar="FILE.html", help="Write it here.")
@_PLATOON
def index(**given: Any) -> None:
    """Write a page with a filterable table of logs, and their plots."""
    _survey("index", **given)


COMMANDS: list[click.Command] = [monitor, logs]
