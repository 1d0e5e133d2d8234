"""Checks formulas, on the model or on its closed loop with a supervisor."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from verij.analyses.errors import error_trace
from verij.analyses.judging import Judge, Verdict
from verij.checker.model import Quoted
from verij.diagrams.portable import StoredRanks
from verij.engines import Explored, explore
from verij.errors import Refusal, Source, did_you_mean
from verij.limits import watch
from verij.logic.contexts import Contexts, events_in
from verij.logic.formulas import (
    DEADLOCK,
    TRUE,
    Atom,
    Exists,
    Expectation,
    Formula,
    Not,
    Probability,
    Quantity,
    Since,
    Until,
    negated,
    subformulas,
)
from verij.logic.grounds import Grounds, Wishes
from verij.logic.reading import Property, read_fairness, read_property
from verij.model import Model
from verij.program.labels import constant_names, may_note
from verij.simulation.trace import Trace
from verij.synthesis.supervisor import Supervisor, closed_loop

T = TypeVar("T")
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
        wishes = Wishes(_prepared(model, everything), precision, explains, keeps_scheduler)
        explored, allowed = _explored(model, engine, supervisor, notes)
        if error := error_trace(explored):
            return CheckResult(explored.engine, error)
        if explored.kind == "ctmc":
            _refuse_counted_steps(everything)
        grounds = Grounds(explored, allowed, wishes)
        graph, contexts = grounds.plain.graph, Contexts(grounds, everything, constraints)
        result = CheckResult(explored.engine, None, graph.count(graph.states), graph.count(graph.initial))
        fair = Judge(model, allowed, contexts, conditions, explains)
        unfair = Judge(model, allowed, Contexts(grounds, [], []), [])
        for name, text, each in wanted:
            watch().begin(
                f"checking {name}", lambda: f"{result.states:,} states, {len(result.verdicts)} of {len(wanted)} done"
            )
            result.verdicts.append((unfair if each is _NO_DEADLOCK else fair).verdict(name, text, each))

        def follow(scheduler: Supervisor) -> Any:
            under = Grounds(*_explored(model, engine, scheduler, notes), wishes)
            return Contexts(under, everything, constraints).of(query).labeller.measures

        if keeps_scheduler:
            watch().begin("finding a scheduler")
            result.scheduler = checked_scheduler(model, contexts.of(query).labeller.measures, query, follow)
        return result

    return model.attempt(work)


def _explored(
    model: Model, engine: str, supervisor: Supervisor | None, notes: Collection[str]
) -> tuple[Explored, StoredRanks | None]:
    return closed_loop(model, supervisor, engine, notes) if supervisor else (explore(model, engine, notes=notes), None)


def _prepared(model: Model, formulas: Sequence[Formula]) -> list[str]:
    """Refuses side effects and unknown rewards before any long work. Returns the names of the rewards."""
    rewards, step = [], model.compilation().step
    for part in (part for formula in formulas for part in subformulas(formula)):
        if isinstance(part, Atom | Quantity):
            (model.condition if isinstance(part, Atom) else model.quantity)(part.routine)
        elif isinstance(part, Expectation) and isinstance(part.reward, str):
            rewards.append(part.reward)
            if not may_note(step, "reward", part.reward) and not model.names_reward(part.reward):
                known = constant_names(step, "reward")
                listing = f"the rewards are {', '.join(map(json.dumps, known))}" if known else "call VeriJ.reward"
                remedy = did_you_mean(part.reward, known, listing)
                raise Refusal("reward", f'no step has the reward "{part.reward}"', part.at, remedy)
    return list(dict.fromkeys(rewards))


def _refuse_counted_steps(formulas: Sequence[Formula]) -> None:
    """In continuous time a bound is a time, which only a probability's own path can have."""
    parts = [part for formula in formulas for part in subformulas(formula)]
    paths = [part.path for part in parts if isinstance(part, Probability)]
    timed = {*paths, *map(negated, paths)}
    for part in parts:
        counts_steps = isinstance(part, Until) and (part.low or part.high is not None) and part not in timed
        if counts_steps or (isinstance(part, Since) and part.high is not None):
            message = "in continuous time, a bound is a time, and can only stand on the one operator inside a P"
            raise Refusal("logic", message, remedy="write P>0 [F<=t a] for EF<=t a, and P>=1 [G<=t a] for AG<=t a")


def _read_all(read: Callable[[Source], T], sources: list[Source], refusals: list[Refusal]) -> list[T]:
    found = []
    for source in sources:
        try:
            found.append(read(source))
        except Refusal as refusal:
            refusals.append(refusal)
    return found
