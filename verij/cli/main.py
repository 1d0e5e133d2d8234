"""The program's entry point."""

import gc
import io
import os
import sys
from typing import NoReturn

import click

from verij import __version__
from verij.cli.commands import estimates, logs, models, sites
from verij.cli.session import FAULT, INTERRUPTED


@click.group(
    commands=[*models.COMMANDS, *estimates.COMMANDS, *logs.COMMANDS, *sites.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="verij")
def verij() -> None:
    """Checks models written in Java, and synthesises controllers for them.

    MODEL is a folder of .java files, or one file. Exit status: 0 all holds; 1 a property fails, the model has an
    error or the goal is unrealizable; 2 the input is refused; 3 a limit was reached.
    """


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads slow the start, and nothing here uses them
    gc.set_threshold(100_000, 50, 50)  # the compiler makes many objects, and few cycles
    sys.set_int_max_str_digits(0)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = verij.main(prog_name="verij", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort:
        status = INTERRUPTED
    except Exception as error:
        if os.environ.get("VERIJ_DEBUG"):
            raise
        click.echo(
            f"internal error: {error!r}\n  This is a fault in verij, not a verdict. VERIJ_DEBUG=1 shows where.",
            err=True,
        )
        status = FAULT
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # freeing large diagrams one by one would only delay the end
