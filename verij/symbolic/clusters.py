"""Merges stages while their relations stay small, so that an image takes fewer passes over a large set.

Nodes are eliminated as states are in turning an automaton into a regular expression, the cheapest first.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection
from itertools import groupby

from verij.diagrams.cudd import Manager, TooLarge
from verij.limits import watch
from verij.program.graph import Chooser
from verij.symbolic.relation import Relation
from verij.symbolic.stages import Edge

MAX_SIZE = 3000
_MAX_DISAGREEMENTS = 8
_LOCAL_BITS = 16

Graph = dict[int, list[Edge]]


def clustered(
    manager: Manager, graph: Graph, kept: Collection[int], players: dict[int, Chooser], is_interleaved: bool
) -> Graph:
    """A target that is no key of the graph, and is negative, is an end. `players` says who chooses at a node, and is
    updated; the choices of different players are never merged, nor in an interleaving the edges of processes that
    are far apart."""
    return _Elimination(manager, graph, kept, players, is_interleaved).run()


class _Elimination:
    def __init__(
        self, manager: Manager, graph: Graph, kept: Collection[int], players: dict[int, Chooser], is_interleaved: bool
    ) -> None:
        self._is_interleaved = is_interleaved
        self._manager, self._kept, self._players = manager, kept, players
        self._out: dict[int, dict[int, list[Relation]]] = {node: {} for node in graph}
        self._in: defaultdict[int, dict[int, None]] = defaultdict(dict)
        for source, edges in graph.items():
            for target, relation in edges:
                self._out[source][target] = self._with(self._out[source].get(target, []), relation)
                self._in[target][source] = None

    def run(self) -> Graph:
        costs = {node: self._cost(node) for node in self._out if node not in self._kept}
        queue = [(cost, node) for node, cost in costs.items()]
        heapq.heapify(queue)
        while queue:
            watch().poll()
            cost, node = heapq.heappop(queue)
            if node not in self._out or costs.get(node) != cost:
                continue
            if (current := self._cost(node)) > cost:
                costs[node] = current
                heapq.heappush(queue, (current, node))
                continue
            del costs[node]
            neighbours = [*self._in[node], *self._out[node]]
            if self._eliminate(node):
                for each in neighbours:
                    if each in self._out and each not in self._kept and each not in costs:
                        costs[each] = cost
                        heapq.heappush(queue, (cost, each))
        return {
            source: [Edge(target, each) for target, relations in targets.items() for each in relations]
            for source, targets in self._out.items()
        }

    def _cost(self, node: int) -> int:
        incoming = [each.size for source in self._in[node] for each in self._out[source][node]]
        outgoing = [each.size for relations in self._out[node].values() for each in relations]
        return sum(incoming) * len(outgoing) + sum(outgoing) * len(incoming)

    def _eliminate(self, node: int) -> bool:
        sources, onward, player = list(self._in[node]), self._out[node], self._players.get(node)
        if node in sources or (player and any(self._players.get(source, player) is not player for source in sources)):
            return False
        entering = sum(len(self._out[source][node]) for source in sources)
        leaving = sum(len(relations) for target, relations in onward.items() if target >= 0)
        if entering * leaving > 2 * (entering + leaving):
            return False
        changes: dict[int, dict[int, list[Relation]]] = {}
        growth = -entering - leaving
        try:
            for source in sources:
                changed = changes[source] = {target: self._out[source].get(target, []) for target in onward}
                for first in self._out[source][node]:
                    for target, relations in onward.items():
                        for second in relations:
                            before = len(changed[target])
                            changed[target] = self._with(changed[target], self._composed(first, second, target < 0))
                            growth += (len(changed[target]) - before) * (target >= 0)
        except TooLarge:
            return False
        if growth > 0:
            return False
        for target in onward:
            del self._in[target][node]
        for source, changed in changes.items():
            del self._out[source][node]
            for target, relations in changed.items():
                if relations:
                    self._out[source][target] = relations
                    self._in[target][source] = None
            if player:
                self._players[source] = player
        del self._out[node]
        return True

    def _composed(self, first: Relation, second: Relation, is_end: bool) -> Relation:
        with self._manager.limited(8 * MAX_SIZE):
            both = first.then_guard(second.formula) if is_end else first.then(second)
        if both.size > max(MAX_SIZE, first.size + second.size):
            raise TooLarge
        return both

    def _with(self, relations: list[Relation], new: Relation) -> list[Relation]:
        """Edges between the same nodes, the new one united with one of the last if that is cheap."""
        if not new.formula:
            return relations
        for index in reversed(range(max(len(relations) - 3, 0), len(relations))):
            is_near = not self._is_interleaved or _is_local(relations[index], new)
            if is_near and relations[index].disagreements(new) <= _MAX_DISAGREEMENTS:
                try:
                    with self._manager.limited(8 * MAX_SIZE):
                        united = relations[index].united(new)
                except TooLarge:
                    continue
                if united.size <= MAX_SIZE:
                    return [*relations[:index], united, *relations[index + 1 :]]
        return [*relations, new]


def _is_local(a: Relation, b: Relation) -> bool:
    """Whether their union would still be about one process, or a few."""
    shared = len(a.changed & b.changed)
    return len(a.changed) + len(b.changed) - shared <= _LOCAL_BITS or 2 * shared > min(len(a.changed), len(b.changed))


def united(manager: Manager, graph: Graph) -> Graph:
    """With the edges of different processes united too, which is best for single steps."""

    def fewer(relations: list[Relation]) -> list[Relation]:
        if len(relations) < 2:
            return relations
        *before, last = fewer(relations[: len(relations) // 2])
        first, *after = fewer(relations[len(relations) // 2 :])
        try:
            if last.disagreements(first) <= _MAX_DISAGREEMENTS:
                limit = max(MAX_SIZE, 4 * (last.size + first.size) * (not _is_local(last, first)))
                with manager.limited(8 * limit):
                    both = last.united(first)
                if both.size <= limit:
                    return [*before, both, *after]
        except TooLarge:
            pass
        return [*before, last, first, *after]

    def by_target(edges: list[Edge]) -> list[Edge]:
        groups = [(target, [edge.relation for edge in same]) for target, same in groupby(edges, lambda e: e.target)]
        return [Edge(target, relation) for target, relations in groups for relation in fewer(relations)]

    return {node: by_target(edges) for node, edges in graph.items()}
