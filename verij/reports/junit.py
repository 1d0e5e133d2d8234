"""The verdicts of a check as JUnit XML, which CI servers show as tests."""

from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import click

from verij.analyses.checking import CheckResult
from verij.errors import VerijError
from verij.reports import diagnostics, results
from verij.reports.style import plain


def _text(lines: Iterable[str]) -> str:
    return plain(click.unstyle("\n".join(lines)), keeps_lines=True)


class _Suite:
    def __init__(self, model: str, defines: Mapping[str, str]) -> None:
        """Named with its parameters, since a server merges the tests that have the same name."""
        settings = ", ".join(f"{name}={value}" for name, value in defines.items())
        self._name = plain(f"{model}({settings})" if settings else model)
        self._element = Element("testsuite", name=self._name)

    def add(self, name: str, lines: Iterable[str], outcome: str = "system-out", kind: str = "", why: str = "") -> None:
        case = SubElement(self._element, "testcase", classname=self._name, name=plain(name))
        SubElement(case, outcome, {"type": kind, "message": plain(why)} if kind else {}).text = _text(lines)

    def xml(self) -> str:
        paths = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
        counts = {key: str(len(self._element.findall(path))) for key, path in paths.items()}
        self._element.attrib |= counts | {"skipped": "0"}
        root = Element("testsuites", counts)
        root.append(self._element)
        indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def check_xml(model: str, defines: Mapping[str, str], result: CheckResult) -> str:
    """What is undecided counts as an error: a skipped test would let the build pass."""
    suite = _Suite(model, defines)
    if result.error and (error := result.error.error):
        why = f"{error.exception} at {error.at}" + (f": {error.message}" if error.message else "")
        suite.add("noError", results.error_lines(result.error, False), "error", error.exception, why)
    for verdict in result.verdicts:
        lines = [*results.verdict_lines(verdict, result.initial_states), *results.evidence_lines(verdict, False)]
        if verdict.holds is False:
            suite.add(verdict.name, lines, "failure", "fails", f"{verdict.formula} does not hold")
        elif verdict.undecided:
            suite.add(verdict.name, lines, "error", "undecided", verdict.undecided)
        else:
            suite.add(verdict.name, lines)
    return suite.xml()


def unfinished_xml(model: str, defines: Mapping[str, str], error: VerijError) -> str:
    """After a refusal or a limit, so that a server does not show an earlier run's file."""
    suite, first = _Suite(model, defines), error.diagnostics[0]
    suite.add("finishes", diagnostics.error_lines(error), "error", first.code, first.message)
    return suite.xml()
