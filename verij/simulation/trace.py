"""A recorded run. It holds no slots or nodes, so it outlives any compilation."""

from dataclasses import dataclass, field
from typing import NamedTuple

from verij.errors import Position
from verij.program.graph import Chooser
from verij.program.values import Composite, Value

Answer = bool | int | float


@dataclass(frozen=True)
class Thrown:
    """In place of the value of a watch that throws."""

    exception: str

    def __bool__(self) -> bool:
        raise TypeError(f"the watch throws {self.exception} in this state, so it is neither true nor false")


Watched = Value | Thrown


class Choice(NamedTuple):
    label: str
    value: Answer  # for a choice from a collection, the index
    shown: str  # what that index selects; otherwise empty
    chooser: Chooser
    at: Position


class Mark(NamedTuple):
    """Something in a picture, in cells from the top left."""

    x: int
    y: int
    width: int
    height: int
    colour: int  # by the order of `verij.Colour`
    text: str  # for a label; otherwise the area is filled


class Party(NamedTuple):
    """An object that takes part in traffic, or a method or enum constant that stands for a process."""

    key: str  # an object's path before the step, or a name for one that the step makes; otherwise empty
    title: str  # its name if it never has a path


class Traffic(NamedTuple):
    action: str  # on a channel "send", "lose" or "receive"; on a timer "start", "stop" or "expire"
    actor: Party
    medium: Party  # the channel or timer
    message: str  # of "send" and "lose"


@dataclass
class Step:
    """An execution of the constructor or of `transition()`. That of a deadlock, which only repeats, has no choices."""

    choices: list[Choice] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    rewards: dict[str, float] = field(default_factory=dict)
    output: str = ""
    is_deadlock: bool = False
    state: Composite | None = None  # None if it fails
    picture: list[Mark] = field(default_factory=list)
    watched: dict[str, Watched] = field(default_factory=dict)
    traffic: list[Traffic] = field(default_factory=list)
    # In a model with traffic: for each path that now has another object, that object's `Party.key`.
    origins: dict[str, str] = field(default_factory=dict)


@dataclass
class ModelError:
    exception: str
    message: str
    at: Position
    step: Step


@dataclass
class Trace:
    steps: list[Step] = field(default_factory=list)  # each leads to a state; the first is the constructor
    loop: int | None = None  # the state that `closing` leads back to
    closing: Step | None = None
    error: ModelError | None = None  # of the step after the last
    ends_in_deadlock: bool = False
    watches: list[str] = field(default_factory=list)  # their names

    @property
    def all_steps(self) -> list[Step]:
        """With the one that closes the loop or fails."""
        return self.steps + ([self.closing] if self.closing else [self.error.step] if self.error else [])
