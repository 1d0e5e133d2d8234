"""What the probabilistic analyses may ask of an engine."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple, Protocol

from verij.checker.tree import Routine
from verij.errors import Position, Refusal
from verij.markov.bounds import Bounds, Vector
from verij.program.expressions import Slot
from verij.program.graph import Program
from verij.space import Graph, Move, StateSet


class Part(Enum):
    """Of amounts of either sign: what counts of those above zero, and of the magnitudes of those below."""

    NET = 1, -1
    GAIN = 1, 0
    LOSS = 0, 1
    SIZE = 1, 1


class Reward[V: Vector](NamedTuple):
    """That of the steps with a name, or an amount for each visit to a state."""

    name: str | None = None
    amounts: V | None = None


class Equations[S: StateSet, V: Vector](NamedTuple):
    """In the unknown states, the value is the reward of a step plus the best expected value after it.

    Only schedulers that leave those states with probability 1, and never into a forbidden one, count.
    """

    unknown: S
    is_max: bool
    known: V | None = None  # the values elsewhere, which are not negative, and 0 in the unknown states
    reward: Reward[V] | None = None
    can_linger: bool = False  # whether there may be other schedulers
    forbidden: S | None = None


class Forecast[V: Vector](NamedTuple):
    final: V  # the distribution after the steps
    visits: V  # expected before that
    error: float  # relative


class Key[S: StateSet, V: Vector](NamedTuple):
    """All that an iteration depends on."""

    kind: object
    sets: tuple[S, ...] = ()
    vectors: tuple[V, ...] = ()


class Process[S: StateSet, V: Vector](Protocol):
    """A Markov chain, or a decision process. In continuous time, steps are those of the embedded chain."""

    recent: list[tuple[Key[S, V], Any]]  # where the last iterations have got to

    @property
    def graph(self) -> Graph[S]: ...
    @property
    def has_choices(self) -> bool: ...
    @property
    def is_continuous(self) -> bool: ...

    @property
    def rates(self) -> V:
        """In continuous time, the sum of each state's race."""

    @property
    def rounding(self) -> float:
        """The relative error of a step."""

    def error_after(self, steps: int, source: V | str | None) -> float:
        """The relative error of so many steps that start from these values or earn them, or earn the named reward."""

    def may_underflow(self, steps: int) -> bool: ...

    def cornered(self, targets: S) -> S:
        """The states from which one step may lead to the targets, whatever the scheduler."""

    def unavoidable(self, targets: S, within: S) -> S:
        """The states from which the targets may be reached, whatever the scheduler."""

    def ensurable(self, targets: S, within: S) -> S:
        """The states from which some scheduler reaches the targets with probability 1."""

    def product(self, moves: Sequence[Move[S]], starts: S) -> Process[S, V]:
        """With an automaton that always has just one move. Its graph is an `Extension`."""

    def lumped(self, sets: Sequence[S], values: V | None) -> Lumped[S, V]:
        """A process that behaves alike as far as these and the rewards tell: a much smaller one, or else this one."""

    def narrowed(self, states: S) -> Lumped[S, V]:
        """Where vectors have at least these states, and perhaps no others. It may have no steps."""

    def at_start(self, values: V) -> V:
        """Of a product: for each state of the process that it extends, the value in the first phase."""

    def constant(self, value: float) -> V: ...
    def where(self, states: S, inside: V | float, outside: V | float) -> V: ...
    def least(self, a: V, b: V) -> V: ...
    def greatest(self, a: V, b: V) -> V: ...
    def below(self, a: V | float, b: V | float) -> S: ...
    def span(self, values: V, states: S) -> tuple[float, float]: ...
    def total(self, values: V, states: S) -> float: ...

    def distinct(self, states: S) -> S:
        """Of those that differ only in what an extension remembers, one."""

    def lowest(self, states: S, slot: Slot) -> S:
        """Those in which the slot has its least value."""

    def quantity(self, program: Program, within: S) -> V:
        """What an observer notes as its reward; 0 in the other states."""

    def has_loss(self, name: str) -> bool:
        """Whether some step's reward of this name is negative."""

    def stepper(self, is_max: bool, name: str | None = None, part: Part = Part.NET) -> Callable[[V], V]:
        """From values to the best expected value after a step, with that step's reward."""

    def lazy_stepper(self, staying: V, jumping: V) -> Callable[[V], V]:
        """In a chain, for a step that each state takes with one probability, and leaves out with the other."""

    def forecast(self, start: S, steps: int) -> Forecast[V] | None:
        """For one state of a chain, if that is quicker than going backward for each query."""

    def solve(self, equations: Equations[S, V], precision: float) -> Bounds[V]:
        """Only the bounds in the unknown states mean anything."""

    def average(self, reward: Reward[V], is_max: bool, precision: float) -> Bounds[V]:
        """In the long run, a step or a unit of time. The amounts of states are earned by time."""


def _same[T](given: T) -> T:
    return given


class Lumped[S: StateSet, V: Vector](NamedTuple):
    process: Process[S, V]
    classes: Callable[[S], S] = _same  # those that meet a set
    members: Callable[[S], S] = _same
    of_classes: Callable[[V], V] = _same
    of_members: Callable[[V], V] = _same


class Numerics[S: StateSet](NamedTuple):
    process: Process[S, Any]
    precision: float  # relative
    quantity: Callable[[Process[S, Any], Routine, S], Any]  # the values of a numeric Java expression in some states
    slots: Sequence[Slot]


def not_finite(what: str, at: Position | None = None) -> Refusal:
    return Refusal("reward", f"{what} is infinite or NaN in a reachable state", at, "guard the expression with ?:")


def negative_cycle() -> Refusal:
    message = "a scheduler can stay for ever among steps with a negative reward, so the optimum may not exist"
    return Refusal("reward", message, remedy="bound the steps with C<=k, or keep gains and costs in two rewards")
