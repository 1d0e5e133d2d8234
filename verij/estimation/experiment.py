"""Everything that makes runs of one model. A `Design` is all that a worker needs to make the same ones."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from verij.errors import Position, Source
from verij.estimation.following import Batch, Followed, step_limit
from verij.estimation.memo import Memo
from verij.estimation.moments import Observers
from verij.estimation.monitors import monitor_of
from verij.estimation.permitting import Permits
from verij.estimation.questions import Query, queries_in
from verij.estimation.sampling import ModelFails, Sample, Sampler
from verij.estimation.starting import Starter
from verij.estimation.statistics import Tally
from verij.estimation.streams import streams_of
from verij.estimation.traps import Traps
from verij.limits import watch
from verij.logic.contexts import events_in
from verij.logic.formulas import Expectation, Formula, Previous, Quantity, Since, Until, subformulas
from verij.logic.goals import whole_steps
from verij.logic.preparing import prepared, refuse_counted_steps
from verij.logic.reading import read_property
from verij.model import Model
from verij.program.expressions import Expr
from verij.program.graph import Assign, Chooser, Note, Program
from verij.program.labels import labelled
from verij.program.operators import DOUBLE
from verij.program.weights import weighed
from verij.simulation.playback import Playback
from verij.simulation.simulator import Simulator
from verij.simulation.trace import Trace
from verij.strategies.supervisor import Supervisor, supervised_set


@dataclass(frozen=True)
class Design:
    sources: list[Source]
    defines: dict[str, str]
    main: str
    formulas: list[Source]
    supervisor: Supervisor | None
    is_uniform: bool
    steps: int
    seed: int

    def model(self) -> Model:
        return Model(Path(self.sources[0].path), self.defines, self.main, self.sources)


@dataclass
class Findings:
    """Of some runs."""

    tallies: dict[int, Tally] = field(default_factory=dict)  # by the place of the query
    steps: int = 0
    drawn: set[Chooser] = field(default_factory=set)  # whose free choices had to be drawn
    has_drawn_start: bool = False
    failure: tuple[int, int] | None = None  # a run that ends in an error, and a query for which it was made


class Experiment:
    def __init__(self, design: Design, model: Model) -> None:
        self.design, self.model = design, model
        self.formulas = [read_property(model.checked, each).formula for each in design.formulas]
        self.parts = [queries_in(*each) for each in zip(self.formulas, map(_start, design.formulas), strict=True)]
        self.queries = [query for queries in self.parts for query in queries]
        self._made: _Machinery | None = None

    def machinery(self) -> _Machinery:
        if self._made is None or self._made.playback.compilation is not self.model.compilation():
            self._made = _Machinery(self)
        return self._made

    def findings(self, runs: range, places: Sequence[int]) -> Findings:
        with np.errstate(all="ignore"):
            return self.model.attempt(lambda: self.machinery().findings(runs, places))

    def failing_run(self, run: int, place: int) -> Trace:
        """The simulator makes it again from its choices, as every trace is before it is shown."""
        with np.errstate(all="ignore"):
            trails = self.model.attempt(lambda: self.machinery().trails(run, place))
        simulator = Simulator(self.model)
        for values in trails:
            if not simulator.begin():
                simulator.repeat_deadlock()
                continue
            for value in values:
                if choice := simulator.due:
                    simulator.answer(value if choice.slot.sort is DOUBLE else int(value))
            simulator.finish()
        assert simulator.trace.error is not None
        return simulator.trace


def _start(source: Source) -> Position:
    return Position(source, 1, 1)


class _Machinery:
    """For one compilation."""

    def __init__(self, experiment: Experiment) -> None:
        model, design, self._queries = experiment.model, experiment.design, experiment.queries
        self._design, self._rewards = design, prepared(model, experiment.formulas)
        step, events = model.compilation().step, events_in(experiment.formulas)
        step = labelled(step, events, []) if events else step
        allowed = supervised_set(model, design.supervisor) if design.supervisor else None
        self.playback = Playback(model, allowed, step)
        stepper = self.playback.stepper(())
        program = weighed(step, self._rewards, is_normalised=False)
        self.sampler = Sampler(program, len(self._rewards), Permits(stepper) if allowed else None, design.is_uniform)
        self._memo = Memo(self.sampler, len(self._rewards))
        self._refuse_wrong_bounds(experiment.formulas)
        parts = (part for formula in experiment.formulas for part in subformulas(formula))
        past = [part for part in parts if isinstance(part, Previous | Since)]
        self._observers = Observers(model, dict(zip(events, step.labels, strict=False)), past)
        self._traps = Traps(stepper, self._observers)
        self._starter = Starter(self.playback, self._observers, design.is_uniform)
        self._monitors = [monitor_of(each.formula) for each in self._queries]
        self._units = [self._unit(each) for each in self._queries]

    def _refuse_wrong_bounds(self, formulas: Sequence[Formula]) -> None:
        if self.sampler.race:
            refuse_counted_steps(formulas)
            return
        for query, _ in self._queries:
            bounds = [b for each in subformulas(query) if isinstance(each, Until) for b in (each.low, each.high or 0)]
            if any(each % 1 for each in (*bounds, query.time if isinstance(query, Expectation) else 0)):
                raise whole_steps(query.at)

    def _unit(self, query: Query) -> float:
        reward = query.formula.reward if isinstance(query.formula, Expectation) else None
        if isinstance(reward, str):
            return _largest_constant(self.sampler.program, self._rewards.index(reward))
        return _largest_constant(self.playback.model.quantity(reward.routine), 0) if isinstance(reward, Quantity) else 0

    def findings(self, runs: range, places: Sequence[int]) -> Findings:
        found, groups = Findings(), dict[Hashable, list[int]]()
        for place in places:
            groups.setdefault(self._starter.kind(self._queries[place].start), []).append(place)
        watch().reserve(len(runs) * 24 * (len(self.sampler.program.index) + len(places)))
        for group in groups.values():
            try:
                start = self._starter.sample(self._queries[group[0]].start, streams_of(self._design.seed, runs))
                batch, followed = self._batch(start, group)
                batch.follow(followed)
            except ModelFails as failure:
                return Findings(failure=(runs[failure.row], group[0]))
            found.steps += batch.steps
            for place, each in zip(group, followed, strict=True):
                found.tallies[place] = Tally.of(each.outcomes, each.is_random, self._units[place])
        found.drawn, found.has_drawn_start = self.sampler.drawn, self._starter.has_drawn
        return found

    def _batch(self, start: Sample, places: Sequence[int]) -> tuple[Batch, list[Followed]]:
        monitors, is_continuous = [self._monitors[place] for place in places], bool(self.sampler.race)
        followed = [
            Followed(each, len(start.streams), step_limit(each, is_continuous, self._design.steps)) for each in monitors
        ]
        return Batch(self._memo, self._observers, self._traps, self._rewards, start), followed

    def trails(self, run: int, place: int) -> list[list[float]]:
        """The choices of each step of a run that fails."""
        streams, trails = streams_of(self._design.seed, range(run, run + 1)), list[list[float]]()
        try:
            start = self._starter.sample(self._queries[place].start, streams, trails)
            batch = Batch(self._memo, self._observers, self._traps, self._rewards, start)
            batch.trails = trails
            while True:
                batch.advance()
        except ModelFails:
            return trails


def _largest_constant(program: Program, place: int) -> float:
    """Among what the program's notes can give as their amount."""
    assigned: dict[Expr, list[Expr]] = {}
    for node in program.nodes:
        for slot, value in node.values.items() if isinstance(node, Assign) else ():
            assigned.setdefault(slot, []).append(value)
    found = [node.numbers[place] for node in program.nodes if isinstance(node, Note)]
    seen = set(found)
    for expr in found:
        parts = expr.args[1:] if expr.op in ("ite", "case") else expr.args if expr.op in ("double", "neg") else ()
        found += (new := [each for each in dict.fromkeys((*parts, *assigned.get(expr, ()))) if each not in seen])
        seen.update(new)
    return max((abs(each.value) for each in found if each.is_const and np.isfinite(each.value)), default=0)
