"""Lets both engines explore until one finishes: side by side where there is a spare core, and otherwise in turns."""

import gc
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from verij.errors import LimitReached, Overtaken
from verij.explicit.exploration import ExplicitExploration
from verij.forking import can_fork
from verij.limits import memory_in_use, watch
from verij.space import Exploration, Task

_FIRST_TURN = 0.03  # seconds, in which the explicit engine finishes a small model
_LEAST_SHARE = 0.08  # of the time, for the engine that is behind
_HEAD_START = 0.6  # seconds that the symbolic engine needs to build its relations and get up to speed
_START_EACH = 0.001  # and more for each node of the step
_FAIR_DEPTH = 16  # layers after which its pace tells something
_SHORT_TURN, _LONG_TURN = 0.1, 2.0
_BYTES_A_STATE = 40  # about the least that listing takes
_TIGHT = 0.9  # of the memory
WIDE = 500  # waiting states

Turns = Iterator[Exploration[Any]]  # each engine after its turn; the last has finished


class Rival(NamedTuple):
    """The explicit engine, after the symbolic one has explored first. It may yet be the quicker with formulas."""

    is_due: Callable[[float], bool]  # whether it would be ready by now, had it needed so many times as long
    turns: Turns
    give_up: Callable[[], object] = bool


def _symbolic(task: Task) -> Exploration[Any]:
    from verij.symbolic.exploration import SymbolicExploration

    return SymbolicExploration(task)


ENGINE_BY_NAME: dict[str, Callable[[Task], Exploration[Any]]] = {"explicit": ExplicitExploration, "symbolic": _symbolic}


def _show_progress(*explorations: Exploration[Any]) -> None:
    def progress() -> str:
        best = max(explorations, key=lambda each: each.counted)
        return f"{best.counted:,} states so far, depth {max(best.depth, 0):,}, {best.name} engine"

    watch().begin("exploring", progress)


def alone(exploration: Exploration[Any]) -> Turns:
    _show_progress(exploration)
    while not exploration.advance(time.monotonic() + _LONG_TURN, may_stop_midway=False):
        yield exploration
    yield exploration


def _fits(states: int) -> bool:
    return states * _BYTES_A_STATE < watch().memory


class Race:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.rival: Rival | None = None  # if the task needs edges
        self._next_engine = ""  # after memory has run out

    def turns(self) -> Turns:
        explicit, began = ExplicitExploration(self._task), time.monotonic()
        _show_progress(explicit)
        if explicit.advance(began + _FIRST_TURN):
            yield explicit
            return
        turns = self._side_by_side(explicit) if can_fork() else self._in_turns(explicit, time.monotonic() - began)
        del explicit
        try:
            yield from turns
            return
        except LimitReached as limit:
            if limit.diagnostics[0].code != "memory-limit" or not self._next_engine:
                raise
        # Whichever met the limit may be in the middle of something, so the smaller starts again with all the memory.
        watch().begin("exploring")
        gc.collect()
        yield from alone(ENGINE_BY_NAME[self._next_engine](self._task))

    def _side_by_side(self, started: ExplicitExploration) -> Turns:
        from verij.explicit.background import Background

        explicit, is_finished = Background(started, self._task), False

        def lent() -> int:
            """Before memory runs out, the listing goes if it has much of that, and the diagrams go on undisturbed."""
            listing, own = explicit.footprint, memory_in_use()
            if listing + own > _TIGHT * watch().memory and 2 * listing > own:
                explicit.give_up()
            return explicit.footprint

        try:
            symbolic = _symbolic(self._task)
            _show_progress(explicit, symbolic)
            while not is_finished:
                self._next_engine = "explicit" if _fits(symbolic.counted) and not explicit.is_given_up else ""
                with watch().beside(lambda: explicit.has_answer, lent):
                    is_finished = symbolic.advance(time.monotonic() + _SHORT_TURN, may_stop_midway=False)
                if not _fits(symbolic.counted):
                    explicit.give_up()
                yield from () if is_finished else (explicit, symbolic)
            if self._task.needs_edges and _fits(symbolic.found()):
                self.rival = Rival(explicit.is_due, alone(explicit), explicit.give_up)
            yield symbolic
        except Overtaken:
            yield from alone(explicit)
        finally:
            if not self.rival:
                explicit.give_up()

    def _in_turns(self, explicit: ExplicitExploration, seconds: float) -> Turns:
        """Both count the same states, so time goes mostly to the one that has found more of them a second."""
        symbolic = _symbolic(self._task)
        _show_progress(explicit, symbolic)
        spent, found = {explicit: seconds, symbolic: 0.0}, {explicit: explicit.found(), symbolic: 0}
        head_start, is_finished = _HEAD_START + _START_EACH * len(self._task.step.nodes), False
        while not is_finished:
            # States a second, crosswise: counts can be too large for a float.
            pace, rival = found[symbolic] * round(1e6 * spent[explicit]), found[explicit] * round(1e6 * spent[symbolic])
            is_ahead, is_outrun = pace > rival, symbolic.depth > _FAIR_DEPTH and 3 * pace < rival
            is_starting = spent[symbolic] < head_start and explicit.width > WIDE and not is_outrun
            leader, other = (symbolic, explicit) if is_starting or is_ahead else (explicit, symbolic)
            total = sum(spent.values())
            # While most of the explicit engine's states still wait, its end is not in sight, however fast it goes.
            is_open = leader is explicit and 2 * explicit.width > found[explicit]
            runner = other if spent[other] < (0.5 if is_open else _LEAST_SHARE) * total else leader
            began = time.monotonic()
            try:
                is_finished = runner.advance(began + max(_FIRST_TURN, total * _LEAST_SHARE / 2))
            finally:
                self._next_engine = symbolic.name if 3 * explicit.footprint > memory_in_use() else explicit.name
            found[runner] = runner.found()
            spent[runner] += time.monotonic() - began
            yield runner
        if runner is symbolic and self._task.needs_edges and _fits(found[symbolic]):
            # Diagrams get about as long as listing would take, which at worst doubles the time. It speeds up later.
            ended, needed = time.monotonic(), spent[explicit] * found[symbolic] / max(found[explicit], 1) / 2
            self.rival = Rival(lambda times: time.monotonic() > ended + times * needed, alone(explicit))
