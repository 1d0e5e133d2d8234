"""HTML in which a string is always text. Only `Markup` passes as it is."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from verij.reports.style import plain

type Content = str | Iterable[Content]


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """`class_` is class and `data_step` is data-step. An attribute that is None or False is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{"" if value is True else joined(str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{name}{written}>{joined(content)}{'' if name in ('br', 'input', 'meta') else f'</{name}>'}")


def joined(content: Content) -> Markup:
    if isinstance(content, Markup):
        return content
    return escape(plain(content, keeps_lines=True)) if isinstance(content, str) else Markup().join(map(joined, content))


def table(header: Iterable[Content], rows: Iterable[Iterable[Content]], **attributes: object) -> Markup:
    head = tag("thead", tag("tr", (tag("th", each) for each in header)))
    return tag(
        "table", head, tag("tbody", (tag("tr", (tag("td", each) for each in row)) for row in rows)), **attributes
    )
