"""Gives one formula its verdict, and the evidence for it."""

import gc
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from verij.diagrams.portable import StoredSet
from verij.errors import LimitReached, Refusal, Source, did_you_mean
from verij.logic.contexts import Context, Contexts, events_in, is_about_runs
from verij.logic.evidence import Evidence, Explainer, has_evidence, is_invariant, shortest_form
from verij.logic.formulas import Filter, Formula, asks_for_number
from verij.logic.reading import Property
from verij.markov.bounds import Undecided
from verij.model import Model
from verij.program.labels import constant_names, may_note
from verij.simulation.playback import Playback
from verij.simulation.replay import replayed
from verij.simulation.starvation import neglected_choice
from verij.simulation.trace import Choice, Trace

if TYPE_CHECKING:
    from verij.analyses.measuring import Measurement


@dataclass
class Verdict:
    name: str
    formula: str
    holds: bool | None  # None for a number, and for what is undecided
    trace: Trace | None = None  # a counterexample, a witness, or the likeliest path
    failing_initial_states: int = 0
    impossible_premise: str = ""  # of an implication that holds vacuously
    neglected: Choice | None = None  # a value that a counterexample's loop could always take, and never does
    unknown_events: dict[str, str] = field(default_factory=dict)  # that no step has, each with a suggestion
    measurement: Measurement | None = None  # the number asked for, or the one that a threshold is about
    undecided: str = ""  # why there is no answer
    likelihood: float | None = None  # the decimal logarithm of the probability of a trace that is the likeliest path
    is_refuting: bool = False  # whether that path breaks the formula inside P


class Judge:
    def __init__(
        self,
        model: Model,
        allowed: StoredSet | None,
        contexts: Contexts,
        fairness: list[Source],
        explains: bool = False,
    ) -> None:
        self._model, self._allowed, self._contexts = model, allowed, contexts
        self._fairness, self._explains = fairness, explains

    def verdict(self, name: str, text: str, property_: Property) -> Verdict:
        verdict = Verdict(name, text, None, unknown_events=self._unknown_events(property_.formula))
        try:
            self._settle(verdict, property_)
            return verdict
        except Undecided as undecided:
            return Verdict(name, text, None, undecided=undecided.reason)
        except LimitReached as limit:
            if limit.diagnostics[0].code != "memory-limit" or not self._contexts.do_without_matrix():
                raise
        gc.collect()
        return self.verdict(name, text, property_)

    def _settle(self, verdict: Verdict, property_: Property) -> None:
        formula = property_.formula
        context = self._contexts.of(formula)
        labeller, graph = context.labeller, context.labeller.graph
        if is_about_runs(formula) and self._fairness and graph.initial - labeller.fair:
            conditions = " and ".join(each.text for each in self._fairness)
            message = f"an initial state has no run on which {conditions} can hold infinitely often"
            raise Refusal("no-fair-run", message, remedy="weaken the fairness conditions")
        failing = None if asks_for_number(formula) else labeller.failing_initial(formula)
        if labeller.numerics:
            self._measure(verdict, formula, context)
        if failing is None:
            return
        verdict.holds = not failing
        if isinstance(formula, Filter):  # it says the same in all states
            return
        verdict.failing_initial_states = graph.count(failing)
        if verdict.holds:
            verdict.impossible_premise = self._impossible_premise(property_)
        if not verdict.trace and (failing or has_evidence(formula, True)):
            explainer = Explainer(labeller, is_shortest=bool(failing) and is_invariant(formula))
            self._replay(verdict, context, explainer.explain(formula, verdict.holds, failing or graph.initial))

    def _measure(self, verdict: Verdict, formula: Formula, context: Context) -> None:
        from verij.analyses.measuring import Measurer

        measures = context.labeller.measures
        measurer = Measurer(measures, Playback(self._model, self._allowed, context.step))
        if asks_for_number(formula):
            verdict.measurement = measurer.measured(formula)
            verdict.undecided = "" if verdict.measurement.is_precise() else "no method could bring the bounds closer"
        else:
            verdict.measurement = measurer.behind(formula)
        if self._explains:
            from verij.analyses.explaining import likeliest_path

            if path := likeliest_path(measures, formula):
                verdict.likelihood, verdict.is_refuting = path.logarithm, path.refutes
                self._replay(verdict, context, Evidence(path.states))

    def _replay(self, verdict: Verdict, context: Context, evidence: Evidence) -> None:
        step = context.step
        states, loop = shortest_form(evidence, len(step.state), len(step.labels))
        playback = Playback(self._model, self._allowed, step)
        verdict.trace = replayed(playback, context.space, states, loop)
        if verdict.holds is False and loop is not None:
            visited = [state[: len(step.state)] for state in states[loop:-1]]
            verdict.neglected = neglected_choice(playback, visited, verdict.trace.all_steps[loop + 1 :])

    def _impossible_premise(self, property_: Property) -> str:
        for text, possibility in property_.premises:
            with suppress(Undecided):
                if not self._contexts.of(possibility).labeller.holds_initially_somewhere(possibility):
                    return text
        return ""

    def _unknown_events(self, formula: Formula) -> dict[str, str]:
        step = self._model.compilation().step
        unknown = [event for event in events_in([formula]) if not may_note(step, "event", event)]
        return {event: did_you_mean(event, constant_names(step, "event")) for event in unknown}
