"""The command on site descriptions."""

from pathlib import Path

import click

from verij.cli import options
from verij.cli.session import Request, run
from verij.limits import Limits


@click.command()
@click.argument("environment", type=options.FILE)
@click.argument("topology", type=options.FILE)
@click.argument("configuration", type=options.FILE)
@click.option(
    "-o", "--output", "folder", type=options.FILE, required=True, metavar="DIR", help="Write into this folder."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def site(environment: Path, topology: Path, configuration: Path, folder: Path, as_json: bool) -> None:
    """Turn AdaptiveFlow's three XML files into a model of a work site.

    Also writes the site's picture, and its edges and missions as XML. A file that you have edited is never replaced.
    """
    from verij.cli.siting import write_site

    request = Request(folder, {}, None, as_json, Limits())
    status = run(request, lambda output: write_site(output, environment, topology, configuration, folder))
    click.get_current_context().exit(status)


COMMANDS: list[click.Command] = [site]
