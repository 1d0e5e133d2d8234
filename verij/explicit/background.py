"""An explicit exploration that goes on in a process of its own, while this one does something else."""

import mmap
import time
from collections.abc import Iterator
from functools import partial

from verij.errors import LimitReached, Position
from verij.explicit.exploration import ExplicitExploration
from verij.explicit.space import ExplicitSpace, Listed
from verij.forking import Forked
from verij.program.graph import Choose, Program
from verij.space import Failure, Task

_TURN = 0.02  # seconds between two reports
_FOUND, _DEPTH, _HAS_ANSWER, _HAS_STATES = range(4)

_Outcome = tuple[Listed, Failure | None, set[Choose | Position]]


class Background:
    name = ExplicitExploration.name

    def __init__(self, exploration: ExplicitExploration, task: Task) -> None:
        self.failure: Failure | None = None
        self.reached: set[Choose | Position] = set()
        self._task, self._figures = task, memoryview(mmap.mmap(-1, 32)).cast("q")
        self._figures[_FOUND] = exploration.found()
        self._forked = Forked(partial(_explored, exploration, self._figures), _parts(task))
        self._listed: Listed | None = None
        self._began = time.monotonic()
        self._seconds: float | None = None

    @property
    def depth(self) -> int:
        return self._figures[_DEPTH]

    @property
    def counted(self) -> int:
        return self._figures[_FOUND]

    def found(self) -> int:
        return self.counted

    @property
    def is_given_up(self) -> bool:
        return not self._forked.close.alive

    @property
    def footprint(self) -> int:
        """In bytes."""
        return self._forked.growth

    @property
    def has_answer(self) -> bool:
        """A refusal is one, but running out of memory is not."""
        return not self.is_given_up and self._forked.has_ended and bool(self._figures[_HAS_ANSWER])

    def is_due(self, times: float) -> bool:
        """Whether it has had all states for long enough. The first call that finds so tells how long it took."""
        if self._seconds is None and self.has_answer and self._figures[_HAS_STATES]:
            self._seconds = time.monotonic() - self._began
        return self._seconds is not None and time.monotonic() >= self._began + times * self._seconds

    def give_up(self) -> None:
        self._forked.close()

    def advance(self, until: float, may_stop_midway: bool = True) -> bool:
        """Waits for the end."""
        self._listed, self.failure, self.reached = self._forked.result()
        return True

    def space(self) -> ExplicitSpace:
        assert self._listed is not None
        return ExplicitSpace.explored(self._task, self._listed)


def _explored(exploration: ExplicitExploration, figures: memoryview[int]) -> _Outcome:
    is_finished = False
    try:
        while not is_finished:
            is_finished = exploration.advance(time.monotonic() + _TURN, may_stop_midway=False)
            figures[_FOUND], figures[_DEPTH] = exploration.found(), exploration.depth
    except Exception as error:
        is_for_memory = isinstance(error, LimitReached) and error.diagnostics[0].code == "memory-limit"
        figures[_HAS_ANSWER] = not (is_for_memory or isinstance(error, MemoryError))
        raise
    figures[_HAS_ANSWER] = figures[_HAS_STATES] = True
    return exploration.listed(), exploration.failure, exploration.reached


def _parts(task: Task) -> Iterator[object]:
    """What an outcome or an error may name."""
    yield from task.ranges
    for program in (task.start, task.step, *([task.within] if isinstance(task.within, Program) else ())):
        yield program
        for node in program.nodes:
            yield from (node, getattr(node, "at", node))
        yield from (part for slot in program.index for part in (slot, slot.family))
