"""The graph of a model's states, or of the classes of states that agree on some expressions.

The quotient is the existential abstraction of Clarke, Grumberg and Long (TOPLAS 1994). It takes one image for each
class, and never lists the states.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from verij.analyses.successors import Successors, is_larger
from verij.checker.tree import Routine
from verij.engines import Explored, explore
from verij.errors import LimitReached, Refusal, Source
from verij.limits import watch
from verij.logic.reading import read_condition
from verij.model import Model
from verij.program.graph import Done, Outgrown, State
from verij.program.labels import constant_names, labelled
from verij.program.passes import assemble, bare
from verij.program.values import Composite, Primitive, leaves
from verij.simulation.playback import Playback
from verij.simulation.trace import Watched
from verij.simulation.watches import Column, Reading, Watches
from verij.space import Space
from verij.strategies.supervisor import Supervisor, supervised_set
from verij.synthesis.closing import loaded_ranks
from verij.synthesis.goals import Goal

_EDGES_A_NODE = 10


@dataclass
class Vertex:
    values: dict[str, Watched]  # the shown expressions, or else all fields
    state: Composite | None  # unless it is a class
    size: int
    # All its states are "bad", "supervised" or "unexplored"; some are "initial" or a "deadlock".
    marks: set[str]


@dataclass
class Arc:
    source: int
    target: int | None  # None for an error of the model
    is_cut: bool = False  # the source is supervised, and the supervisor allows no such step
    events: list[str] = field(default_factory=list)  # that some such step has
    weight: tuple[float, float] | None = None  # the least and greatest probability over free choices, or the rate


@dataclass
class StateGraph:
    engine: str
    kind: str = ""
    states: int = 0
    safe: str = ""
    is_supervised: bool = False
    vertices: list[Vertex] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)  # there are none, nor vertices, if the constructor can fail

    @property
    def has_error(self) -> bool:
        """That the supervisor, if there is one, does not prevent."""
        failing = [self.vertices[each.source] for each in self.arcs if each.target is None and not each.is_cut]
        return not self.vertices or any("supervised" in each.marks or not self.is_supervised for each in failing)


class Wishes(NamedTuple):
    shown: Watches
    supervisor: Supervisor | None
    safe: str | None  # by default the supervisor's, or else the @Objective's
    within: str | None  # only states in which this holds are left
    max_nodes: int


def state_graph(model: Model, wishes: Wishes, engine: str = "auto") -> StateGraph:
    supervisor, safe = wishes.supervisor, wishes.safe
    if supervisor and supervisor.plans is not None:
        raise Refusal("scheduler", "a graph cannot show a scheduler", remedy="give a supervisor from verij synth")
    safe = supervisor.goal.get("safe", "") if supervisor and safe is None else safe
    has_safe = safe.strip() if safe is not None else "safe" in model.checked.objective
    goal = Goal(model, {"safe": safe, "marked": "", "reach": ""}) if has_safe else None
    within = read_condition(model.checked, Source("--within", wishes.within)) if wishes.within else None

    def work() -> StateGraph:
        step = model.compilation().step
        strategy = supervised_set(model, supervisor) if supervisor else None
        if goal:
            model.condition(goal.safe)
        if not (wishes.shown.columns or within) and is_larger(model.compilation(), wishes.max_nodes):
            raise _too_large(wishes, "nodes")
        # With a region, exploration goes on past errors.
        region = model.condition(within) if within else assemble({0: Done(())}, 0, step.state)
        explored = explore(model, engine, region, ("event",) if wishes.shown.columns else ())
        if explored.failure:  # in the constructor
            return StateGraph(explored.engine)
        watch().begin("making the graph")
        space = explored.space
        closed = space.steered(loaded_ranks(space, strategy)) if strategy else None
        conditions = {"bad": goal.safe if goal else None, "unexplored": within}
        marked = {name: _breaking(explored, each) for name, each in conditions.items()}
        quotient = _Quotient(explored, wishes, marked | ({"supervised": closed.states} if closed else {}))
        graph = StateGraph(explored.engine, explored.kind, space.count(space.states))
        graph.safe, graph.is_supervised = goal.texts["safe"] if goal else "", bool(supervisor)
        graph.vertices, graph.arcs = _in_reading_order(quotient.vertices, quotient.arcs(closed))
        return graph

    return model.attempt(work)


def _breaking(explored: Explored, condition: Routine | None) -> Any:
    states = explored.space.states
    return states - (explored.satisfying(condition, states) if condition else states)


def _too_large(wishes: Wishes, what: str) -> LimitReached:
    limit = wishes.max_nodes * (1 if what == "nodes" else _EDGES_A_NODE)
    coarser = "give --show fewer or coarser expressions" if wishes.shown.columns else "group states with --show EXPR"
    remedy = f"{coarser}, make the model smaller with -D, or raise --max-nodes"
    return LimitReached("graph-limit", f"the graph has more than {limit:,} {what}", remedy=remedy)


class _Quotient:
    def __init__(self, explored: Explored, wishes: Wishes, marked: dict[str, Any]) -> None:
        self._explored, self._space, self._wishes, self._marked = explored, explored.space, wishes, marked
        self._playback, self._columns = Playback(explored.model), wishes.shown.columns
        self._agreeing: dict[tuple[Column, Reading], Any] = {}
        self._places: dict[Hashable, int] = {}
        self._classes: list[Any] = []
        self.vertices: list[Vertex] = []
        if len(list(islice(self._met(self._space.states), wishes.max_nodes + 1))) > wishes.max_nodes:
            raise _too_large(wishes, "nodes")

    def _met(self, states: Any) -> Iterator[int]:
        """The places of the classes that hold some of the states."""
        while states:
            watch().poll()
            place = self._place(self._space.pick(states))
            yield place
            states -= self._classes[place]

    def _place(self, state: State) -> int:
        space, only = self._space, self._space.only(state)
        readings = [(each, each.reading(state)) for each in self._columns.values()]
        marks = frozenset(name for name, states in self._marked.items() if states & only)
        if (key := (tuple(readings) or state, marks)) not in self._places:
            members = space.states if readings else only
            for each in readings:
                members &= self._states_with(*each)
            for name, states in self._marked.items():
                members = members & states if name in marks else members - states
            assert members & only
            some = {
                name for name, each in (("initial", space.initial), ("deadlock", space.deadlocks)) if members & each
            }
            root = None if readings else self._playback.snapshot(state).root
            values: dict[str, Watched] = self._wishes.shown.values(state) if readings else dict(leaves(root))
            self._places[key] = len(self._classes)
            self._classes.append(members)
            self.vertices.append(Vertex(values, root, space.count(members), some | marks))
        return self._places[key]

    def _states_with(self, column: Column, reading: Reading) -> Any:
        while (column, reading) not in self._agreeing:
            try:
                self._agreeing[column, reading] = self._space.satisfying(column.test(reading), self._space.states)
            except Outgrown as outgrown:
                self._explored.model.widen_observers(outgrown)
        return self._agreeing[column, reading]

    def _targets(self, space: Space[Any], failing: Any, sources: Any) -> set[int | None]:
        """A deadlock's repetition is no step."""
        return {*self._met(space.post(sources - self._space.deadlocks)), *[None] * bool(sources & failing)}

    def arcs(self, closed: Space[Any] | None) -> list[Arc]:
        found: dict[tuple[int, int | None], Arc] = {}
        failing, failing_anyway = self._space.failing, closed.failing if closed else None
        for source, members in enumerate(self._classes):
            targets = kept = self._targets(self._space, failing, members)
            if closed and "supervised" in self.vertices[source].marks:
                kept = self._targets(closed, failing_anyway, members)
            found |= {(source, target): Arc(source, target, target not in kept) for target in targets}
            if len(found) > _EDGES_A_NODE * self._wishes.max_nodes:
                raise _too_large(self._wishes, "edges")
        (self._add_events if self._columns else self._add_steps)(found)
        return list(found.values())

    def _add_events(self, arcs: dict[tuple[int, int | None], Arc]) -> None:
        step = self._playback.compilation.step
        if not (names := constant_names(step, "event")):
            return
        extension = self._space.labelled(bare(labelled(step, names, [])))
        having = [extension.remembering([1], place) for place in range(len(names))]
        for source, members in enumerate(self._classes):
            after = extension.post(extension.lifted(members))
            for name, states in zip(names, having, strict=True):
                for target in self._met(extension.lowered(after & states)):
                    arcs[source, target].events.append(name)

    def _add_steps(self, arcs: dict[tuple[int, int | None], Arc]) -> None:
        successors = Successors(self._playback.compilation.step)
        for source, members in enumerate(self._classes):
            is_left = "unexplored" not in self.vertices[source].marks
            for state, way in successors.of(self._space.pick(members)).items() if is_left else ():
                arc = arcs[source, None if state is None else self._place(state)]
                arc.events = sorted(way.events)
                has_weight = way.has_race if self._explored.kind == "ctmc" else self._explored.kind != "ts"
                arc.weight = (way.least, way.greatest) if has_weight else None


def _in_reading_order(vertices: list[Vertex], arcs: list[Arc]) -> tuple[list[Vertex], list[Arc]]:
    """Breadth first, and then by value, so that both engines give the same graph."""
    depths = {place: 0 for place, each in enumerate(vertices) if "initial" in each.marks}
    onward: list[list[int]] = [[] for _ in vertices]
    for arc in arcs:
        onward[arc.source] += [] if arc.target is None else [arc.target]
    waiting = deque(depths)
    while waiting:
        for target in onward[source := waiting.popleft()]:
            if target not in depths:
                depths[target] = depths[source] + 1
                waiting.append(target)

    def rank(place: int) -> tuple[Any, ...]:
        values = vertices[place].values.items()
        numbers = [each.value if isinstance(each, Primitive) and each.value == each.value else 0 for _, each in values]
        return depths[place], numbers, repr(list(values)), sorted(vertices[place].marks)

    order = sorted(range(len(vertices)), key=rank)
    new = {old: place for place, old in enumerate(order)}
    arcs = [
        replace(each, source=new[each.source], target=None if each.target is None else new[each.target])
        for each in arcs
    ]
    arcs.sort(key=lambda each: (each.source, each.target is None, each.target))
    return [vertices[each] for each in order], arcs
