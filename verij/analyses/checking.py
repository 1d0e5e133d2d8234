"""Checks formulas, on the model or on its closed loop with a supervisor."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from verij.analyses.errors import error_trace
from verij.analyses.judging import Judge, Verdict
from verij.checker.model import Quoted
from verij.diagrams.portable import StoredRanks
from verij.engines import Explored, by_the_quicker, explore
from verij.errors import Refusal, Source
from verij.limits import watch
from verij.logic.contexts import Contexts, events_in, needs_search
from verij.logic.formulas import (
    DEADLOCK,
    TRUE,
    Exists,
    Not,
    Until,
)
from verij.logic.grounds import Grounds, Wishes
from verij.logic.preparing import prepared, refuse_counted_steps
from verij.logic.reading import Property, read_fairness, read_property
from verij.model import Model
from verij.simulation.trace import Trace
from verij.strategies.supervisor import Supervisor
from verij.synthesis.closing import closed_loop

_WITH_EVENTS = 2.2  # times as long as exploring: for events, the explicit engine must run all steps again
_NO_DEADLOCK = Property(Not(Exists(Until(TRUE, DEADLOCK))), [])


@dataclass
class CheckResult:
    engine: str
    error: Trace | None = None
    states: int = 0
    initial_states: int = 0
    verdicts: list[Verdict] = field(default_factory=list)
    scheduler: Supervisor | None = None


def annotation_source(quoted: Quoted) -> Source:
    return Source(f"the formula at {quoted.at}", quoted.text)


def check(
    model: Model,
    formulas: Sequence[str] = (),
    engine: str = "auto",
    supervisor: Supervisor | None = None,
    fairness: Sequence[str] = (),
    precision: float = 1e-6,
    explains: bool = False,
    keeps_scheduler: bool = False,
) -> CheckResult:
    """Without formulas: the deadlock check, then the model's own properties. `explains` asks for likeliest paths."""
    checked = model.checked
    sources = [(text, Source("the formula", text)) for text in formulas]
    sources = sources or [(name, annotation_source(quoted)) for name, quoted in checked.properties]
    conditions = [
        *map(annotation_source, checked.fairness),
        *(Source("the fairness condition", text) for text in fairness),
    ]
    refusals: list[Refusal] = []
    properties = _read_all(partial(read_property, checked), [source for _, source in sources], refusals)
    constraints = _read_all(partial(read_fairness, checked), conditions, refusals)
    if refusals:
        raise Refusal.of_all(refusals)
    wanted = [(name, source.text, each) for (name, source), each in zip(sources, properties, strict=True)]
    wanted[:0] = [] if formulas else [("noDeadlock", "AG !deadlock", _NO_DEADLOCK)]
    everything = [*(each.formula for each in properties), *constraints]
    notes = ("event",) if events_in(everything) else ()

    if keeps_scheduler:
        from verij.analyses.scheduling import checked_scheduler, scheduled_query

        query = scheduled_query([each.formula for each in properties])

    def work() -> CheckResult:
        wishes = Wishes(prepared(model, everything), precision, explains, keeps_scheduler)
        explored, allowed = _explored(model, engine, supervisor, notes, any(map(needs_search, everything)))
        if error := error_trace(explored):
            return CheckResult(explored.engine, error)
        if explored.kind == "ctmc":
            refuse_counted_steps(everything)
        verdicts: list[Verdict] = []
        return by_the_quicker(
            explored, lambda each: judged(each, allowed, wishes, verdicts), _WITH_EVENTS if notes else 1
        )

    def judged(explored: Explored, allowed: StoredRanks | None, wishes: Wishes, verdicts: list[Verdict]) -> CheckResult:
        """Adds those that are still missing."""
        grounds = Grounds(explored, allowed, wishes)
        graph, contexts = grounds.plain.graph, Contexts(grounds, everything, constraints)
        result = CheckResult(explored.engine, None, graph.count(graph.states), graph.count(graph.initial), verdicts)
        fair = Judge(model, allowed, contexts, conditions, explains)
        unfair = Judge(model, allowed, Contexts(grounds, [], []), [])
        for name, text, each in wanted[len(verdicts) :]:
            watch().begin(
                f"checking {name}", lambda: f"{result.states:,} states, {len(verdicts)} of {len(wanted)} done"
            )
            verdicts.append((unfair if each is _NO_DEADLOCK else fair).verdict(name, text, each))

        def follow(scheduler: Supervisor) -> Any:
            under = Grounds(*_explored(model, engine, scheduler, notes), wishes)
            return Contexts(under, everything, constraints).of(query).labeller.measures

        if keeps_scheduler:
            watch().begin("finding a scheduler")
            result.scheduler = checked_scheduler(model, contexts.of(query).labeller.measures, query, follow)
        return result

    return model.attempt(work)


def _explored(
    model: Model, engine: str, supervisor: Supervisor | None, notes: Collection[str], needs_edges: bool = False
) -> tuple[Explored, StoredRanks | None]:
    if supervisor:
        return closed_loop(model, supervisor, engine, notes)
    return explore(model, engine, notes=notes, needs_edges=needs_edges), None


def _read_all[T](read: Callable[[Source], T], sources: list[Source], refusals: list[Refusal]) -> list[T]:
    found = []
    for source in sources:
        try:
            found.append(read(source))
        except Refusal as refusal:
            refusals.append(refusal)
    return found
