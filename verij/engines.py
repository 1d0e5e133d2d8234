"""Explores a model with one engine, or with both until one finishes."""

import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from verij.checker.tree import Routine
from verij.diagrams import cudd
from verij.errors import Overtaken, Position, Refusal
from verij.explicit.probe import Probe
from verij.limits import watch
from verij.model import Model
from verij.program.graph import Choose, Outgrown
from verij.program.passes import bare
from verij.program.weights import race_rule
from verij.racing import ENGINE_BY_NAME, WIDE, Race, Rival, Turns, alone
from verij.space import Failure, Region, Space, Task, keeps_growing, kind_of

ENGINES = ("auto", "symbolic", "explicit")
_SUSPECT_DEPTH = 300


class NoCudd(UserWarning):
    pass


@dataclass
class Explored:
    model: Model
    space: Space[Any]
    engine: str
    failure: Failure | None
    reached: set[Choose | Position]
    rival: tuple[Rival, Callable[[], Explored]] | None = None  # with what it has explored, once it takes over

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
    race = Race(task)
    explored = _explored(model, task, probe, race.turns() if engine == "auto" else alone(ENGINE_BY_NAME[engine](task)))
    if rival := race.rival:
        explored.rival = rival, partial(_explored, model, task, probe, rival.turns)
    return explored


def by_the_quicker[T](explored: Explored, work: Callable[[Explored], T], patience: float) -> T:
    """Starts again on the explicit engine, once that has had `patience` times as long as it needs to explore."""
    if explored.rival is None:
        return work(explored)
    rival, take_over = explored.rival
    try:
        with suppress(Overtaken), watch().beside(partial(rival.is_due, patience)):
            return work(explored)
        return work(take_over())
    finally:
        rival.give_up()


def _explored(model: Model, task: Task, probe: Probe, turns: Turns) -> Explored:
    has_climbed, step, within = False, task.step, task.within
    for exploration in turns:
        # Where several fields grow for ever, layers get so wide that the search would never get to its depth limit.
        if exploration.depth > _SUSPECT_DEPTH and not has_climbed and exploration.found() > WIDE * exploration.depth:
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
