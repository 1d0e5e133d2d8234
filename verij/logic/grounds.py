"""What formulas are evaluated on: the explored space itself, or a process with its probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from verij.checker.tree import Routine
from verij.diagrams.portable import StoredRanks
from verij.engines import Explored
from verij.limits import watch
from verij.logic.formulas import INIT, Atom, Formula, Happened
from verij.markov.process import Numerics, Process
from verij.program.graph import Outgrown, Program
from verij.program.passes import bare
from verij.space import Extension, Graph, Space

if TYPE_CHECKING:
    from verij.explicit.listing import Listing
    from verij.symbolic.space import SymbolicSpace

BYTES_A_STATE = 200  # about the least that sparse numerics need


class Ground:
    def __init__(self, explored: Explored, process: Process[Any, Any] | None = None, precision: float = 0) -> None:
        self.explored = explored
        self.graph: Graph[Any] = process.graph if process else explored.space
        slots = explored.model.compilation().step.state
        self.numerics = Numerics(process, precision, self._quantity, slots) if process else None
        self._atoms: dict[Routine, tuple[Any, Any]] = {}  # where each has been evaluated, and where it holds
        self._last_quantity: tuple[Any, Routine, Any, Any] | None = None  # a sweep over time asks for it again

    def labelled(self, step: Program) -> tuple[Extension[Any], Process[Any, Any] | None]:
        return self.explored.space.labelled(bare(step)), None

    def leaf(self, formula: Formula, within: Any) -> Any:
        if isinstance(formula, Happened):
            return within - within
        if not isinstance(formula, Atom):
            return within & (self.graph.initial if formula is INIT else self.explored.space.deadlocks)
        evaluated, holding = self._atoms.get(formula.routine) or (within - within,) * 2
        if rest := within - evaluated:
            holding |= self.explored.satisfying(formula.routine, rest)
            self._atoms[formula.routine] = evaluated | rest, holding
        return within & holding

    def _quantity(self, process: Process[Any, Any], routine: Routine, within: Any) -> Any:
        model, last = self.explored.model, self._last_quantity
        if last and last[0] is process and last[1] is routine and not (within - last[2] or last[2] - within):
            return last[3]
        while True:
            try:
                self._last_quantity = process, routine, within, process.quantity(model.quantity(routine), within)
                return self._last_quantity[3]
            except Outgrown as outgrown:
                model.widen_observers(outgrown)


class ListedGround(Ground):
    def __init__(self, explored: Explored, listing: Listing, precision: float) -> None:
        # The listing has what atoms and replaying ask of a space.
        super().__init__(replace(explored, space=cast(Space[Any], listing)), listing.process, precision)
        self._listing = listing

    def labelled(self, step: Program) -> tuple[Extension[Any], Process[Any, Any] | None]:
        process = self._listing.labelled(step)
        return cast(Extension[Any], process.graph), process


class Wishes(NamedTuple):
    rewards: Sequence[str]
    precision: float
    explains: bool = False
    keeps_trails: bool = False


class Grounds:
    """Each is made when a formula first needs it, and then serves all."""

    def __init__(self, explored: Explored, supervisor: StoredRanks | None, wishes: Wishes) -> None:
        self._explored, self._supervisor, self._wishes = explored, supervisor, wishes
        self._is_scheduled = bool(supervisor and supervisor.plans)
        self._is_too_large = self._may_do_without = False

    @cached_property
    def plain(self) -> Ground:
        return self._listed if self._is_scheduled else Ground(self._explored)

    def for_numbers(self, needs_values: bool, remembers: bool) -> Ground:
        """Diagrams serve if the graph tells all that is asked, or if no sparse matrix fits."""
        space = self._explored.space
        fits = not self._is_too_large and space.count(space.states) * BYTES_A_STATE < watch().memory
        needs_list = remembers or self._supervisor or self._wishes.explains or self._wishes.keeps_trails
        self._may_do_without = self._explored.engine == "symbolic" and not needs_list
        if self._may_do_without and not (fits and needs_values):
            self._may_do_without = False
            return self._diagrams
        return self._listed

    def do_without_matrix(self) -> bool:
        """After memory has run out: whether there is another way for the last formula."""
        vars(self).pop("_listed", None)
        can_try_again, self._is_too_large, self._may_do_without = self._may_do_without, True, False
        return can_try_again

    @cached_property
    def _diagrams(self) -> Ground:
        from verij.symbolic.process import Steps, SymbolicProcess

        explored, space = self._explored, cast("SymbolicSpace", self._explored.space)
        steps = Steps(space, explored.model.compilation().step, self._wishes.rewards, explored.kind == "ctmc")
        return Ground(explored, SymbolicProcess(steps, space, explored.has_choices), self._wishes.precision)

    @cached_property
    def _listed(self) -> Ground:
        from verij.explicit.listing import Listing

        explored = self._explored
        step, is_continuous = explored.model.compilation().step, explored.kind == "ctmc"
        kinds, wishes = (explored.has_choices and not self._is_scheduled, is_continuous), self._wishes
        with watch().meanwhile("listing the states"):
            listing = Listing(explored.space, step, wishes.rewards, *kinds, self._supervisor, wishes.keeps_trails)
        return ListedGround(explored, listing, self._wishes.precision)
