"""Rewrites a step for the numbers: what each chance outcome weighs, and what the step earns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr, Slot, const
from verij.program.graph import Assign, Branch, Choose, Chooser, Done, Drop, Fail, Node, Note, Program, Refuse
from verij.program.labels import is_named
from verij.program.operators import BOOL, DOUBLE, LONG
from verij.program.passes import assemble, bare

_ZERO = const(DOUBLE, 0)
# What is refused, and the remedy.
SECOND_RACE = "a second race in one step", "put all the rates into one race"
NO_RACE = "in a model with race, a step that changes the state without a race", "give that change a rate in the race"


def weighed(step: Program, rewards: Sequence[str], is_normalised: bool = True) -> Program:
    """Each chance choice has its probability or rate as its weight, and each note an amount for each of the rewards."""

    def rewritten(node: Node) -> Node:
        if isinstance(node, Choose) and node.chooser is Chooser.CHANCE and node.slot.sort is not DOUBLE:
            return replace(node, weight=_probability(node)) if is_normalised else node
        if isinstance(node, Note) and node.kind == "reward":
            amounts = tuple(build.ite(is_named(node, name), node.numbers[0], _ZERO) for name in rewards)
            is_wanted = any(each is not _ZERO for each in amounts)
            return replace(node, condition=TRUE, texts=(), numbers=amounts) if is_wanted else Node(node.next)
        return node

    return bare(assemble(dict(enumerate(map(rewritten, step.nodes))), 0, step.state), ["reward"], keeps_weights=True)


def for_value(expr: Expr, slot: Slot, value: int) -> Expr:
    if expr.op == "case" and expr.args[0] is slot:  # substituting would go through all the other cases too
        return expr.args[1 + min(value, len(expr.value) - 1)]
    return build.substitute(expr, {slot: build.integer(value)})


def _probability(node: Choose) -> Expr:
    if node.weight is None:
        low, high = (build.apply("long", each) for each in (node.low, node.high))
        count = build.apply("add", build.apply("sub", high, low), const(LONG, 1))
        return build.apply("div", const(DOUBLE, 1), build.apply("double", count))
    weights = [build.apply("max", for_value(node.weight, node.slot, k), _ZERO) for k in range(node.slot.high + 1)]
    total = reduce(partial(build.apply, "add"), weights)
    return build.case(node.slot, {value: build.apply("div", each, total) for value, each in enumerate(weights)})


def race_rule(step: Program) -> Program | None:
    """A program that is refused where the step holds two races, or changes the state without one; None if it cannot."""
    races = [node for node in step.nodes if isinstance(node, Choose) and _is_race(node)]
    after = _onward(step, [node.next[0] for node in races])
    before = _onward(step, [0])
    ending: set[int] = set()
    count = -1
    while count < (count := len(ending)):
        for index in sorted(before, reverse=True):
            node = step.nodes[index]
            if isinstance(node, Done) or (not _is_race(node) and not ending.isdisjoint(node.next)):
                ending.add(index)
    writes = (node for index in sorted(ending) if isinstance(node := step.nodes[index], Assign))
    originals = {
        slot: Slot(slot.name, slot.family, slot.sort, (slot.low, slot.high), slot.targets)
        for node in writes
        for slot in node.values
        if slot in step.state_index
    }
    if not originals and not any(_is_race(step.nodes[index]) for index in after):
        return None
    raced = Slot("raced", object(), BOOL)
    nodes: dict[int, Node] = dict(enumerate(step.nodes))

    def added(node: Node) -> int:
        nodes[place := len(nodes)] = node
        return place

    for index, node in enumerate(step.nodes):
        if isinstance(node, Choose) and _is_race(node):
            first = added(replace(node, next=(added(Assign(node.next, {raced: TRUE})),)))
            second = added(Refuse((), node.at, *SECOND_RACE))
            nodes[index] = Branch((second, first), raced, (1,))
        elif isinstance(node, Done):
            is_same = build.all_of(_same(slot, original) for slot, original in originals.items())
            ends = added(node), added(Refuse((), races[0].at, *NO_RACE))
            nodes[index] = Branch(ends, build.or_(raced, is_same), (1,))
        elif isinstance(node, Fail):
            nodes[index] = Drop(())
    return assemble(
        nodes, added(Assign((0,), {raced: FALSE} | {copy: slot for slot, copy in originals.items()})), step.state
    )


def _is_race(node: Node) -> bool:
    return isinstance(node, Choose) and node.chooser is Chooser.RACE


def _onward(step: Program, waiting: list[int]) -> set[int]:
    """The nodes from these on, as far as the next race."""
    found: set[int] = set()
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting += () if _is_race(step.nodes[index]) else step.nodes[index].next
    return found


def _same(a: Expr, b: Expr) -> Expr:
    return build.equal(*(build.apply("doubleToLongBits", each) if a.sort is DOUBLE else each for each in (a, b)))
