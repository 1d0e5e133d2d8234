"""The options that the commands share."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from verij.cli.session import Output, Request, run
from verij.errors import Refusal
from verij.limits import Limits, size_in_bytes
from verij.sweeps.ranges import is_range

FILE = click.Path(path_type=Path)
_DEFAULT = Limits()

engine = click.option(
    "--engine",
    type=click.Choice(["auto", "symbolic", "explicit"]),
    default="auto",
    help="Decision diagrams, listed states, or the faster.",
)
controller = click.option("--controller", type=FILE, help="Run under a saved supervisor or scheduler.")
trace_out = click.option("--trace-out", type=FILE, help="Write the trace to this file, as ITF JSON.")
chart = click.option("--chart", type=FILE, help="Draw the trace's messages: into a .svg or a text file, or - to print.")


def read_defines(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts]
    if malformed := [name for name, equals, _ in pairs if not (name.strip() and equals)]:
        raise click.BadParameter(f"write NAME=VALUE, not {malformed[0]!r}")
    return {name.strip(): value for name, _, value in pairs}


def read_size(_: click.Context, __: click.Parameter, text: str | None) -> int | None:
    if text is not None and not size_in_bytes(text):
        raise click.BadParameter("write a size such as 500M or 4G")
    return size_in_bytes(text or "")


def read_seconds(_: click.Context, __: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and (math.isnan(seconds) or seconds <= 0):
        raise click.BadParameter("write a positive number of seconds")
    return seconds


def precision(_: click.Context, __: click.Parameter, error: float) -> float:
    if not 1e-12 <= error <= 0.1:
        raise click.BadParameter("write a relative error from 1e-12 to 0.1")
    return error


def _limit(name: str, default: int, what: str) -> Callable[[Any], Any]:
    return click.option(
        f"--max-{name}", type=click.IntRange(1), default=default, metavar="N", help=f"{what}  [default: {default}]"
    )


_SHARED = (
    click.argument("model", type=FILE),
    click.option(
        "-D",
        "defines",
        multiple=True,
        metavar="NAME=VALUE",
        callback=read_defines,
        help="Set a static final field, or a name in a formula. 2:5, 0:1:0.1 or 1,2,4 sweeps it.",
    ),
    click.option("--csv", type=FILE, help="Write the table of a sweep."),
    click.option("--plot", type=FILE, help="Draw the curves of a sweep into a .png, .svg or .pdf file."),
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Processes for a sweep or an estimate.  [default: one a core]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster instead."),
    click.option("--main", metavar="CLASS", help="The model class, if several have transition()."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option("--timeout", type=float, metavar="SECONDS", callback=read_seconds, help="Stop after this long."),
    click.option(
        "--memory", metavar="SIZE", callback=read_size, help="Stop at this much memory: 4G, or a number of MB."
    ),
    _limit("depth", _DEFAULT.depth, "Steps from an initial state."),
    _limit("iterations", _DEFAULT.iterations, "Turns of loops in one step."),
    _limit("capacity", _DEFAULT.capacity, "Length of a growing list or chain."),
    _limit("code", _DEFAULT.code, "Statements after inlining."),
)


def on_model(command: Callable[..., int]) -> Callable[..., None]:
    """Gives a command the shared options. It gets a `Request` and an `Output`, and returns the exit status."""

    @functools.wraps(command)
    def invoked(model: Path, defines: dict[str, str], main: str | None, as_json: bool, **options: Any) -> None:
        sizes = {name: options.pop(f"max_{name}") for name in ("depth", "iterations", "capacity", "code")}
        limits = Limits(options.pop("timeout"), options.pop("memory"), **sizes)
        request = Request(model, defines, main, as_json, limits, options.pop("workers"), options.pop("scheduler"))
        context, files = click.get_current_context(), {name: options.pop(name) for name in ("csv", "plot")}
        if any(files.values()) or any(map(is_range, defines.values())):
            from verij.cli.sweeping import sweep

            context.exit(sweep(context, request, options, **files))
        context.exit(run(request, functools.partial(_once, command, request, options)))

    for option in reversed(_SHARED):
        invoked = option(invoked)
    return invoked


def _once(command: Callable[..., int], request: Request, options: dict[str, Any], output: Output) -> int:
    if request.scheduler and command.__name__ != "estimate":
        remedy = "for a file that --scheduler-out wrote, give --controller"
        raise Refusal("usage", "--scheduler names a cluster, which only sweeps and estimates use", remedy=remedy)
    try:
        return command(request, output, **options)
    except Refusal as refusal:
        if refusal.diagnostics[0].code != "parameter" or not options.get("formulas"):
            raise
    from verij.model import Model
    from verij.sweeps.templates import Templates

    templates = Templates(Model(request.model, {}, request.main).checked, options["formulas"], request.defines)
    defines = {name: value for name, value in request.defines.items() if name not in templates.names}
    formulas = tuple(each.filled(request.defines) for each in templates.formulas)
    return command(replace(request, defines=defines), output, **options | {"formulas": formulas})
