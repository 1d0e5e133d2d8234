"""Checks formulas, on the model or on its closed loop with a supervisor."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from verij.analyses.errors import error_trace
from verij.checker.model import Quoted
from verij.diagrams.portable import StoredSet
from verij.engines import Explored, explore
from verij.errors import LimitReached, Refusal, Source, did_you_mean
from verij.limits import watch
from verij.logic.contexts import Contexts, events_in, is_about_runs
from verij.logic.evidence import Explainer, has_evidence, is_invariant, shortest_form
from verij.logic.formulas import (
    DEADLOCK,
    TRUE,
    Atom,
    Exists,
    Expectation,
    Filter,
    Formula,
    Not,
    Probability,
    Quantity,
    Since,
    Until,
    negated,
    subformulas,
)
from verij.logic.grounds import Grounds
from verij.logic.reading import Property, read_fairness, read_property
from verij.markov.bounds import Undecided
from verij.model import Model
from verij.program.labels import constant_names, may_note
from verij.simulation.playback import Playback
from verij.simulation.replay import replayed
from verij.simulation.starvation import neglected_choice
from verij.simulation.trace import Choice, Trace
from verij.synthesis.supervisor import Supervisor, closed_loop

if TYPE_CHECKING:
    from verij.analyses.measuring import Measurement

T = TypeVar("T")
_NO_DEADLOCK = Property(Not(Exists(Until(TRUE, DEADLOCK))), [])


@dataclass
class Verdict:
    name: str
    formula: str
    holds: bool | None  # None for a number, and for what is undecided
    trace: Trace | None = None  # a counterexample, or a witness
    failing_initial_states: int = 0
    impossible_premise: str = ""  # of an implication that holds vacuously
    neglected: Choice | None = None  # a value that a counterexample's loop could always take, and never does
    unknown_events: dict[str, str] = field(default_factory=dict)  # that no step has, each with a suggestion
    measurement: "Measurement | None" = None  # the number asked for, or the one that a threshold is about
    undecided: str = ""  # why there is no answer


@dataclass
class CheckResult:
    engine: str
    error: Trace | None = None
    states: int = 0
    initial_states: int = 0
    verdicts: list[Verdict] = field(default_factory=list)


def annotation_source(quoted: Quoted) -> Source:
    return Source(f"the formula at {quoted.at}", quoted.text)


def check(
    model: Model,
    formulas: Sequence[str] = (),
    engine: str = "auto",
    supervisor: Supervisor | None = None,
    fairness: Sequence[str] = (),
    precision: float = 1e-6,
) -> CheckResult:
    """Without formulas: the deadlock check, then the model's own properties."""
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

    def work() -> CheckResult:
        rewards = _prepared(model, everything)
        explored, allowed = (
            closed_loop(model, supervisor, engine, notes) if supervisor else (explore(model, engine, notes=notes), None)
        )
        if error := error_trace(explored):
            return CheckResult(explored.engine, error)
        space = explored.space
        result = CheckResult(explored.engine, None, space.count(space.states), space.count(space.initial))
        if explored.kind == "ctmc":
            _refuse_counted_steps(everything)
        grounds = Grounds(explored, allowed, rewards, precision)
        fair = _Judge(explored, allowed, Contexts(grounds, everything, constraints), conditions)
        unfair = _Judge(explored, allowed, Contexts(grounds, [], []), [])
        for name, text, each in wanted:
            watch().begin(
                f"checking {name}", lambda: f"{result.states:,} states, {len(result.verdicts)} of {len(wanted)} done"
            )
            result.verdicts.append((unfair if each is _NO_DEADLOCK else fair).verdict(name, text, each))
        return result

    return model.attempt(work)


def _prepared(model: Model, formulas: Sequence[Formula]) -> list[str]:
    """Refuses side effects and unknown rewards before any long work. Returns the names of the rewards."""
    rewards, step = [], model.compilation().step
    for part in (part for formula in formulas for part in subformulas(formula)):
        if isinstance(part, Atom | Quantity):
            (model.condition if isinstance(part, Atom) else model.quantity)(part.routine)
        elif isinstance(part, Expectation) and isinstance(part.reward, str):
            rewards.append(part.reward)
            if not may_note(step, "reward", part.reward) and not model.names_reward(part.reward):
                remedy = did_you_mean(part.reward, constant_names(step, "reward"), "earn it with VeriJ.reward")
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


class _Judge:
    def __init__(
        self, explored: Explored, allowed: StoredSet | None, contexts: Contexts, fairness: list[Source]
    ) -> None:
        self._explored, self._allowed, self._contexts, self._fairness = explored, allowed, contexts, fairness

    def verdict(self, name: str, text: str, property_: Property) -> Verdict:
        try:
            return self._verdict(name, text, property_)
        except Undecided as undecided:
            return Verdict(name, text, None, undecided=undecided.reason)
        except LimitReached as limit:
            if limit.diagnostics[0].code != "memory-limit" or not self._contexts.do_without_matrix():
                raise
        gc.collect()
        return self.verdict(name, text, property_)

    def _verdict(self, name: str, text: str, property_: Property) -> Verdict:
        formula = property_.formula
        labeller, step, space = self._contexts.of(formula)
        graph = labeller.graph
        if is_about_runs(formula) and self._fairness and graph.initial - labeller.fair:
            conditions = " and ".join(each.text for each in self._fairness)
            message = f"an initial state has no run on which {conditions} can hold infinitely often"
            raise Refusal("no-fair-run", message, remedy="weaken the fairness conditions")
        verdict = Verdict(name, text, None, unknown_events=self._unknown_events(formula))
        if labeller.numerics:
            from verij.analyses.measuring import Measurer, asks_for_number

            measurer = Measurer(labeller.measures, Playback(self._explored.model, self._allowed, step))
            if asks_for_number(formula):
                verdict.measurement = measurer.measured(formula)
                verdict.undecided = "" if verdict.measurement.is_precise() else "the bounds are too far apart"
                return verdict
        failing = labeller.failing_initial(formula)
        verdict.holds, verdict.failing_initial_states = not failing, graph.count(failing)
        verdict.measurement = measurer.behind(formula) if labeller.numerics else None
        if isinstance(formula, Filter):  # it says the same in all states
            verdict.failing_initial_states = 0
            return verdict
        if verdict.holds:
            verdict.impossible_premise = self._impossible_premise(property_)
        if failing or has_evidence(formula, True):
            explainer = Explainer(labeller, is_shortest=bool(failing) and is_invariant(formula))
            evidence = explainer.explain(formula, not failing, failing or graph.initial)
            states, loop = shortest_form(evidence, len(step.state), len(step.labels))
            playback = Playback(self._explored.model, self._allowed, step)
            verdict.trace = replayed(playback, space, states, loop)
            if failing and loop is not None:
                visited = [state[: len(step.state)] for state in states[loop:-1]]
                verdict.neglected = neglected_choice(playback, visited, verdict.trace.all_steps[loop + 1 :])
        return verdict

    def _impossible_premise(self, property_: Property) -> str:
        for text, possibility in property_.premises:
            if not self._contexts.of(possibility).labeller.holds_initially_somewhere(possibility):
                return text
        return ""

    def _unknown_events(self, formula: Formula) -> dict[str, str]:
        step = self._explored.model.compilation().step
        unknown = [event for event in events_in([formula]) if not may_note(step, "event", event)]
        return {event: did_you_mean(event, constant_names(step, "event")) for event in unknown}
