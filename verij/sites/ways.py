"""Shortest ways over segments: by metres, and of equal ones that with the fewest diagonal moves."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from verij.limits import watch
from verij.sites.site import Segment, Way

_METRE = 10**6 * 2**20  # in whole units of cost, of which a diagonal move adds one


def _cost(here: Segment, there: Segment) -> int:
    return int(there.length * _METRE) + (there.x != here.x and there.y != here.y)


def _settled(
    start: Segment, moves: Callable[[Segment], Iterable[tuple[Segment, int]]]
) -> Iterator[tuple[Segment, Segment, int]]:
    """Dijkstra (1959): each segment with the one before it and its cost, nearest first, and of equals the newest."""
    order = count(0, -1)
    queue = [(0, next(order), start, start)]
    seen = set()
    while queue:
        watch().poll()
        cost, _, here, previous = heapq.heappop(queue)
        if here not in seen:
            seen.add(here)
            yield here, previous, cost
            for there, more in moves(here):
                if there not in seen:
                    heapq.heappush(queue, (cost + more, next(order), there, here))


def _way(
    start: Segment, end: Segment, avoided: Segment | None, cost: Callable[[Segment, Segment], int | None]
) -> Way | None:
    def moves(here: Segment) -> list[tuple[Segment, int]]:
        return [
            (there, more) for there in here.exits if there is not avoided and (more := cost(here, there)) is not None
        ]

    came_from = {}
    for here, previous, _ in _settled(start, moves):
        came_from[here] = previous
        if here is end:
            way = [end]
            while way[-1] is not start:
                way.append(came_from[way[-1]])
            return tuple(reversed(way))
    return None


class Ways:
    def __init__(self, segments: list[Segment]) -> None:
        self._entries: dict[Segment, list[tuple[Segment, int]]] = {each: [] for each in segments}
        for here in segments:
            for there in here.exits:
                self._entries[there].append((here, _cost(here, there)))
        self._costs_to: dict[Segment, dict[Segment, int]] = {}

    def shortest(self, start: Segment, end: Segment, avoided: Segment | None = None) -> Way | None:
        """For an end that many ways share: A* (Hart et al. 1968), guided by the costs when nothing is avoided."""
        if end not in self._costs_to:
            self._costs_to[end] = {each: cost for each, _, cost in _settled(end, self._entries.__getitem__)}
        left = self._costs_to[end]

        def excess(here: Segment, there: Segment) -> int | None:
            return _cost(here, there) + left[there] - left[here] if there in left else None

        return _way(start, end, avoided, excess) if start in left else None

    @staticmethod
    def around(start: Segment, avoided: Segment, end: Segment) -> Way | None:
        """For an end that is near."""
        return _way(start, end, avoided, _cost)
