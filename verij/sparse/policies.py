"""From the optimal values to a row for each vertex that attains them."""

import numpy as np

from verij.program.operators import Column
from verij.sparse.structure import Structure
from verij.sparse.transitions import Transitions


def optimal_rows(
    process: Transitions, values: Column, earned: Column | None, is_max: bool, tolerance: float, goal: Column | None
) -> Column:
    """With a goal, optimal values are not enough, since waiting may keep them for ever: the rows also get nearer."""
    of_rows = process.matrix @ process.inside(values, is_max, earned) + (0 if earned is None else earned)
    best = process.best(of_rows, is_max)[process.owners]
    policy, attaining = np.empty(process.vertices, np.intp), np.flatnonzero(of_rows == best)[::-1]
    policy[process.owners[attaining]] = attaining
    if goal is not None:
        is_good = np.isclose(of_rows, best, rtol=tolerance, atol=0)
        Structure(process).attracted(goal, np.ones(process.vertices, np.bool_), is_good, taken=policy)
    return policy


def missing(process: Transitions, targets: Column, policy: Column) -> None:
    """Changes the policy so that it may miss the targets wherever some policy may."""
    structure = Structure(process)
    doomed, risky = structure.attracted(targets, ~targets, needs_all=True)
    safe = np.flatnonzero(~risky & ~doomed[process.owners])
    policy[process.owners[safe]] = safe
    structure.attracted(~doomed, ~targets, taken=policy)
