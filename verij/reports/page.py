"""The frame of an HTML report: one file that asks nothing of the network."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from verij import __version__
from verij.errors import Position, Source
from verij.reports.markup import Content, joined, table, tag

if TYPE_CHECKING:
    from verij.model import Model

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|(?P<string>\"\"\".*?\"\"\"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
    r"|(?P<annotation>@\w+)|(?P<keyword>\b(?:abstract|assert|boolean|break|byte|case|char|class|continue|default|do"
    r"|double|else|enum|extends|false|final|float|for|if|implements|import|instanceof|int|interface|long|new|null"
    r"|package|private|protected|public|record|return|short|static|super|switch|this|throw|true|var|void|while|yield)\b)",
    re.S,
)


class Section(NamedTuple):
    title: str
    content: Content


def asset(name: str) -> Markup:
    """A style sheet or script beside this file."""
    return Markup(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def badge(word: str, tone: str = "neutral") -> Markup:
    """The tone is "good", "bad", "warning" or "neutral"."""
    return tag("span", word, class_=f"badge {tone}")


def page(
    title: str,
    sections: Iterable[Section],
    *,
    summary: Content = "",
    command: str = "",
    model: Model | None = None,
    varied: Iterable[str] = (),
    style: Markup | None = None,
    script: Markup | None = None,
) -> str:
    """The sections are followed by the command, and by the model's parameters and source.

    `varied` are the parameters, named as with -D, that have no single value.
    """
    parts = list(sections)
    if command:
        parts.append(Section("Reproduce", tag("pre", command, class_="command")))
    if model and model.checked.parameters:
        parts.append(Section("Parameters", _parameters(model, list(varied))))
    if model:
        parts.append(Section("Source", [_listing(*each) for each in enumerate(model.checked.sources)]))
    # Should any text ever get through as markup, the browser still neither runs it nor fetches for it.
    digest = base64.b64encode(hashlib.sha256((script or "").encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", asset("page.css"), style or ""),
    ]
    links = tag("nav", (tag("a", each.title, href=f"#part-{number}") for number, each in enumerate(parts)))
    body = [
        tag("header", tag("h1", title), tag("div", summary, class_="summary"), links),
        *(tag("section", tag("h2", each.title), each.content, id=f"part-{n}") for n, each in enumerate(parts)),
        tag("footer", f"verij {__version__}"),
        tag("script", script) if script else "",
    ]
    return f"<!DOCTYPE html>\n{tag('html', tag('head', head), tag('body', body), lang='en')}\n"


def line_id(model: Model, at: Position) -> str | None:
    """Of the element that shows this line, if it is in the model's own source."""
    sources = model.checked.sources
    return f"file-{sources.index(at.source)}-{at.line}" if at.source in sources else None


def _parameters(model: Model, varied: list[str]) -> Markup:
    def is_among(name: str, given: Iterable[str]) -> bool:
        return any(f".{name}".endswith(f".{each}") or each.endswith(f".{name}") for each in given)

    rows = [
        [tag("code", name), "varies", "-D"]
        if is_among(name, varied)
        else [tag("code", name), tag("code", value), "-D" if is_among(name, model.defines) else "the source"]
        for name, value in model.checked.parameter_values().items()
    ]
    return table(["parameter", "value", "set by"], rows)


def _listing(number: int, source: Source) -> Markup:
    lines: list[list[Markup]] = [[]]
    for kind, text in _tokens(source.text.removesuffix("\n")):
        for place, piece in enumerate(text.split("\n")):
            lines += [[]] * bool(place)
            lines[-1].append(tag("span", piece, class_=kind) if kind else joined(piece))
    rows = (tag("span", each, "\n", id=f"file-{number}-{line}", data_line=line) for line, each in enumerate(lines, 1))
    return tag("details", tag("summary", source.path), tag("pre", rows, class_="source"), open=True)


def _tokens(text: str) -> Iterator[tuple[str | None, str]]:
    end = 0
    for found in _TOKEN.finditer(text):
        yield from ((None, text[end : found.start()]), (found.lastgroup, found[0]))
        end = found.end()
    yield None, text[end:]
