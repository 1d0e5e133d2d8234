"""Estimates formulas from random runs."""

import random
import time
import uuid
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise

from verij.analyses.checking import annotation_source
from verij.errors import LimitReached, Position, Refusal, Source
from verij.estimation.experiment import Design, Experiment, Findings
from verij.estimation.looks import BATCH, MAX_RUNS, Accuracy, Estimate, Inquiry
from verij.estimation.questions import queries_in
from verij.estimation.statistics import Tally, enough_runs
from verij.limits import watch
from verij.logic.formulas import Comparison
from verij.logic.reading import read_property
from verij.model import Model
from verij.program.graph import Chooser
from verij.simulation.trace import Trace
from verij.strategies.supervisor import Supervisor
from verij.synthesis.closing import PartialSupervisor
from verij.workers import Workers

STEPS = 10_000  # of a run, for a formula without a bound
_LARGE_BATCH = 4 * BATCH  # once there have been as many runs
_MAX_ROUND = 1024  # batches
_WORTH_SHARING, _JOB_SECONDS = 0.1, 2.0
_experiments: dict[str, Experiment] = {}  # the latest in this process; one that is forked finds its parent's


@dataclass
class EstimateResult:
    seed: int
    confidence: float
    estimates: list[Estimate] = field(default_factory=list)
    steps: int = 0  # of all runs
    error: Trace | None = None
    drawn: set[Chooser] = field(default_factory=set)  # whose free choices were drawn uniformly
    has_drawn_start: bool = False


def estimate(
    model: Model,
    formulas: Sequence[str],
    workers: Workers,
    accuracy: Accuracy,
    seed: int | None = None,
    supervisor: Supervisor | None = None,
    is_uniform: bool = False,
    steps: int = STEPS,
) -> EstimateResult:
    """Without formulas: those of the model's own properties that runs can answer."""
    if accuracy.error and enough_runs(accuracy.error, 1 - accuracy.confidence) > MAX_RUNS:
        message = f"an error of {accuracy.error:g} needs more than {MAX_RUNS:.0e} runs"
        raise LimitReached("precision-limit", message, remedy="raise --error, or give --runs")
    if supervisor and supervisor.is_partial:
        warnings.warn(PartialSupervisor(), stacklevel=1)
    named = [(text, Source("the formula", text)) for text in formulas] or _own_properties(model)
    result = EstimateResult(random.randrange(10**6) if seed is None else seed, accuracy.confidence)
    main, sources = model.checked.symbol.qualified_name, [source for _, source in named]
    design = Design(model.checked.sources, model.defines, main, sources, supervisor, is_uniform, steps, result.seed)
    experiment = Experiment(design, model)
    inquiries = [
        Inquiry(name, source.text, formula, queries, accuracy)
        for (name, source), formula, queries in zip(named, experiment.formulas, experiment.parts, strict=True)
    ]
    model.attempt(experiment.machinery)
    _Campaign(experiment, workers, result).answer(inquiries)
    if result.drawn or result.has_drawn_start:
        _refuse_extremes(experiment)
    result.estimates = [] if result.error else [each.estimate for each in inquiries]
    return result


def _own_properties(model: Model) -> list[tuple[str, Source]]:
    found = []
    for name, quoted in model.checked.properties:
        source = annotation_source(quoted)
        formula = read_property(model.checked, source).formula
        try:
            queries_in(formula, Position(source, 1, 1))
            found.append((name, source))
        except Refusal as refusal:
            warnings.warn(f"{name} is left out: {refusal.diagnostics[0].message}", stacklevel=1)
    if not found:
        raise Refusal(
            "estimate", "there is nothing to estimate", remedy="give a formula, such as -p 'P=? [F<=10 done]'"
        )
    return found


