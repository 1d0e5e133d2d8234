"""The likeliest path, as the shortest under minus the logarithm (Han and Katoen, TACAS 2007)."""

import numpy as np
from scipy.sparse import csr_array

from verij.program.operators import Column
from verij.sparse.products import product_of
from verij.sparse.transitions import Transitions

_STEP_COST = 1e-12  # of equally likely paths, the shortest


def likeliest(
    process: Transitions, starts: Column, within: Column, targets: Column, low: int, high: int | None
) -> tuple[list[int], float] | None:
    """Its states, and the decimal logarithm of its probability. It takes from `low` to `high` steps."""
    process = process.flattened() if process.starts is None else process
    found = _likeliest(process, starts, within, targets)
    if not found or low <= len(found[0]) - 1 <= (len(found[0]) if high is None else high):
        return found
    counts = np.arange(low + 1 if high is None else high + 1)
    onward = np.minimum(counts + 1, counts[-1])[:, None].repeat(process.states, axis=1)
    counted, _, states, steps = product_of(process, onward, starts)
    found = _likeliest(
        counted, np.arange(len(starts)), within[states] & (steps != high), targets[states] & (steps >= low)
    )
    return found and (states[found[0]].tolist(), found[1])


def _likeliest(process: Transitions, starts: Column, within: Column, targets: Column) -> tuple[list[int], float] | None:
    from scipy.sparse.csgraph import dijkstra

    matrix, is_left = process.matrix, np.append(within, np.ones(process.vertices - process.states, np.bool_))
    costs = np.where(process.of_entries(is_left[process.owners]), np.abs(np.log10(matrix.data)) + _STEP_COST, np.inf)
    pointers = matrix.indptr if process.starts is None else matrix.indptr[process.starts]
    graph = csr_array((costs, matrix.indices, pointers), (process.vertices,) * 2)
    distances, parents, _ = dijkstra(graph, indices=starts, return_predecessors=True, min_only=True)
    to_targets = np.where(targets, distances[: process.states], np.inf)
    path = [int(to_targets.argmin())]
    if np.isinf(cost := float(to_targets[path[0]])):
        return None
    while parents[path[-1]] >= 0:
        path.append(int(parents[path[-1]]))
    return [each for each in path[::-1] if each < process.states], _STEP_COST * (len(path) - 1) - cost
