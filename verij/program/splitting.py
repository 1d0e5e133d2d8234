"""Rewrites a step whose assignments are too large for relations."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from verij.program import build
from verij.program.expressions import TRUE, Expr, Slot, const, postorder, slots_of
from verij.program.graph import Assign, Branch, Choose, Node, Program, Repeat, written
from verij.program.passes import assemble


def with_split(program: Program, unwieldy: Collection[Assign]) -> Program:
    """These parallel assignments, and all about as large, become series of single ones."""
    nodes: dict[int, Node] = dict(enumerate(program.nodes))
    least = min(len(postorder(node.reads())) for node in unwieldy) // 2
    for index, node in enumerate(program.nodes):
        if not (isinstance(node, Assign) and len(postorder(node.reads())) >= least):
            continue
        first, *rest = _in_series(node.values)
        onward = node.next
        for values in reversed(rest):
            nodes[place := len(nodes)] = Assign(onward, values)
            onward = (place,)
        nodes[index] = Assign(onward, first)
    return assemble(nodes, 0, program.state)


def _in_series(values: dict[Slot, Expr]) -> list[dict[Slot, Expr]]:
    """A slot that later values still read gets its new value at the end, from a temporary."""
    series: list[dict[Slot, Expr]] = []
    last = {slot: value for slot, value in values.items() if not value.args}
    waiting = {slot: slots_of(value) for slot, value in values.items() if value.args}
    while waiting:
        readers = {slot: sum(slot in read for other, read in waiting.items() if other is not slot) for slot in waiting}
        target = slot = min(waiting, key=readers.__getitem__)
        if readers[slot] or slot in last.values():
            target = last[slot] = Slot(slot.name, slot.family, slot.sort, (slot.low, slot.high), slot.targets)
        series.append({target: values[slot]})
        del waiting[slot]
    return [*series, last] if last else series


def with_late_temporaries(program: Program) -> Program:
    """Until the state first changes, a temporary is a function of it and of the choices, and is not stored.

    Several small functions together can have a huge relation, as the places of a list that guards have filled do.
    """
    nodes: dict[int, Node] = dict(enumerate(program.nodes))
    heads = {node.next[0] for node in program.nodes if isinstance(node, Repeat)}
    entering = Counter(successor for node in program.nodes for successor in node.next)
    ways: defaultdict[int, list[_Way]] = defaultdict(list, {0: [_Way(-1, 0, TRUE, {}, frozenset())]})
    nodes[-1], entering[0] = Node((0,)), entering[0] + 1
    for index, node in enumerate(program.nodes):
        if not (arrived := ways.pop(index, None)):
            continue
        is_whole = len(arrived) == entering[index] and len({way.chosen for way in arrived}) == 1
        if index in heads or not is_whole or not _only_reads(program, node):
            for way in arrived:
                live = {slot: value for slot, value in way.values.items() if program.is_live(slot, index)}
                nodes[place := len(nodes)] = Assign((index,), live)
                onward = list(nodes[way.source].next)
                onward[way.place] = place
                nodes[way.source] = replace(nodes[way.source], next=tuple(onward))
            continue
        last = arrived[-1]
        values = {slot: value for slot, value in last.values.items() if program.is_live(slot, index)}
        for way in arrived[:-1]:
            values = {
                slot: build.ite(way.condition, way.values.get(slot, value), value) for slot, value in values.items()
            }
        condition, chosen = build.any_of(way.condition for way in arrived), last.chosen
        inlined = partial(build.substitute, replacements=dict[Expr, Expr](values.items()))
        guards = [TRUE]
        if isinstance(node, Assign):
            values, nodes[index] = values | {slot: inlined(each) for slot, each in node.values.items()}, Node(node.next)
        elif isinstance(node, Branch):
            nodes[index] = replace(node, selector=(selector := inlined(node.selector)))
            guards = [build.equal(selector, const(selector.sort, key)) for key in node.keys]
            guards.append(build.not_(build.any_of(guards)))
        elif isinstance(node, Choose):
            nodes[index] = replace(
                node, low=inlined(node.low), high=inlined(node.high), possible=inlined(node.possible)
            )
            chosen |= {node.slot}
        for place, successor in enumerate(node.next):
            ways[successor].append(_Way(index, place, build.and_(condition, guards[place]), values, chosen))
    return assemble(nodes, -1, program.state)


class _Way(NamedTuple):
    source: int
    place: int  # among its successors
    condition: Expr
    values: dict[Slot, Expr]
    chosen: frozenset[Slot]


def _only_reads(program: Program, node: Node) -> bool:
    is_plain = isinstance(node, Assign | Branch) or (isinstance(node, Choose) and node.weight is None)
    return is_plain and program.state_index.keys().isdisjoint(written(node))
