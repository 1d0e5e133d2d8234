"""The command that answers by random runs."""

import math
from typing import Any

import click

from verij.cli import options
from verij.cli.session import Output, Request


def _error(_: click.Context, __: click.Parameter, error: float | None) -> float | None:
    if error is not None and not 0 < error < math.inf:
        raise click.BadParameter("write a positive number, such as 0.01")
    return error


def _confidence(_: click.Context, __: click.Parameter, confidence: float) -> float:
    if not 0.5 <= confidence < 1:
        raise click.BadParameter("write a number from 0.5 to below 1, such as 0.99 for 99%")
    return confidence


@click.command()
@click.option("-p", "--property", "formulas", multiple=True, metavar="FORMULA", help="A P or R query, or a threshold.")
@click.option(
    "--error",
    type=float,
    callback=_error,
    help="How far the interval may reach from the value.  [default: 0.01, or 1% of a larger reward]",
)
@click.option("--confidence", type=float, default=0.95, callback=_confidence, help="Of each result.  [default: 0.95]")
@click.option("--runs", type=click.IntRange(1, 10**10), metavar="N", help="Make this many runs, whatever the error.")
@click.option("--seed", type=int, help="Repeat an estimate.")
@click.option("--free", type=click.Choice(["uniform"]), help="Draw free choices too, uniformly.")
@click.option(
    "--steps",
    type=click.IntRange(1),
    metavar="N",
    help="After which a run without a bound counts as unsettled.  [default: 10000]",
)
@options.controller
@click.option("--report", type=options.FILE, help="Write the result into one HTML file.")
@options.trace_out
@options.on_model
def estimate(request: Request, output: Output, **given: Any) -> int:
    """Estimate probabilities and rewards from random runs."""
    from verij.cli.estimating import estimate

    return estimate(request, output, **given)


COMMANDS = [estimate]
