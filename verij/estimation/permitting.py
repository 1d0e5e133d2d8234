"""Draws among the values that a supervisor or scheduler allows. The simulator says which, once for each point."""

import numpy as np

from verij.estimation.trail import Trail
from verij.estimation.walking import Columns, as_words, state_at
from verij.explicit.table import distinct_rows
from verij.program.graph import Choose, State
from verij.program.operators import Column
from verij.simulation.stepper import Stepper

_MAX_REMEMBERED = 500_000


class Permits:
    def __init__(self, stepper: Stepper) -> None:
        assert stepper.strategy is not None
        self._stepper, self.is_supervisor = stepper, stepper.strategy.plans is None
        self._allowed: dict[tuple[State, tuple[float, ...]], list[int]] = {}

    def governs(self, node: Choose) -> bool:
        return self._stepper.is_players(node) if self.is_supervisor else not node.is_chance

    def drawn(self, sources: Columns, trail: Trail, rows: Column, chance: Column) -> tuple[Column, Column]:
        """A value for each row, and how many it had."""
        slots, depth = self._stepper.program.state, trail.depth[rows]
        earlier = [np.where(level < depth, trail.levels["value"][level, rows], 0) for level in range(depth.max())]
        points, examples = distinct_rows([*map(as_words, (depth, *earlier, *(sources[s][rows] for s in slots)))])
        allowed = [self._at(state_at(sources, slots, row), tuple(trail.values(row))) for row in rows[examples].tolist()]
        counts = np.array(list(map(len, allowed)))
        values = np.array([*(value for each in allowed for value in each), 0])
        options = counts[points]
        return values[(np.cumsum(counts) - counts)[points] + (chance * options).astype(np.intp)], options

    def _at(self, state: State, earlier: tuple[float, ...]) -> list[int]:
        if (state, earlier) not in self._allowed:
            if len(self._allowed) > _MAX_REMEMBERED:
                self._allowed.clear()
            stepper = self._stepper
            point = stepper.begin(state)
            for value in earlier:
                point = stepper.take(point, value)
            self._allowed[state, earlier] = [
                value
                for value in stepper.options(point)
                if not (stepper.is_dropped(after := stepper.take(point, value)) or stepper.is_forbidden(point, after))
            ]
        return self._allowed[state, earlier]
