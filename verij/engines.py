"""Explores a model with one engine, or lets both take turns until one finishes."""

import gc
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from verij.checker.tree import Routine
from verij.diagrams import cudd
from verij.errors import LimitReached, Position, Refusal
from verij.explicit.exploration import ExplicitExploration
from verij.explicit.probe import Probe
from verij.limits import memory_in_use, watch
from verij.model import Model
from verij.program.graph import Choose, Outgrown
from verij.program.passes import bare
from verij.program.weights import race_rule
from verij.space import Exploration, Failure, Region, Space, Task, keeps_growing, kind_of

ENGINES = ("auto", "symbolic", "explicit")
_FIRST_TURN = 0.03  # seconds, in which the explicit engine finishes a small model
_LEAST_SHARE = 0.08  # of the time, for the engine that is behind
_HEAD_START = 0.6  # seconds that the symbolic engine needs to build its relations and get up to speed
_START_EACH = 0.001  # and more for each node of the step
_FAIR_DEPTH = 16  # layers after which its pace tells something
_LONG_TURN = 2.0
_SUSPECT_DEPTH = 300
_WIDE = 500  # waiting states


class NoCudd(UserWarning):
    pass


@dataclass
class Explored:
    model: Model
    space: Space[Any]
    engine: str
    failure: Failure | None
    reached: set[Choose | Position]

    @property
    def kind(self) -> str:
        return kind_of(self.reached)

    @property
    def has_choices(self) -> bool:
        """Whether steps make free ones."""
        return any(isinstance(node, Choose) and not node.is_chance for node in self.reached)

    def satisfying(self, atom: Routine, within: Any) -> Any:
        while True:
            try:
                return self.space.satisfying(self.model.condition(atom), within)
            except Outgrown as outgrown:
                self.model.widen_observers(outgrown)


def explore(
    model: Model, engine: str, within: Region | None = None, notes: Collection[str] = (), needs_edges: bool = False
) -> Explored:
    """With a region, only its states are left, and errors do not end the search. May raise `Outgrown`.

    `notes` are the kinds that another form of the step will read.
    """
    compilation = model.compilation()
    start, step = (bare(each, ("line", *notes)) for each in (compilation.start, compilation.step))
    is_game = within is not None
    probe = Probe(start, step, within, is_game)
    task = Task(start, step, probe.run(), within, is_game, frozenset(probe.passed), needs_edges)
    if engine != "explicit" and not cudd.is_available():
        warnings.warn(
            NoCudd(f"dd is installed without CUDD, so verij uses its explicit engine; {cudd.REMEDY}"), stacklevel=1
        )
        engine = "explicit"
    has_climbed = False
    for exploration in _race(task) if engine == "auto" else _alone(_ALONE[engine](task)):
        # Where several fields grow for ever, layers get so wide that the search would never get to its depth limit.
        if exploration.depth > _SUSPECT_DEPTH and not has_climbed and exploration.found() > _WIDE * exploration.depth:
            has_climbed = True
            if slot := probe.growing_slot(watch().limits.depth):
                raise keeps_growing(slot.name)
    explored = Explored(model, exploration.space(), exploration.name, exploration.failure, exploration.reached)
    if not (explored.space.initial or explored.failure):
        raise no_initial_state(model)
    if kind_of(explored.reached) == "ctmc" and not explored.failure and (rule := race_rule(step)):
        space = explored.space
        space.satisfying(rule, space.satisfying(within, space.states) if within else space.states)
    return explored


def no_initial_state(model: Model) -> Refusal:
    message = "the constructor never finishes, so the model has no initial state"
    remedy = "check its assume calls, the ranges of its choices and the parameters"
    return Refusal("no-initial-state", message, model.checked.constructor.syntax.at, remedy)


def _symbolic(task: Task) -> Exploration[Any]:
    from verij.symbolic.exploration import SymbolicExploration

    return SymbolicExploration(task)


_ALONE: dict[str, Callable[[Task], Exploration[Any]]] = {"explicit": ExplicitExploration, "symbolic": _symbolic}


def _show_progress(*explorations: Exploration[Any]) -> None:
    def progress() -> str:
        best = max(explorations, key=lambda each: each.counted)
        return f"{best.counted:,} states so far, depth {max(best.depth, 0):,}, {best.name} engine"

    watch().begin("exploring", progress)


def _alone(exploration: Exploration[Any]) -> Iterator[Exploration[Any]]:
    """Yields after each turn; the last time, it has finished."""
    _show_progress(exploration)
    while not exploration.advance(time.monotonic() + _LONG_TURN, may_stop_midway=False):
        yield exploration
    yield exploration


def _race(task: Task) -> Iterator[Exploration[Any]]:
    """Both count the same states, so time goes mostly to the one that has found more of them a second."""
    explicit = ExplicitExploration(task)
    _show_progress(explicit)
    began = time.monotonic()
    if explicit.advance(began + _FIRST_TURN):
        yield explicit
        return
    symbolic = _symbolic(task)
    _show_progress(explicit, symbolic)
    spent = {explicit: time.monotonic() - began, symbolic: 0.0}
    found = {explicit: explicit.found(), symbolic: 0}
    head_start = _HEAD_START + _START_EACH * len(task.step.nodes)
    while True:
        # States a second, crosswise: counts can be too large for a float.
        pace, rival = found[symbolic] * round(1e6 * spent[explicit]), found[explicit] * round(1e6 * spent[symbolic])
        is_ahead, is_outrun = pace > rival, symbolic.depth > _FAIR_DEPTH and 3 * pace < rival
        is_starting = spent[symbolic] < head_start and explicit.width > _WIDE and not is_outrun
        leader, other = (symbolic, explicit) if is_starting or is_ahead else (explicit, symbolic)
        total = sum(spent.values())
        # While most of the explicit engine's states still wait, its end is not in sight, however fast it goes.
        is_open = leader is explicit and 2 * explicit.width > found[explicit]
        runner = other if spent[other] < (0.5 if is_open else _LEAST_SHARE) * total else leader
        began = time.monotonic()
        try:
            is_finished = runner.advance(began + max(_FIRST_TURN, total * _LEAST_SHARE / 2))
        except LimitReached as limit:
            if limit.diagnostics[0].code != "memory-limit":
                raise
            break
        found[runner] = runner.found()
        spent[runner] += time.monotonic() - began
        yield runner
        if is_finished:
            return
    # Whichever met the limit may be in the middle of something, so the smaller one starts again with all the memory.
    name = symbolic.name if 3 * explicit.footprint > memory_in_use() else explicit.name
    del explicit, symbolic, leader, other, runner, spent, found
    watch().begin("exploring")
    gc.collect()
    yield from _alone(_ALONE[name](task))
