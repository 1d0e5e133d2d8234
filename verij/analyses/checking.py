"""Checks formulas, on the model or on its closed loop with a supervisor."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from verij.analyses.errors import error_trace
from verij.checker.model import Quoted
from verij.engines import Explored, explore
from verij.errors import Refusal, Source
from verij.limits import watch
from verij.logic.ctl import Labeller
from verij.logic.evidence import Explainer, has_evidence
from verij.logic.formulas import TRUE, Atom, Builtin, Exists, Formula, Not, Until, subformulas
from verij.logic.reading import read_formula
from verij.model import Model
from verij.program.graph import Choose
from verij.simulation.playback import Playback
from verij.simulation.replay import replayed
from verij.simulation.trace import Trace
from verij.synthesis.supervisor import Supervisor, closed_loop

_NO_DEADLOCK = Not(Exists(Until(TRUE, Builtin("deadlock"))))


@dataclass
class Verdict:
    name: str
    formula: str
    holds: bool
    trace: Trace | None  # a counterexample, or a witness


@dataclass
class CheckResult:
    engine: str
    error: Trace | None = None
    states: int = 0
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
    read = _read_all(model, [*(source for _, source in sources), *conditions])
    wanted = [(name, source.text, formula) for (name, source), formula in zip(sources, read, strict=False)]
    wanted[:0] = [] if formulas else [("noDeadlock", "AG !deadlock", _NO_DEADLOCK)]

    def work() -> CheckResult:
        for atom in (each for formula in read for each in subformulas(formula) if isinstance(each, Atom)):
            model.condition(atom.routine)  # refuses side effects before any long work
        explored, allowed = closed_loop(model, supervisor, engine) if supervisor else (explore(model, engine), None)
        if error := error_trace(explored):
            return CheckResult(explored.engine, error)
        playback = Playback(model, allowed)
        unfair = Labeller(explored.space, explored.satisfying)
        fair = _fair_labeller(explored, read[len(sources) :], conditions) if read[: len(sources)] else unfair
        result = CheckResult(explored.engine, states=explored.space.count(explored.space.states))
        for name, text, formula in wanted:
            watch().begin(
                f"checking {name}", lambda: f"{result.states:,} states, {len(result.verdicts)} of {len(wanted)} done"
            )
            holds, trace = _decide(unfair if formula is _NO_DEADLOCK else fair, formula, playback)
            result.verdicts.append(Verdict(name, text, holds, trace))
        return result

    return model.attempt(work)


def _read_all(model: Model, sources: list[Source]) -> list[Formula]:
    formulas, refusals = [], []
    for source in sources:
        try:
            formulas.append(read_formula(model.checked, source))
        except Refusal as refusal:
            refusals.append(refusal)
    if refusals:
        raise Refusal.of_all(refusals)
    return formulas


def _fair_labeller(explored: Explored, fairness: list[Formula], sources: list[Source]) -> Labeller[Any]:
    watch().begin("finding the fair runs")
    for node in explored.reached:
        if isinstance(node, Choose) and node.is_fair:
            raise Refusal(
                "logic", "checking formulas under chooseFairly is not supported", node.at, "use choose and @Fairness"
            )
    labeller = Labeller(explored.space, explored.satisfying, fairness)
    if explored.space.initial - labeller.fair:
        conditions = " and ".join(each.text for each in sources)
        message = f"an initial state has no run on which {conditions} can hold infinitely often"
        raise Refusal("no-fair-run", message, remedy="weaken the fairness conditions")
    return labeller


def _decide(labeller: Labeller[Any], formula: Formula, playback: Playback) -> tuple[bool, Trace | None]:
    failing = labeller.failing_initial(formula)
    holds = not failing
    if holds and not has_evidence(formula, True):
        return True, None
    evidence = Explainer(labeller).explain(formula, holds, labeller.space.initial if holds else failing)
    return holds, replayed(playback, labeller.space, evidence.states, evidence.loop)
