"""Runs the command line in this process."""

import json
import sys
from pathlib import Path

from click.testing import CliRunner

from verij.cli.main import verij

ROOT = Path(__file__).parent.parent
HIGHWAY = ROOT / "examples" / "highway"
CASES = ROOT / "tests" / "cases"
PROGRAM = [sys.executable, "-m", "verij"]


def run(*arguments, answers=None):
    return CliRunner().invoke(verij, [*map(str, arguments), "--timeout", "120"], input=answers, catch_exceptions=False)


def answer(*arguments, status=0, answers=None):
    result = run(*arguments, "--json", answers=answers)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def refusal(*arguments, status=2):
    """The first diagnostic."""
    return answer(*arguments, status=status)["diagnostics"][0]


def properties(*formulas):
    return [word for formula in formulas for word in ("-p", formula)]


def defines(**values):
    return [word for name, value in values.items() for word in ("-D", f"{name}={json.dumps(value)}")]
