"""The commands that explore or run a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from verij.cli import options
from verij.cli.session import Output, Request


def _goal(command: Callable[..., None]) -> Callable[..., None]:
    for name, meaning in (
        ("--reach", "What must come true, with --safe true until then."),
        ("--marked", "What must stay reachable."),
        ("--safe", "What must be true in every state."),
    ):
        command = click.option(name, metavar="EXPR", help=meaning)(command)
    return command


def _views(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--picture", type=options.FILE, help="Draw the trace's states, by draw(), into a .svg file."),
        click.option("--report", type=options.FILE, help="Write the result and a trace player into one HTML file."),
        click.option("--watch", multiple=True, metavar="'[NAME:] EXPR'", help="Show this Java expression in traces."),
    ):
        command = option(command)
    return command


@click.command()
@click.option("--fields", is_flag=True, help="Show each field's range, and the lines that nothing reaches.")
@options.trace_out
@options.engine
@options.on_model
def states(request: Request, output: Output, **given: Any) -> int:
    """Count the reachable states."""
    from verij.cli.analysing import states

    return states(request, output, **given)


@click.command()
@click.option("-p", "--property", "formulas", multiple=True, metavar="FORMULA", help="Check this, not the model's own.")
@click.option("--fairness", multiple=True, metavar="EXPR", help="Consider only runs where this holds infinitely often.")
@click.option(
    "--precision",
    type=float,
    default=1e-6,
    callback=options.precision,
    help="Relative error of numbers.  [default: 1e-6]",
)
@click.option("--explain", is_flag=True, help="Show the likeliest path behind each probability or reward.")
@click.option("--scheduler-out", type=options.FILE, help="Write the free choices that give the minimum or maximum.")
@click.option("--junit", type=options.FILE, help="Write the verdicts as JUnit XML.")
@options.controller
@_views
@options.trace_out
@options.chart
@options.engine
@options.on_model
def check(request: Request, output: Output, **given: Any) -> int:
    """Look for errors, then check deadlock freedom and properties."""
    from verij.cli.analysing import check

    return check(request, output, **given)


@click.command()
@_goal
@click.option("-o", "--output", "target", type=options.FILE, help="Write the supervisor to this file.")
@click.option(
    "--emit", type=click.Choice(["java"]), help="Write it as a class: to -o NAME.java, or as MODELSupervisor."
)
@click.option("--guards/--no-guards", default=None, help="Show what it forbids.  [default: briefly, if it is small]")
@click.option("--partial", is_flag=True, help="If only some initial states win, make the supervisor for those.")
@click.option("--verify", is_flag=True, help="Check the supervisor against the goal by another route.")
@_views
@options.trace_out
@options.engine
@options.on_model
def synth(request: Request, output: Output, **given: Any) -> int:
    """Synthesise a supervisor, or show why there is none."""
    from verij.cli.synthesising import synth

    return synth(request, output, **given)


@click.command()
@click.option(
    "--mode", type=click.Choice(["random", "keyboard", "trace"]), help="[default: random, or trace with --trace]"
)
@click.option("--seed", type=int, help="Repeat a random run.")
@click.option(
    "--steps", type=click.IntRange(0), metavar="N", help="Stop after this many steps.  [default: 20 at random]"
)
@click.option("--trace", type=options.FILE, help="The recording to replay.")
@click.option(
    "--seat",
    type=click.Choice(["controller", "environment"]),
    help="Make this side's choices only. Without --controller, the environment plays its best against the goal.",
)
@_goal
@options.controller
@click.option("--log", type=options.FILE, help="Write a CSV row for each state: the watches, or else all fields.")
@click.option("-q", "--quiet", is_flag=True, help="Print only how the run ends.")
@_views
@options.trace_out
@options.chart
@options.on_model
def simulate(request: Request, output: Output, **given: Any) -> int:
    """Run the model at random, from the keyboard or from a trace."""
    from verij.cli.simulating import simulate

    return simulate(request, output, **given)


@click.command()
@click.option("--show", multiple=True, metavar="'[NAME:] EXPR'", help="Merge the states that agree on this expression.")
@click.option("--safe", metavar="EXPR", help="Mark the states that break this.  [default: the goal's]")
@click.option("--within", metavar="EXPR", help="Leave only the states in which this is true.")
@click.option("--controller", type=options.FILE, help="Mark what this supervisor keeps and cuts.")
@click.option("--classes", is_flag=True, help="Draw the class diagram instead.")
@click.option(
    "-o", "--output", "target", type=options.FILE, help="A .svg, .png, .pdf or .dot file.  [default: print DOT]"
)
@click.option("--max-nodes", type=click.IntRange(1), default=200, metavar="N", help="Nodes drawn.  [default: 200]")
@options.engine
@options.on_model
def graph(request: Request, output: Output, **given: Any) -> int:
    """Draw the states and steps, or the classes."""
    from verij.cli.graphing import graph

    return graph(request, output, **given)


@click.command()
@click.argument("name", type=options.FILE)
def new(name: Path) -> None:
    """Write a small working model into a new folder NAME."""
    from verij.cli.starter import write_starter

    write_starter(name)


COMMANDS = [states, check, synth, simulate, graph, new]
