"""Checks formulas, on the model or on its closed loop with a supervisor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from verij.analyses.errors import error_trace
from verij.checker.model import Quoted
from verij.diagrams.portable import StoredSet
from verij.engines import Explored, explore
from verij.errors import Refusal, Source, did_you_mean
from verij.limits import watch
from verij.logic.contexts import Contexts, events_in, is_about_runs
from verij.logic.evidence import Explainer, has_evidence, is_invariant, shortest_form
from verij.logic.formulas import DEADLOCK, TRUE, Atom, Exists, Formula, Not, Until, subformulas
from verij.logic.reading import Property, read_fairness, read_property
from verij.model import Model
from verij.program.labels import constant_events, may_have_event
from verij.simulation.playback import Playback
from verij.simulation.replay import replayed
from verij.simulation.starvation import neglected_choice
from verij.simulation.trace import Choice, Trace
from verij.synthesis.supervisor import Supervisor, closed_loop

T = TypeVar("T")
_NO_DEADLOCK = Property(Not(Exists(Until(TRUE, DEADLOCK))), [])


@dataclass
class Verdict:
    name: str
    formula: str
    holds: bool
    trace: Trace | None = None  # a counterexample, or a witness
    failing_initial_states: int = 0
    impossible_premise: str = ""  # of an implication that holds vacuously
    neglected: Choice | None = None  # a value that a counterexample's loop could always take, and never does
    unknown_events: dict[str, str] = field(default_factory=dict)  # that no step has, each with a suggestion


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
        for atom in (each for formula in everything for each in subformulas(formula) if isinstance(each, Atom)):
            model.condition(atom.routine)  # refuses side effects before any long work
        explored, allowed = (
            closed_loop(model, supervisor, engine, notes) if supervisor else (explore(model, engine, notes=notes), None)
        )
        if error := error_trace(explored):
            return CheckResult(explored.engine, error)
        space = explored.space
        result = CheckResult(explored.engine, None, space.count(space.states), space.count(space.initial))
        fair = _Judge(explored, allowed, Contexts(explored, everything, constraints), conditions)
        unfair = _Judge(explored, allowed, Contexts(explored, [], []), [])
        for name, text, each in wanted:
            watch().begin(
                f"checking {name}", lambda: f"{result.states:,} states, {len(result.verdicts)} of {len(wanted)} done"
            )
            result.verdicts.append((unfair if each is _NO_DEADLOCK else fair).verdict(name, text, each))
        return result

    return model.attempt(work)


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
        formula = property_.formula
        labeller, step = self._contexts.of(formula)
        graph = labeller.graph
        if is_about_runs(formula) and self._fairness and graph.initial - labeller.fair:
            conditions = " and ".join(each.text for each in self._fairness)
            message = f"an initial state has no run on which {conditions} can hold infinitely often"
            raise Refusal("no-fair-run", message, remedy="weaken the fairness conditions")
        failing = labeller.failing_initial(formula)
        verdict = Verdict(name, text, not failing, failing_initial_states=graph.count(failing))
        verdict.unknown_events = self._unknown_events(formula)
        if verdict.holds:
            verdict.impossible_premise = self._impossible_premise(property_)
        if failing or has_evidence(formula, True):
            explainer = Explainer(labeller, is_shortest=bool(failing) and is_invariant(formula))
            evidence = explainer.explain(formula, verdict.holds, failing or graph.initial)
            states, loop = shortest_form(evidence, len(step.state), len(step.labels))
            playback = Playback(self._explored.model, self._allowed, step)
            verdict.trace = replayed(playback, self._explored.space, states, loop)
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
        unknown = [event for event in events_in([formula]) if not may_have_event(step, event)]
        return {event: did_you_mean(event, sorted(constant_events(step))) for event in unknown}