def _refuse_extremes(experiment: Experiment) -> None:
    """A threshold is read as its extreme, unless it names the other one."""
    for formula, queries in zip(experiment.formulas, experiment.parts, strict=True):
        implied = formula.operator[0] == "<" if isinstance(formula, Comparison) else None
        for query, _ in queries:
            if query.is_max not in (None, implied):
                message = "runs whose free choices are drawn give an average, not the least or greatest value"
                raise Refusal("estimate", message, query.at, "leave out min or max, or use verij check")


class _Campaign:
    """Which runs are made, and how they are cut into batches, never depends on the workers or on time."""

    def __init__(self, experiment: Experiment, workers: Workers, result: EstimateResult) -> None:
        self._experiment, self._workers, self._result = experiment, workers, result
        self._name, self._runs = uuid.uuid4().hex, 0
        self._tallies = [Tally()] * len(experiment.queries)
        self._seconds: float | None = None  # for a batch
        _experiments.clear()
        _experiments[self._name] = experiment

    def answer(self, inquiries: Sequence[Inquiry]) -> None:
        queries = self._experiment.queries
        spans = pairwise(accumulate(map(len, self._experiment.parts), initial=0))
        waiting = {inquiry: range(*span) for inquiry, span in zip(inquiries, spans, strict=True)}
        while waiting:
            due = min(each.due for each in waiting)
            watch().begin("estimating", lambda: f"{self._runs:,} runs")
            self._run_until(due, [place for places in waiting.values() for place in places])
            if self._result.error:
                return
            for inquiry, places in list(waiting.items()):
                if inquiry.due == due and inquiry.look({queries[each].key: self._tallies[each] for each in places}):
                    del waiting[inquiry]

    def _run_until(self, due: int, places: list[int]) -> None:
        result = self._result
        while self._runs < due:
            size = BATCH if self._runs < _LARGE_BATCH else _LARGE_BATCH
            last = min(due, _LARGE_BATCH if size == BATCH else (self._runs // size + _MAX_ROUND) * size)
            cuts = [self._runs, *range((self._runs // size + 1) * size, last, size), last]
            batches = [range(*each) for each in pairwise(cuts)]
            for batch, found in zip(batches, self._findings(batches, places), strict=True):
                if found.failure:
                    result.error = self._experiment.failing_run(*found.failure)
                    return
                for place, tally in found.tallies.items():
                    self._tallies[place] += tally
                self._runs, result.steps = batch.stop, result.steps + found.steps
                result.drawn |= found.drawn
                result.has_drawn_start |= found.has_drawn_start

    def _findings(self, batches: list[range], places: list[int]) -> Iterator[Findings]:
        """In the order of the batches."""
        workers = self._workers
        while batches and not workers.is_remote and not self._is_worth_sharing(len(batches)):
            began = time.monotonic()
            yield self._experiment.findings(batches[0], places)
            batches, self._seconds = batches[1:], time.monotonic() - began
        fair_share = -(-len(batches) // (workers.count * (4 if workers.is_remote else 1)))
        size = max(min(fair_share, int(_JOB_SECONDS / (self._seconds or 0.1))), 1)
        design = self._experiment.design
        jobs = [partial(_job, self._name, design, batches[k : k + size], places) for k in range(0, len(batches), size)]
        ended, next_place = {}, 0
        for place, outcome in workers.results(jobs, replace(watch().limits, seconds=None)) if jobs else ():
            ended[place] = outcome
            while next_place in ended:
                if isinstance(outcome := ended.pop(next_place), Exception):
                    raise outcome
                yield from outcome
                next_place += 1

    def _is_worth_sharing(self, batches: int) -> bool:
        return min(self._workers.count, batches) > 1 and batches * (self._seconds or 0) > _WORTH_SHARING


def _job(name: str, design: Design, batches: list[range], places: list[int]) -> list[Findings]:
    if name not in _experiments:
        _experiments.clear()
        _experiments[name] = Experiment(design, design.model())
    return [_experiments[name].findings(each, places) for each in batches]
