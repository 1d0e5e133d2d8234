"""Chaining (Roig, Cortadella and Pastor, ICATPN 1995).

Where a step is a choice among processes that each change little, they can run one after another, each to its own fixed
point, from the bottom of the order up. The sets on the way are far smaller than breadth-first layers.
"""

from collections.abc import Callable, Iterator, Sequence

from verij.diagrams.cudd import Bdd, Manager
from verij.symbolic.clusters import Graph
from verij.symbolic.stages import Edge

_MAX_SHARE = 0.7  # of the bits that steps change, for the average link
_PATIENCE = 1000  # steps of one link, after which the others get their turn


def links_of(manager: Manager, graph: Graph) -> list[Graph]:
    """A graph for each way on from the first fork, without the ends; none if chaining them would not pay."""
    onward = {node: [edge for edge in edges if edge.target >= 0] for node, edges in graph.items()}
    if any(edge.target <= node for node, edges in onward.items() for edge in edges):
        return []
    fork, stem = 0, {}
    while len(onward.get(fork, ())) == 1:
        stem[fork] = onward[fork]
        fork = onward[fork][0].target
    links = [stem | _after(onward, fork, edge) for edge in onward.get(fork, ())]
    changed = [frozenset().union(*(e.relation.changed for edges in link.values() for e in edges)) for link in links]
    common = frozenset.intersection(*changed) if links else frozenset()
    if len(links) < 2 or sum(map(len, changed)) > _MAX_SHARE * len(links) * len(frozenset().union(*changed)):
        return []
    tops = [min(map(manager.level, bits - common), default=0) for bits in changed]
    return [links[index] for index in sorted(range(len(links)), key=tops.__getitem__, reverse=True)]


def _after(graph: Graph, fork: int, first: Edge) -> Graph:
    found, waiting = {fork: [first]}, [first.target]
    while waiting:
        if (node := waiting.pop()) in graph and node not in found:
            found[node] = graph[node]
            waiting += [edge.target for edge in graph[node]]
    return found


def sweep[T](links: Sequence[T], states: Bdd, step: Callable[[T, Bdd], Bdd]) -> Iterator[tuple[T, Bdd]]:
    """Each step that finds something, and all that has been found with it."""
    for link in links:
        for _ in range(_PATIENCE):
            if states == (states := states | step(link, states)):
                break
            yield link, states
