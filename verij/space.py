"""What an analysis may ask of an engine."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import NamedTuple, Protocol, Self

from verij.diagrams.portable import CodedSet, StoredRanks, StoredSet
from verij.errors import LimitReached, Position, Refusal, unsupported
from verij.frozen import frozen
from verij.limits import watch
from verij.program.expressions import Expr
from verij.program.graph import Choose, Chooser, Fail, Node, Outgrow, Outgrown, Program, Refuse, Repeat, State
from verij.program.operators import DOUBLE, REF, from_bits

# A set of states, given by a program that is dropped outside it, or by a diagram.
Region = Program | StoredSet
# The least and greatest value known for each family of slots, and perhaps for single slots.
Ranges = dict[object, tuple[int, int]]


class StateSet(Protocol):
    def __and__(self, other: Self) -> Self: ...
    def __or__(self, other: Self) -> Self: ...
    def __sub__(self, other: Self) -> Self: ...
    def __bool__(self) -> bool: ...


class Force(Enum):
    """Who must be able to bring a step into a set."""

    ANYONE = "some execution gets there"
    NOBODY = "every execution gets there"
    ENVIRONMENT = "it gets there or fails, whatever the controller chooses"
    CONTROLLER = "it gets there without failing, whatever the environment and chance choose"


class Ranks[S: StateSet](NamedTuple):
    """A number for each of some states: how far a player is from what it wants. Any other state is infinitely far."""

    states: S
    bits: Sequence[S] = ()  # the states in whose rank each bit is set, the least significant first
    greatest: int = 0

    def followed_by(self, layer: S) -> Ranks[S]:
        """With a new greatest rank, for states that have none yet."""
        rank = self.greatest + 1
        bits = [*self.bits, *[layer - layer] * (rank.bit_length() - len(self.bits))]
        return Ranks(
            self.states | layer, [each | layer if rank >> i & 1 else each for i, each in enumerate(bits)], rank
        )

    def among(self, states: S) -> Ranks[S]:
        return Ranks(self.states & states, [each & states for each in self.bits], self.greatest)


@frozen
class Task:
    """What to explore."""

    start: Program
    step: Program
    ranges: Ranges
    within: Region | None = None  # states outside it are reached, but not left
    goes_past_errors: bool = False
    passed: frozenset[Node] = frozenset()  # some nodes that steps are known to reach
    needs_edges: bool = False  # whether searches will follow, so that an engine had better keep the steps


@frozen
class Failure:
    """An error of the model: a `Fail`, or a chance `Choose` that loses only some of its outcomes."""

    node: Fail | Choose
    state: State | None  # None in the constructor


class RegionFails(Exception):
    """The program of a region throws in a state."""

    def __init__(self, program: Program, state: State) -> None:
        super().__init__(program, state)
        self.program, self.state = program, state


class Decisions(NamedTuple):
    """What a supervisor allows in steps from some states."""

    step: Program
    sources: CodedSet
    # For each of the controller's nodes, the allowed points and values, over its live slots and its own. A table is
    # right at the points that such a step can get to under supervision, and for values between the choice's bounds.
    tables: dict[int, CodedSet]


class Move[S: StateSet](NamedTuple):
    """An edge of an automaton that runs beside the model: it may be taken as the model leaves one of these states."""

    source: int
    guard: S
    target: int


class Graph[S: StateSet](Protocol):
    """States that are all reachable, and the steps between them."""

    @property
    def initial(self) -> S: ...
    @property
    def states(self) -> S: ...

    def pre(self, targets: S) -> S:
        """The states with a successor among the targets."""

    def post(self, sources: S) -> S: ...

    def attractor(self, targets: S, within: S, force: Force) -> S:
        """The targets, and the states from which they can be forced without leaving `within` before."""

    def path(self, sources: S, within: S, targets: S, is_shortest: bool = True) -> list[State] | None:
        """All its states but the last are in `within`. It is a shortest one if it must be, or if that is cheap."""

    def farthest(self, sources: S, within: S) -> S:
        """States of `within` that are as many steps away as any."""

    def product(self, moves: Sequence[Move[S]], starts: S) -> Extension[S]:
        """Remembers the phase of an automaton that starts in phase 0. A state without a move has no successor."""

    def count(self, states: S) -> int: ...
    def pick(self, states: S) -> State: ...
    def only(self, state: State) -> S: ...


class Extension[S: StateSet](Graph[S], Protocol):
    """Its states are those of another graph, each followed by some numbers that the run so far has left."""

    def lifted(self, states: S) -> S: ...
    def lowered(self, states: S) -> S: ...

    def remembering(self, values: Iterable[int], place: int = 0) -> S:
        """The states in which the number at this place among the added ones is one of the values."""


class Space[S: StateSet](Graph[S], Protocol):
    """The explored states. A deadlock is its own successor.

    A closed loop is a space whose steps lack some values of the controller's choices, and nothing else. Each point of
    a step, which is a node with the values of its live slots, has a distance:

    - at `Done`, the rank of the next state, or infinity if it has none (for `supervised`, winning states have rank 0);
    - at `Fail`, and at a chance choice that loses only some of its outcomes, infinity;
    - at any other choice, the least distance among its available values if it is the controller's, else the greatest.

    A value is available if some execution that takes it is not dropped, judged without the supervisor. The controller
    may take exactly the available values whose distance equals that of the choice: all of them, if that is infinite.
    So what is allowed depends on the point alone, not on the state in which the step began. Every available choice
    keeps a value, chance keeps all its outcomes with their weights, and the deadlocks are those of the model.
    """

    @property
    def deadlocks(self) -> S: ...

    @property
    def failing(self) -> S:
        """The states from which a step can end in an error, if exploration has gone past errors."""

    def satisfying(self, region: Region, within: S) -> S: ...

    def ranked(self, known: Ranks[S], within: S, force: Force, is_enough: Callable[[S], bool]) -> Ranks[S]:
        """Adds the attractor of the known states; each step that it takes to force them adds one to the greatest rank.

        It may stop early, once the states that have a rank are enough.
        """

    def supervised(self, winning: S, starts: S) -> Space[S]:
        """The closed loop from some winning states. The controller must be able to stay in `winning`."""

    def steered(self, ranks: Ranks[S]) -> Space[S]:
        """The closed loop from the initial states that have a rank. It may go on to states that have none."""

    def decisions(self, strategy: StoredRanks, sources: S) -> Decisions:
        """Not for a closed loop. Steps from the sources must have been explored, and the strategy must win them."""

    def labelled(self, step: Program) -> Extension[S]:
        """Remembers the labels that this form of the step gives: all 0 at the start, and when a deadlock repeats."""

    def coded(self, states: S, parts: Sequence[S] = ()) -> CodedSet:
        """Parts are subsets of the states. Outside the states, their diagrams may say anything."""

    def extremes(self, states: S, value: Expr, where: Expr) -> tuple[float, float] | None:
        """The least and greatest value of a slot or a size, in those of the states in which a condition holds."""

    def choices(self, source: State | None, target: State | Node, step: Program) -> list[int | None] | None:
        """The values chosen in a step, or in the constructor, if the engine finds them faster than a search does.

        The target is followed by the labels of `step`. None stands for a choice whose value does not matter.
        """


class Exploration[S: StateSet](Protocol):
    """Breadth-first, and resumable, so that engines can take turns."""

    name: str
    failure: Failure | None  # one of the shallowest; exploration ends there
    reached: set[Choose | Position]  # a node for each kind of choice that steps make, and the noted lines

    @property
    def depth(self) -> int: ...

    def advance(self, until: float, may_stop_midway: bool = True) -> bool:
        """Works until about that monotonic time. True once there is nothing left. Work stopped midway is redone."""

    @property
    def counted(self) -> int:
        """The states found, as last counted."""

    def found(self) -> int: ...
    def space(self) -> Space[S]: ...


def kind_of(reached: set[Choose | Position]) -> str:
    choices = {node.chooser: node for node in reached if isinstance(node, Choose)}
    free = choices.get(Chooser.ENVIRONMENT) or choices.get(Chooser.CONTROLLER)
    if Chooser.RACE in choices and free:
        remedy = "make it with weighted or flip, or give each alternative a rate"
        raise Refusal("model-kind", "a model with race cannot also make a free choice", free.at, remedy)
    return "ctmc" if Chooser.RACE in choices else "ts" if Chooser.CHANCE not in choices else "mdp" if free else "dtmc"


def raise_if_unanswerable(stops: Sequence[Node]) -> None:
    """Of the ends that executions have reached, those that are not the model's fault come first."""
    if outgrown := [node for node in stops if isinstance(node, Outgrow)]:
        raise Outgrown(*outgrown)
    for node in stops:
        if isinstance(node, Refuse):
            raise unsupported(node.what, node.at, node.remedy)
        if isinstance(node, Choose) and node.slot.sort is DOUBLE:
            remedy = "use uniform or weighted over a few values, or run verij estimate or verij simulate"
            raise Refusal("continuous", "a choice among real numbers has too many outcomes to explore", node.at, remedy)


def first_failure(failures: Sequence[Failure]) -> Failure:
    """The same one in every engine."""
    return min(
        failures, key=lambda each: (each.node.at.source.path, *each.node.at[1:], getattr(each.node, "exception", ""))
    )


def endless_loop(node: Repeat) -> LimitReached:
    message = f"this loop may never end: one step has gone round more than {watch().limits.iterations:,} times"
    return LimitReached("iteration-limit", message, node.at, "bound the loop, or raise --max-iterations")


def too_deep(program: Program, first: State, last: State) -> LimitReached:
    def distance(index: int) -> float:
        slot, values = program.state[index], (first[index], last[index])
        start, end = map(from_bits, values) if slot.sort is DOUBLE else values
        return 0 if slot.sort is REF else abs(end - start)

    return keeps_growing(program.state[max(range(len(first)), key=distance)].name)


def keeps_growing(field: str) -> LimitReached:
    message = f"new states still appear after {watch().limits.depth:,} steps, and {field} keeps growing"
    return LimitReached("depth-limit", message, remedy=f"bound {field} in the model, or raise --max-depth")
