"""Explores a model with one engine, or lets both take turns until one finishes."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verij.checker.tree import Routine
from verij.diagrams import cudd
from verij.errors import LimitReached, Position, Refusal
from verij.explicit.exploration import ExplicitExploration
from verij.explicit.probe import Probe
from verij.model import Model
from verij.program.graph import Choose, Outgrown
from verij.space import Exploration, Failure, Region, Space, Task, kind_of

ENGINES = ("auto", "symbolic", "explicit")
_FIRST_TURN = 0.03  # seconds, in which the explicit engine finishes a small model
_LEAST_SHARE = 0.08  # of the time, for the engine that is behind
_HEAD_START = 0.6  # seconds that the symbolic engine needs to build its relations and get up to speed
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

    def satisfying(self, atom: Routine, within: Any) -> Any:
        while True:
            try:
                return self.space.satisfying(self.model.condition(atom), within)
            except Outgrown as outgrown:
                self.model.widen_observers(outgrown)


def explore(model: Model, engine: str, within: Region | None = None) -> Explored:
    """With a region, only its states are left, and errors do not end the search. May raise `Outgrown`."""
    compilation = model.compilation()
    start, step, is_game = compilation.bare_start, compilation.bare_step, within is not None
    task = Task(start, step, Probe(start, step, within, is_game).run(), within, is_game)
    if engine != "explicit" and not cudd.is_available():
        warnings.warn(
            NoCudd(f"dd is installed without CUDD, so verij uses its explicit engine; {cudd.REMEDY}"), stacklevel=1
        )
        engine = "explicit"
    exploration = _race(task) if engine == "auto" else _ALONE[engine](task)
    while not exploration.advance(math.inf):
        pass
    explored = Explored(model, exploration.space(), exploration.name, exploration.failure, exploration.reached)
    if not (explored.space.initial or explored.failure):
        remedy = "check its assume calls, the ranges of its choices and the parameters"
        raise Refusal(
            "no-initial-state",
            "the constructor never finishes, so the model has no initial state",
            model.checked.constructor.syntax.at,
            remedy,
        )
    kind_of(explored.reached)
    return explored


def _symbolic(task: Task) -> Exploration[Any]:
    from verij.symbolic.exploration import SymbolicExploration

    return SymbolicExploration(task)


_ALONE: dict[str, Callable[[Task], Exploration[Any]]] = {"explicit": ExplicitExploration, "symbolic": _symbolic}


def _race(task: Task) -> Exploration[Any]:
    """Both count the same states, so time goes mostly to the one that has found more of them a second."""
    explicit = ExplicitExploration(task)
    began = time.monotonic()
    if explicit.advance(began + _FIRST_TURN):
        return explicit
    spent: dict[Exploration[Any], float] = {explicit: time.monotonic() - began}
    symbolic = _symbolic(task)
    spent[symbolic] = 0.0
    found = {explicit: explicit.found(), symbolic: 0}
    while True:
        is_starting = spent[symbolic] < _HEAD_START and explicit.width > _WIDE
        # Counts can be too large for a float.
        is_ahead = found[symbolic] * round(1e6 * spent[explicit]) > found[explicit] * round(1e6 * spent[symbolic])
        leader, other = (symbolic, explicit) if is_starting or is_ahead else (explicit, symbolic)
        total = sum(spent.values())
        runner = other if spent[other] < _LEAST_SHARE * total else leader
        began = time.monotonic()
        try:
            if runner.advance(began + max(_FIRST_TURN, total * _LEAST_SHARE / 2)):
                return runner
        except LimitReached as limit:
            if limit.diagnostics[0].code != "memory-limit":
                raise
            # The explicit engine takes memory with every state, so it is the one to give up unless it is ahead.
            return leader
        found[runner] = runner.found()
        spent[runner] += time.monotonic() - began
