"""Gives each formula the least graph that it needs: the model's own, or one that remembers labels or the past."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from verij.checker.tree import Routine
from verij.engines import Explored
from verij.logic.formulas import (
    INIT,
    Atom,
    Exists,
    Formula,
    Happened,
    Least,
    Not,
    Possibly,
    Until,
    is_simple,
    subformulas,
)
from verij.logic.history import with_history
from verij.logic.labeller import Labeller
from verij.program.graph import Choose, Program
from verij.program.labels import fair_elements, labelled
from verij.program.passes import bare


class Context(NamedTuple):
    labeller: Labeller[Any]
    step: Program  # whose labels follow the model's state in the labeller's states


def events_in(formulas: Iterable[Formula]) -> list[str]:
    parts = (part for formula in formulas for part in subformulas(formula))
    return list(dict.fromkeys(part.event for part in parts if isinstance(part, Happened)))


def is_about_runs(formula: Formula) -> bool:
    """Whether fairness applies to it. A bare condition is about all runs."""
    kinds = {type(part) for part in subformulas(formula)}
    return Exists in kinds or kinds.isdisjoint((Least, Possibly))


def _needs_endless_runs(formula: Formula) -> bool:
    paths = (part.operand for part in subformulas(formula) if isinstance(part, Exists))
    return any(
        not is_simple(path) or (isinstance(path, Not) and isinstance(path.operand, Until) and path.operand.high is None)
        for path in paths
    )


class Contexts:
    def __init__(self, explored: Explored, formulas: Iterable[Formula], fairness: Sequence[Formula]) -> None:
        self._explored, self._fairness = explored, fairness
        self._events = events_in([*formulas, *fairness])
        self._step = explored.model.compilation().step
        self._chooses_fairly = any(isinstance(node, Choose) and node.is_fair for node in self._step.nodes)
        self._atoms: dict[Routine, tuple[Any, Any]] = {}  # where each has been evaluated, and where it holds
        self._made: dict[Hashable, Context] = {}

    def of(self, formula: Formula) -> Context:
        is_fair = is_about_runs(formula)
        fairness = tuple(self._fairness) if is_fair else ()
        # Any start of a run can go on to one that neglects nobody, so that alone matters only to endless ones.
        counts_turns = is_fair and self._chooses_fairly and bool(fairness or _needs_endless_runs(formula))
        labeller, step = self._context(fairness, counts_turns, bool(events_in([formula, *fairness])))
        return Context(with_history(labeller, [formula]), step)

    def _context(self, fairness: tuple[Formula, ...], counts_turns: bool, has_events: bool) -> Context:
        key = fairness, counts_turns, has_events
        if key not in self._made:
            labeller, step = Labeller(self._explored.space, self._leaf), self._step
            turns: list[Any] = []
            if counts_turns or has_events:
                events, elements = self._events * has_events, fair_elements(step) if counts_turns else []
                labeller, step, turns = self._labelled(labeller, events, elements)
            labeller = with_history(labeller.under(turns), fairness)
            unfair = Labeller(labeller.graph, labeller.leaves)
            conditions = [unfair.states(each) for each in fairness]
            self._made[key] = Context(labeller.under([*labeller.constraints, *conditions]), step)
        return self._made[key]

    def _labelled(
        self, labeller: Labeller[Any], events: list[str], elements: list[Hashable]
    ) -> tuple[Labeller[Any], Program, list[Any]]:
        """With a constraint for each element: it was chosen last, or is not available."""
        step, space = labelled(self._step, events, elements), self._explored.space
        if not step.labels:  # it never ends, so nothing ever happens
            return labeller, self._step, []
        extension = space.labelled(bare(step))
        having = {event: extension.remembering([1], place) for place, event in enumerate(events)}
        taken = [extension.remembering([place], len(events)) for place in range(1, len(elements) + 1)]
        turns = [each | (extension.states - extension.pre(each)) for each in taken]
        return (
            labeller.extended(extension, lambda leaf: having[leaf.event] if isinstance(leaf, Happened) else None),
            step,
            turns,
        )

    def _leaf(self, formula: Formula, within: Any) -> Any:
        space = self._explored.space
        if isinstance(formula, Happened):
            return within - within
        if not isinstance(formula, Atom):
            return within & (space.initial if formula is INIT else space.deadlocks)
        evaluated, holding = self._atoms.get(formula.routine) or (within - within,) * 2
        if rest := within - evaluated:
            holding |= self._explored.satisfying(formula.routine, rest)
            self._atoms[formula.routine] = evaluated | rest, holding
        return within & holding
