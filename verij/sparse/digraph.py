"""Searching a graph in compressed rows, a wave of vertices at a time, or singly while waves are small."""

import numpy as np

from verij.limits import watch
from verij.program.operators import Column

_SMALL_WAVE = 24
_CHUNK = 2**13  # vertices, whose edges fit the processor's cache


def sorted_set(numbers: Column) -> Column:
    """`np.unique` hashes them, which is up to a hundred times slower when many differ."""
    numbers = np.sort(numbers)
    return numbers.compress(np.append(True, numbers[1:] != numbers[:-1])) if len(numbers) else numbers


class Adjacency:
    def __init__(self, degrees: Column, targets: Column) -> None:
        """The targets of each vertex follow those of the one before."""
        self._degrees, self._targets = degrees, targets
        self._starts = np.concatenate(([0], np.cumsum(degrees, dtype=np.int64)))
        self._views = self._starts.data, self._targets.data

    @staticmethod
    def of_edges(vertices: int, sources: Column, targets: Column) -> Adjacency:
        watch().reserve(12 * len(sources))
        keys = sources.astype(np.int64)
        degrees = np.bincount(keys, minlength=vertices).astype(np.int32)
        keys <<= 32
        keys |= targets
        keys.sort()
        return Adjacency(degrees, keys.astype(np.int32))

    def spread(
        self,
        seeds: Column,
        need: Column,
        states: int,
        one_step: bool = False,
        parents: Column | None = None,
        goal: Column | None = None,
        depths: Column | None = None,
    ) -> int:
        """Takes one from `need` for each edge from a reached vertex; a vertex is reached when that makes it zero.

        Vertices from `states` on lie inside a step and are handled first, so states are reached in breadth-first
        order. With `one_step`, the search does not go on from the states that it reaches. It ends at the first
        state that `goal` flags and returns it; otherwise it returns one of the last states reached. `depths` gets the
        number of steps to each state that is reached.
        """
        wave: Column | list[int] = seeds
        next_step: list[Column | list[int]] = []
        poll, last, depth = watch().poll, int(seeds[0]) if len(seeds) else 0, 0
        while len(wave):
            poll()
            if len(wave) <= _SMALL_WAVE:
                reached = self._spread_few(wave if isinstance(wave, list) else wave.tolist(), need, parents)
                next_step.append([vertex for vertex in reached if vertex < states])
                wave = [vertex for vertex in reached if vertex >= states]
            else:
                many = self._spread_many(np.asarray(wave), need, parents)
                outer, wave = np.split(many, [np.searchsorted(many, np.int32(states))])
                next_step.append(outer)
            if not len(wave) and not one_step:
                wave = (
                    next_step[0]
                    if len(next_step) == 1
                    else np.concatenate([np.asarray(each, np.int64) for each in next_step])
                )
                next_step, depth = [], depth + 1
                if depths is not None:
                    depths[wave] = depth
                last = int(wave[0]) if len(wave) else last
                if goal is not None and len(wave) and len(found := np.flatnonzero(goal[wave])):
                    return int(wave[found[0]])
        return last

    def _spread_few(self, wave: list[int], need: Column, parents: Column | None) -> list[int]:
        starts, targets = self._views
        if sum([starts[vertex + 1] - starts[vertex] for vertex in wave]) > 8 * _SMALL_WAVE:
            return list(self._spread_many(np.array(wave), need, parents).tolist())
        reached, remaining = [], need.data
        for vertex in wave:
            for target in targets[starts[vertex] : starts[vertex + 1]]:
                remaining[target] -= 1
                if not remaining[target]:
                    reached.append(target)
                    if parents is not None:
                        parents[target] = vertex
        return reached

    def _spread_many(self, wave: Column, need: Column, parents: Column | None) -> Column:
        parts = [
            self._spread_some(wave[start : start + _CHUNK], need, parents) for start in range(0, len(wave), _CHUNK)
        ]
        return sorted_set(np.concatenate(parts))

    def _spread_some(self, wave: Column, need: Column, parents: Column | None) -> Column:
        """What is reached may come more than once."""
        degrees = self._degrees.take(wave)
        ends = np.cumsum(degrees)
        places = np.repeat(self._starts.take(wave) - ends + degrees, degrees)
        places += np.arange(len(places))
        targets = self._targets.take(places)
        open_edges = np.flatnonzero(need.take(targets) > 0)
        targets = targets.take(open_edges)
        np.subtract.at(need, targets, np.int32(1))
        if parents is not None:
            parents[targets] = np.repeat(wave, degrees).take(open_edges)
        return targets.compress(need.take(targets) <= 0)
