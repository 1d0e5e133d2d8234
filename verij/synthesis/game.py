"""Who wins where.

Safety and nonblocking: Ramadge and Wonham, SIAM J. Control and Optimization 25(1), 1987. Reachability, by attractors
and their ranks: Thomas, STACS 1995.
"""

from functools import cached_property
from typing import Any

from verij.engines import Explored
from verij.limits import watch
from verij.program.graph import State
from verij.space import Force, Ranks, RegionFails, Space
from verij.synthesis.goals import Goal


class Game:
    """Solved on construction, on states that were explored within `Goal.undecided`."""

    def __init__(self, explored: Explored, goal: Goal) -> None:
        self.space = space = explored.space
        count = space.count(space.states)
        watch().begin("synthesising", lambda: f"{count:,} states explored")
        self._explored, self._goal = explored, goal
        self.is_reaching = goal.reach is not None
        self.reached = explored.satisfying(goal.reach, space.states) if goal.reach else space.states - space.states
        self._open = space.states - self.reached
        self.unsafe = self._open - explored.satisfying(goal.safe, self._open)
        self.blocking: list[Any] = []  # by the round that found them
        if self.is_reaching:
            self._ranks = space.ranked(
                Ranks(self.reached), self._open - self.unsafe, Force.CONTROLLER, lambda won: not space.initial - won
            )
        else:
            self._marked = marked = (
                explored.satisfying(goal.marked, space.states - self.unsafe) if goal.marked else None
            )
            self._ranks = Ranks(self._supremal(marked))
        self.winning_initial = space.initial & self._ranks.states

    def _supremal(self, marked: Any) -> Any:
        space, losing = self.space, self.unsafe
        while True:
            losing = space.attractor(losing, space.states, Force.ENVIRONMENT)
            winning = space.states - losing
            if marked is None or not winning:
                return winning
            blocking = winning - space.supervised(winning, winning).attractor(winning & marked, winning, Force.ANYONE)
            if not blocking:
                return winning
            self.blocking.append(blocking)
            losing |= blocking

    @cached_property
    def closed(self) -> Space[Any]:
        """The closed loop from the initial states that win; it ends where what must be reached has been."""
        if self.is_reaching:
            return self.space.steered(self._ranks)
        return self.space.supervised(self._ranks.states, self.winning_initial)

    @property
    def losing(self) -> Any:
        """If some initial state is among them."""
        return self.space.states - self._ranks.states

    @property
    def steps_needed(self) -> int:
        """To reach the goal from any winning initial state."""
        states, steps = self.winning_initial, 0
        for place, bit in reversed(list(enumerate(self._ranks.bits))):
            if states & bit:
                states, steps = states & bit, steps | 1 << place
        return steps

    def forbids_nothing(self) -> bool:
        """Without reach: whether no execution from a supervised state leaves them or fails."""
        space, states, is_whole = self.space, self.closed.states, not self.space.initial - self.winning_initial
        is_left = space.states - states if is_whole else space.post(states) - states
        return not (is_left or space.failing & states)

    def may_end_unsafe(self) -> bool:
        """With reach: whether the closed loop can get to the goal in a state that is not safe."""
        try:
            unsafe = self.reached - self._explored.satisfying(self._goal.safe, self.reached)
        except RegionFails:  # it need not even be defined there
            return False
        return bool(unsafe and unsafe & self.closed.states)

    def way_to_marked(self, state: State) -> list[State]:
        """Through safe states, if the environment helps. Empty if there is none."""
        return self.space.path(self.space.only(state), self.space.states - self.unsafe, self._marked) or []

    def controllers_ranks(self) -> Ranks[Any]:
        if not self.is_reaching:
            return Ranks(self.closed.states)
        _, bits, _ = self._ranks.among(self.closed.states)
        return Ranks(self.closed.states, bits[: self.steps_needed.bit_length()], self.steps_needed)

    def environments_ranks(self, is_complete: bool) -> tuple[Ranks[Any], list[int]]:
        """And the ranks of the traps, in which it wins by waiting. Unless complete, they do for one initial state."""
        space, traps = self.space, []

        def is_enough(ranked: Any) -> bool:
            return not is_complete and bool(ranked & space.initial)

        ranks = space.ranked(Ranks(self.unsafe), self._open, Force.ENVIRONMENT, is_enough)
        if self.is_reaching and not is_enough(ranks.states):
            won = self._ranks.states
            if is_complete:
                won = space.attractor(won, self._open - self.unsafe, Force.CONTROLLER)
            ranks = ranks.followed_by(space.states - won - ranks.states)
            traps.append(ranks.greatest)
        for blocking in self.blocking:
            if not is_enough(ranks.states):
                traps.append(ranks.greatest + 1)
                ranks = space.ranked(ranks.followed_by(blocking), self._open, Force.ENVIRONMENT, is_enough)
        return ranks, traps
