"""Gives each formula the least graph that it needs: the model's own, or one that remembers labels or the past."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from verij.logic.formulas import (
    Exists,
    Formula,
    Happened,
    Least,
    Measured,
    Not,
    Possibly,
    Previous,
    Since,
    Until,
    is_simple,
    needs_values,
    subformulas,
)
from verij.logic.grounds import Ground, Grounds
from verij.logic.history import with_history
from verij.logic.labeller import Labeller, reachability_goal
from verij.program.graph import Choose, Program
from verij.program.labels import fair_elements, labelled
from verij.space import Space


class Context(NamedTuple):
    labeller: Labeller[Any]
    step: Program  # whose labels follow the model's state in the labeller's states
    space: Space[Any]  # for replaying


def events_in(formulas: Iterable[Formula]) -> list[str]:
    parts = (part for formula in formulas for part in subformulas(formula))
    return list(dict.fromkeys(part.event for part in parts if isinstance(part, Happened)))


def is_about_runs(formula: Formula) -> bool:
    """Whether fairness applies to it. A bare condition is about all runs."""
    kinds = {type(part) for part in subformulas(formula)}
    return Exists in kinds or not any(issubclass(each, Least | Possibly | Measured) for each in kinds)


def needs_search(formula: Formula) -> bool:
    """Whether it follows the model's steps, even if it holds. An invariant does not; numbers have a matrix."""
    parts = list(subformulas(formula))
    if any(isinstance(part, Measured) for part in parts):
        return False
    searches = sum(isinstance(part, Exists | Possibly | Previous | Since | Happened) for part in parts)
    return searches > bool(isinstance(formula, Not) and reachability_goal(formula.operand))


def _needs_endless_runs(formula: Formula) -> bool:
    paths = (part.operand for part in subformulas(formula) if isinstance(part, Exists))
    return any(
        not is_simple(path) or (isinstance(path, Not) and isinstance(path.operand, Until) and path.operand.high is None)
        for path in paths
    )


class Contexts:
    def __init__(self, grounds: Grounds, formulas: Sequence[Formula], fairness: Sequence[Formula]) -> None:
        self._grounds, self._fairness = grounds, fairness
        self._events = events_in([*formulas, *fairness])
        self._needs_values = any(map(needs_values, formulas))
        self._step = grounds.plain.explored.model.compilation().step
        self._chooses_fairly = any(isinstance(node, Choose) and node.is_fair for node in self._step.nodes)
        self._made: dict[Hashable, Context] = {}

    def of(self, formula: Formula) -> Context:
        is_fair = is_about_runs(formula)
        fairness = tuple(self._fairness) if is_fair else ()
        # Any start of a run can go on to one that neglects nobody, so that alone matters only to endless ones.
        counts_turns = is_fair and self._chooses_fairly and bool(fairness or _needs_endless_runs(formula))
        parts, ground = [part for each in (formula, *fairness) for part in subformulas(each)], self._grounds.plain
        if any(isinstance(part, Measured) for part in parts):
            remembers = counts_turns or any(isinstance(part, Happened | Previous | Since) for part in parts)
            ground = self._grounds.for_numbers(self._needs_values, remembers)
        labeller, step, space = self._context(ground, fairness, counts_turns, bool(events_in([formula, *fairness])))
        return Context(with_history(labeller, [formula]), step, space)

    def do_without_matrix(self) -> bool:
        self._made.clear()
        return self._grounds.do_without_matrix()

    def _context(self, ground: Ground, fairness: tuple[Formula, ...], counts_turns: bool, has_events: bool) -> Context:
        key = ground, fairness, counts_turns, has_events
        if key not in self._made:
            labeller, step = Labeller(ground.graph, ground.leaf, (), ground.numerics), self._step
            turns: list[Any] = []
            if counts_turns or has_events:
                events, elements = self._events * has_events, fair_elements(step) if counts_turns else []
                labeller, step, turns = self._labelled(ground, labeller, events, elements)
            labeller = with_history(labeller.under(turns), fairness)
            conditions = list(map(labeller.under(()).states, fairness))
            self._made[key] = Context(labeller.under([*labeller.constraints, *conditions]), step, ground.explored.space)
        return self._made[key]

    def _labelled(
        self, ground: Ground, labeller: Labeller[Any], events: list[str], elements: list[Hashable]
    ) -> tuple[Labeller[Any], Program, list[Any]]:
        """With a constraint for each element: it was chosen last, or is not available."""
        step = labelled(self._step, events, elements)
        if not step.labels:  # it never ends, so nothing ever happens
            return labeller, self._step, []
        extension, process = ground.labelled(step)
        having = {event: extension.remembering([1], place) for place, event in enumerate(events)}
        taken = [extension.remembering([place], len(events)) for place in range(1, len(elements) + 1)]
        turns = [each | (extension.states - extension.pre(each)) for each in taken]

        def own(leaf: Formula) -> Any:
            return having[leaf.event] if isinstance(leaf, Happened) else None

        return labeller.extended(extension, own, process), step, turns
