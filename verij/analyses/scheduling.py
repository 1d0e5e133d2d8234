"""An optimal scheduler for a query, checked by following it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from verij.analyses.explaining import optimal_plans, query_of
from verij.diagrams.portable import Plan
from verij.errors import LimitReached, Refusal
from verij.explicit.process import ListedProcess
from verij.explicit.space import ExplicitSpace
from verij.logic.formulas import Expectation, Formula, Probability
from verij.logic.measures import FINEST, Measures
from verij.markov.bounds import Bounds
from verij.model import Model
from verij.space import Ranks
from verij.sparse.graphs import Mask
from verij.strategies.supervisor import Supervisor, supervisor_of


def scheduled_query(formulas: list[Formula]) -> Probability | Expectation:
    queries = [query for query in map(query_of, formulas) if query and query.is_max is not None]
    if len(queries) != 1:
        message = f"a scheduler is optimal for one query with min, max or a threshold, but there are {len(queries)}"
        raise Refusal("scheduler", message, remedy="give one, as in -p 'Pmax=? [F done]'")
    return queries[0]


def checked_scheduler(
    model: Model, measures: Measures[Mask, Any], query: Probability | Expectation, follow: Callable[[Supervisor], Any]
) -> Supervisor:
    """`follow` gives the measures of the model under a scheduler."""
    process = cast(ListedProcess, measures.process)
    for precision in (max(measures.precision * 1e-4, FINEST), FINEST):
        scheduler = _scheduler(model, process, optimal_plans(measures, query, precision), query)
        claimed, given = (_initially(each, query, precision) for each in (measures, follow(scheduler)))
        slack = measures.precision * (np.abs(claimed.low) if claimed.size is None else claimed.size)
        with np.errstate(invalid="ignore"):
            if (
                (given.low == claimed.high)
                | (np.maximum(given.high - claimed.low, claimed.high - given.low) <= slack + 1e-270)
            ).all():
                return scheduler
    raise LimitReached("precision-limit", "no scheduler could be shown to give this value", remedy="raise --precision")


def _initially(measures: Measures[Mask, Any], query: Formula, precision: float) -> Bounds[Any]:
    """For the initial states, in the order of their fields' values."""
    process = cast(ListedProcess, measures.process)
    numbers = process.graph.initial.numbers
    columns = [process.store.column(slot, numbers) for slot in process.store.packing.slots]
    order = numbers[np.lexsort(columns)] if columns else numbers
    return measures.values(query, process.graph.initial, precision).mapped(lambda each: each[order])


def _scheduler(
    model: Model, process: ListedProcess, plans: dict[int, Plan], query: Probability | Expectation
) -> Supervisor:
    places = {plan: place for place, plan in enumerate(dict.fromkeys(plans.values()))}
    graph, numbers = process.graph, np.zeros(len(process.origins), np.int64)
    numbers[list(plans)] = [places[plan] for plan in plans.values()]
    bits = [Mask(numbers >> bit & 1 == 1) for bit in range((len(places) - 1).bit_length())]
    space = ExplicitSpace(
        process.store, graph.initial, graph.states, graph.initial - graph.initial, lambda _: graph.steps
    )
    ranks = Ranks(graph.mask(np.array(list(plans))), bits, len(places) - 1)
    return replace(supervisor_of(model, {"formula": query.at.source.text}, space, ranks), plans=list(places))
