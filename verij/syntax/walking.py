"""What holds for every kind of node."""

from collections.abc import Hashable, Iterator

from verij.syntax.nodes import Node


def descendants(syntax: object) -> Iterator[Node]:
    """With the node itself."""
    if isinstance(syntax, Node):
        yield syntax
    for part in _parts(syntax) or ():
        yield from descendants(part)


def spelling(syntax: object) -> Hashable:
    """Equal for nodes that differ only in where they stand."""
    parts = _parts(syntax)
    return syntax if parts is None else (type(syntax), *[spelling(each) for each in parts])


def _parts(syntax: object) -> tuple[object, ...] | None:
    if isinstance(syntax, Node):
        return tuple(
            tuple(each.items()) if type(each) is dict else each for k, each in vars(syntax).items() if k != "at"
        )
    return syntax if type(syntax) is tuple else None
