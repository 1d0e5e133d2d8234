"""The choices that executions have made in one step, so that one which is dropped can go back and take another value.

Going back to the last choice that has an untried value, and drawing among those, makes each choice uniform among its
available values without finding them all.
"""

import numpy as np

from verij.limits import watch
from verij.program.operators import Column

_LEVEL = np.dtype([("value", np.float64), ("node", np.int32), ("has_more", np.bool_)])


class Trail:
    def __init__(self, count: int) -> None:
        self.levels = np.zeros((4, count), _LEVEL)
        self.depth = np.zeros(count, np.intp)  # choices made in this attempt
        self.kept = np.zeros(count, np.intp)  # how many of the last attempt's it must repeat
        self._tried = np.zeros((3, 0), np.int64)  # a row, a depth and a value after which every way was dropped

    def values(self, row: int) -> list[float]:
        return list(self.levels["value"][: self.depth[row], row].tolist())

    def tried(self, rows: Column) -> tuple[Column, Column]:
        """At the choices that are due: places among these rows and values, in ascending order."""
        place = np.full(len(self.depth), -1)
        place[rows] = np.arange(len(rows))
        row, depth, value = self._tried
        is_due = (place[row] >= 0) & (depth == self.depth[row])
        places, values = place[row[is_due]], value[is_due]
        order = np.lexsort((values, places))
        return places[order], values[order]

    def recorded(self, rows: Column, node: int, values: Column, options: Column) -> Column:
        """The values to take, which are the earlier ones for an execution that repeats its choices."""
        depth = self.depth[rows]
        if depth.max() == len(self.levels):
            watch().reserve(2 * self.levels.nbytes)
            self.levels = np.concatenate((self.levels, self.levels))
        is_new = (depth >= self.kept[rows]) & (options > 0)
        where = depth[is_new], rows[is_new]
        self.levels["value"][where], self.levels["node"][where] = values[is_new], node
        self.levels["has_more"][where] = options[is_new] > 1
        self.depth[rows] += options > 0
        return np.asarray(self.levels["value"][depth, rows])

    def go_back(self, rows: Column) -> tuple[Column, Column]:
        """After these executions were dropped: those that have a value left to try, and the nodes where they do."""
        depths = np.arange(len(self.levels))[:, None]
        is_open = self.levels["has_more"][:, rows] & (depths < self.depth[rows])
        self.kept[rows] = np.where(is_open, depths, -1).max(axis=0)
        rows = rows[self.kept[rows] >= 0]
        last = self.levels[self.kept[rows], rows]
        still_matter = self._tried[1] <= self.kept[self._tried[0]]
        new = np.stack((rows, self.kept[rows], last["value"].astype(np.int64)))
        self._tried = np.concatenate((self._tried[:, still_matter], new), axis=1)
        self.depth[rows] = 0
        return rows, last["node"]

    def second_tries(self) -> tuple[Column, Column]:
        """Once all have ended: the rows that got past a choice whose first value was dropped, and its node."""
        row, depth, _ = self._tried
        return row, self.levels["node"][depth, row]
