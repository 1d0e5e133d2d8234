"""The command on site descriptions."""

import click

COMMANDS: list[click.Command] = []
