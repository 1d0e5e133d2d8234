"""The commands on vehicle logs."""

import click

COMMANDS: list[click.Command] = []
