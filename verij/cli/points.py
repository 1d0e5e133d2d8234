"""Runs a command at some points of a sweep, in this process, and keeps its JSON instead of printing it."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verij.cli.session import FAILS, HOLDS, INTERRUPTED, LIMIT, REFUSED, Output, Request, run
from verij.errors import Interrupted, Refusal, Source
from verij.limits import watch
from verij.sweeps.journal import Point
from verij.sweeps.templates import Template
from verij.syntax.sources import model_sources

READ = ("controller", "trace")  # the options that name a file to be read


class _Kept(Output):
    def __init__(self, shown: Output | None) -> None:
        super().__init__(as_json=True)
        self.content: dict[str, Any] = {}
        self.notes: list[str] = []
        if shown:
            self.progress = shown.progress
        else:
            self.progress.clear(for_good=True)

    def say(self, lines: Iterable[str], is_aside: bool = False, ends_line: bool = True) -> None:
        pass

    def note(self, text: str) -> None:
        self.notes.append(text)

    def result(self, lines: Iterable[str], content: Callable[[], dict[str, Any]]) -> None:
        self.content = content()


@dataclass
class Job:
    """One build of the model. Its points differ only in names that formulas alone have."""

    command: str
    request: Request
    options: dict[str, Any]
    templates: Sequence[Template]
    fixed: dict[str, str]  # those of the formulas' names that do not vary
    points: Sequence[dict[str, str]]
    sources: list[Source]
    inputs: dict[str, bytes]  # by option
    is_remote: bool = False

    def __call__(self, shown: Output | None = None) -> list[Point]:
        if not self.is_remote:
            is_same = [each.text for each in model_sources(self.request.model)] == [each.text for each in self.sources]
            if not (is_same and all(self.options[name].read_bytes() == each for name, each in self.inputs.items())):
                raise Refusal("file", "the model or its controller has changed during the sweep", remedy="run it again")
            return self._separated(self.points, shown)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for number, source in enumerate(self.sources):
                (place := folder / "model" / f"{number:06}").mkdir(parents=True)
                (place / source.name).with_suffix(".java").write_text(source.text, encoding="utf-8")
            for option, content in self.inputs.items():
                (folder / option).write_bytes(content)
            options = self.options | {option: folder / option for option in self.inputs}
            here = replace(self, request=replace(self.request, model=folder / "model"), options=options)
            return here._separated(self.points, None)

    def _separated(self, points: Sequence[dict[str, str]], shown: Output | None) -> list[Point]:
        """A value that is refused must not take the others with it."""
        found = self._together(points, shown)
        if len(points) == 1 or found[0].status != REFUSED:
            return found
        first, last = (self._together([each], shown)[0] for each in (points[0], points[-1]))
        if first.status == REFUSED and first.result == last.result:
            return found
        halves = points[1 : len(points) // 2], points[len(points) // 2 : -1]
        return [first, *(each for half in halves if half for each in self._separated(half, shown)), last]

    def _together(self, points: Sequence[dict[str, str]], shown: Output | None) -> list[Point]:
        from verij.cli.main import verij

        # Each formula's values follow one another, ascending, so that one pass over time serves them all.
        texts = [[each.filled(self.fixed | point) for point in points] for each in self.templates]
        formulas = list(dict.fromkeys(text for each in texts for text in each))
        options, output = self.options | ({"formulas": tuple(formulas)} if formulas else {}), _Kept(shown)
        command: Any = verij.commands[self.command].callback
        status = run(self.request, lambda _: command.__wrapped__(self.request, output, **options), output)
        watch().poll()
        if status == INTERRUPTED:
            raise Interrupted("interrupted", output.content["diagnostics"][0]["message"])
        content: dict[str, Any] = _summary(output.content) | ({"notes": output.notes} if output.notes else {})
        if not (formulas and "results" in content):
            return [Point(point, status, content) for point in points]
        results: dict[str, Any] = dict(zip(formulas, content["results"], strict=True))
        found = []
        for place, point in enumerate(points):
            own = [
                results[filled[place]] | {"name": each.text} for each, filled in zip(self.templates, texts, strict=True)
            ]
            fails, is_open = any(each.get("holds") is False for each in own), any("undecided" in each for each in own)
            found.append(Point(point, FAILS if fails else LIMIT if is_open else HOLDS, content | {"results": own}))
        return found


def _summary(content: dict[str, Any]) -> dict[str, Any]:
    """Of a simulation, the last state stands for the trace."""
    found: dict[str, Any] = _without_traces(content)
    if "deadlock" in content and (states := content["trace"]["states"]):
        last = {name: each[-1] for name, each in content["trace"].get("watches", {}).items()} or states[-1]
        found |= {"steps": len(states) - 1, "last": last}
    return found


def _without_traces(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _without_traces(each) for key, each in content.items() if key != "trace"}
    return list(map(_without_traces, content)) if isinstance(content, list) else content
