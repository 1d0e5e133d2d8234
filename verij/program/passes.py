"""Turns a raw graph into a program: dead code out, nodes in order, liveness known."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from verij.limits import watch
from verij.program.expressions import Slot, slots_of
from verij.program.graph import Assign, Branch, Choose, Done, Fail, Node, Note, Program, Repeat, written

_NONE: frozenset[Slot] = frozenset()


def assemble(nodes: Mapping[int, Node], entry: int, state: tuple[Slot, ...]) -> Program:
    """In `nodes`, a plain `Node` is a jump."""
    ordered = _ordered(nodes, entry)
    while True:
        temporaries, stale = _liveness(ordered, frozenset(state))
        program = Program(tuple(ordered), state, tuple(temporaries), tuple(stale))
        trimmed = [_trimmed(program, node) for node in ordered]
        if not any(type(node) is Node for node in trimmed):
            return replace(program, nodes=tuple(trimmed))
        ordered = _ordered(dict(enumerate(trimmed)), 0)


def bare(program: Program, notes: Collection[str] = (), keeps_weights: bool = False) -> Program:
    """The program without what only people or numbers need, which would keep temporaries alive."""

    def stripped(node: Node) -> Node:
        match node:
            case Note() if node.kind not in notes:
                return Node(node.next)
            case Choose():
                return replace(node, question=None, weight=node.weight if keeps_weights else None)
            case Fail():
                return replace(node, message=())
        return node

    return assemble({index: stripped(node) for index, node in enumerate(program.nodes)}, 0, program.state)


def _trimmed(program: Program, node: Node) -> Node:
    if not isinstance(node, Assign):
        return node
    values = {slot: value for slot, value in node.values.items() if program.is_live(slot, node.next[0])}
    return Node(node.next) if not values else node if len(values) == len(node.values) else Assign(node.next, values)


def _ordered(nodes: Mapping[int, Node], entry: int) -> list[Node]:
    """Reverse postorder, without jumps and without branches that decide nothing."""
    resolved: dict[int, int] = {}
    finished: list[int] = []
    stack = [entry]
    started = set()
    while stack:
        index = stack[-1]
        node = nodes[index]
        if index not in started:
            started.add(index)
            stack += [successor for successor in node.next if successor not in started]
            continue
        stack.pop()
        if index not in resolved:
            onward = {resolved.get(successor) for successor in node.next}
            only = onward.pop() if len(onward) == 1 and type(node) in (Node, Branch) else None
            resolved[index] = index if only is None else only
            if only is None:
                finished.append(index)
    successors = {index: [resolved[successor] for successor in nodes[index].next] for index in finished}
    order = _with_loops_together(finished[::-1], nodes, successors)
    number = {index: place for place, index in enumerate(order)}
    return [replace(nodes[index], next=tuple([number[each] for each in successors[index]])) for index in order]


def _with_loops_together(order: list[int], nodes: Mapping[int, Node], successors: dict[int, list[int]]) -> list[int]:
    """Moves what follows a loop behind it, so that an engine finishes the loop first."""
    repeats = [index for index in order if isinstance(nodes[index], Repeat)]
    predecessors = defaultdict(list)
    for index in order if repeats else ():
        for successor in successors[index]:
            predecessors[successor].append(index)
    for repeat in repeats:
        (head,) = successors[repeat]
        inside, stack = {head}, [repeat]
        while stack:
            if (index := stack.pop()) not in inside:
                inside.add(index)
                stack += predecessors[index]
        start = order.index(head)
        order[start:] = sorted(order[start:], key=lambda index: index not in inside)
    return order


def _liveness(nodes: list[Node], state: frozenset[Slot]) -> tuple[list[frozenset[Slot]], list[frozenset[Slot]]]:
    """Live temporaries and dead state slots, which are both few. An assignment reads only for its live targets."""
    temporaries = [_NONE] * len(nodes)
    stale = [_NONE] * len(nodes)
    has_loops = any(isinstance(node, Repeat) for node in nodes)
    changed = True
    while changed:
        changed = False
        for index in reversed(range(len(nodes))):
            watch().poll()
            node = nodes[index]
            live = _NONE.union(*[temporaries[successor] for successor in node.next])
            dead = _stale_after(node, nodes, stale)
            if isinstance(node, Assign):
                reads = slots_of(*[v for s, v in node.values.items() if s in live or (s in state and s not in dead)])
            else:
                reads = slots_of(*node.reads()).difference(written(node))
            targets = frozenset(written(node))
            live = (live - targets) | (reads - state)
            if targets & state or reads & dead:
                dead = (dead | (targets & state)) - reads
            changed |= has_loops and live != temporaries[index]
            temporaries[index], stale[index] = live, dead
    return temporaries, stale


def _stale_after(node: Node, nodes: list[Node], stale: list[frozenset[Slot]]) -> frozenset[Slot]:
    if isinstance(node, Repeat):
        return _NONE
    ends = [nodes[each] for each in node.next if not nodes[each].next and not isinstance(nodes[each], Done)]
    onward = [stale[each] for each in node.next if nodes[each].next or isinstance(nodes[each], Done)]
    dead = frozenset.intersection(*onward) if len(onward) > 1 else onward[0] if onward else _NONE
    messages = [expr for end in ends for expr in end.reads()]
    return dead - slots_of(*messages) if messages else dead
