"""Rewrites a step so that its end tells what it did: which events it had, and which element it chose fairly."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from verij.errors import Position, Refusal, unsupported
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr, Slot, blank, const
from verij.program.graph import Assign, Choose, Done, Node, Note, Program
from verij.program.operators import BOOL, DOUBLE, INT, LONG, to_bits
from verij.program.passes import assemble
from verij.program.text import Alternatives, Shown, Text, java_value


def labelled(step: Program, events: Sequence[str], fair_elements: Sequence[Hashable]) -> Program:
    """Its labels are a flag for each event, then the chosen element's place counted from 1, or else 0."""
    flags = {name: Slot(name, object(), BOOL) for name in events}
    pick = Slot("pick", object(), INT, (0, len(fair_elements)))
    places = {element: build.integer(place) for place, element in enumerate(fair_elements, 1)}
    labels = (*flags.values(), pick)
    nodes: dict[int, Node] = dict(enumerate(step.nodes))
    nodes[-1] = Assign((0,), {slot: blank(slot) for slot in labels})
    for index, node in enumerate(step.nodes):
        values: dict[Slot, Expr] = {}
        if isinstance(node, Done):
            nodes[index] = Done((), labels)
        elif isinstance(node, Note) and node.kind == "event":
            values = {
                flag: build.or_(flag, has) for name, flag in flags.items() if (has := is_named(node, name)) is not FALSE
            }
        elif isinstance(node, Choose) and node.fair_elements and places.keys() >= set(node.fair_elements):
            values = {
                pick: build.case(node.slot, {value: places[each] for value, each in enumerate(node.fair_elements)})
            }
        if values:
            nodes[index] = replace(node, next=(len(nodes),))
            nodes[len(nodes)] = Assign(node.next, values)
    return assemble(nodes, -1, step.state)


def _notes(step: Program, kind: str) -> Iterator[Note]:
    return (node for node in step.nodes if isinstance(node, Note) and node.kind == kind)


def may_note(step: Program, kind: str, name: str) -> bool:
    """Whether some event or reward of the step can have this name."""
    return any(is_named(note, name) is not FALSE for note in _notes(step, kind))


def constant_names(step: Program, kind: str) -> list[str]:
    texts = (note.texts[0] for note in _notes(step, kind))
    return sorted({text[0] for text in texts if len(text) == 1 and type(text[0]) is str})


def is_named(note: Note, name: str) -> Expr:
    """Whether the note is made, with this text."""
    return build.and_(note.condition, _spells(note.texts[0], name, note.at))


def _spells(text: Text, wanted: str, at: Position) -> Expr:
    if not text:
        return FALSE if wanted else TRUE
    first, rest = text[0], text[1:]
    if isinstance(first, str):
        return _spells(rest, wanted[len(first) :], at) if wanted.startswith(first) else FALSE
    if isinstance(first, Alternatives):
        return build.case(first.reference, {c: _spells(each + rest, wanted, at) for c, each in first.texts.items()})
    if not isinstance(first, Shown):
        raise unsupported("an event or reward named by String.format", at, "join its parts with +")
    starts = [(_shows(first, wanted[:length]), wanted[length:]) for length in range(1, len(wanted) + 1)]
    return build.any_of(build.and_(shows, _spells(rest, more, at)) for shows, more in starts if shows is not FALSE)


def _shows(shown: Shown, text: str) -> Expr:
    value, expr = java_value(text, shown.type), shown.value
    if value is not None and expr.sort is DOUBLE:
        return build.equal(build.apply("doubleToLongBits", expr), const(LONG, to_bits(value)))
    return FALSE if value is None or not expr.low <= value <= expr.high else build.equal(expr, const(expr.sort, value))


def fair_elements(step: Program) -> list[Hashable]:
    """What the step's `chooseFairly` calls choose from. Refuses a use for which fairness has no meaning."""
    by_site: dict[Position, tuple[Hashable, ...]] = {}
    has_chosen: set[int] = set()
    waiting = [node.next[0] for node in step.nodes if isinstance(node, Choose)]
    while waiting:
        if (index := waiting.pop()) not in has_chosen:
            has_chosen.add(index)
            waiting += step.nodes[index].next
    for index, node in enumerate(step.nodes):
        if isinstance(node, Choose) and node.is_fair:
            if index in has_chosen:
                remedy = "make the other choices after it, or use choose and @Fairness"
                raise Refusal("fair-choice", "chooseFairly must be the first choice of a step", node.at, remedy)
            if node.fair_elements is None or by_site.setdefault(node.at, node.fair_elements) != node.fair_elements:
                remedy = "list every element in the constructor, and let assume rule out those that cannot act"
                raise Refusal("fair-choice", "chooseFairly needs a collection that never changes", node.at, remedy)
    return list(dict.fromkeys(element for elements in by_site.values() for element in elements))
