"""The control-flow graph of a step. A node names its successors by their index in `Program.nodes`."""

from collections.abc import Hashable
from enum import Enum
from functools import cached_property

from verij.errors import Position
from verij.frozen import frozen
from verij.program.expressions import TRUE, Expr, Slot
from verij.program.text import Shown, Text, text_expressions

# One value for each state slot; a double as its bits.
State = tuple[int, ...]


class Chooser(Enum):
    ENVIRONMENT = "environment"
    CONTROLLER = "controller"
    CHANCE = "chance"
    RACE = "race"


@frozen
class Node:
    next: tuple[int, ...]

    def reads(self) -> list[Expr]:
        return []


@frozen
class Assign(Node):
    """All values are computed before any slot changes."""

    values: dict[Slot, Expr]

    def reads(self) -> list[Expr]:
        return list(self.values.values())


@frozen
class Branch(Node):
    """Goes to the successor at the selector's place among the keys, or else to the last, which has no key."""

    selector: Expr
    keys: tuple[int, ...]

    def reads(self) -> list[Expr]:
        return [self.selector]


@frozen
class Question:
    """How a choice is put to a person."""

    label: Text
    is_boolean: bool = False
    element: Shown | None = None  # for a choice from a collection, what the chosen index selects


@frozen
class Choose(Node):
    """Goes on once for each value from `low` to `high` at which `possible` holds.

    With a double slot it draws a real number: uniformly, or from the standard normal if the bounds are infinite.
    """

    slot: Slot
    low: Expr
    high: Expr
    possible: Expr  # may read `slot`
    weight: Expr | None  # of the value in `slot`, for chance that is not uniform
    chooser: Chooser
    at: Position
    question: Question | None
    is_fair: bool = False
    fair_elements: tuple[Hashable, ...] | None = None  # what each value stands for, if that never changes

    @property
    def is_chance(self) -> bool:
        return self.chooser in (Chooser.CHANCE, Chooser.RACE)

    def reads(self) -> list[Expr]:
        found = [self.low, self.high, self.possible, *filter(None, [self.weight])]
        if self.question:
            found += text_expressions((*self.question.label, *filter(None, [self.question.element])))
        return found


@frozen
class Repeat(Node):
    """The way back to the head of a loop that was not unrolled. Every cycle passes one."""

    at: Position


@frozen
class Note(Node):
    """Something that a step says without changing the state, if `condition` holds."""

    kind: str  # "event", "reward", "print", "line" or the name of a drawing call
    condition: Expr
    texts: tuple[Text, ...]
    numbers: tuple[Expr, ...]
    at: Position

    def reads(self) -> list[Expr]:
        return [self.condition, *self.numbers, *(expr for text in self.texts for expr in text_expressions(text))]


@frozen
class Done(Node):
    """The state slots hold the next state."""

    labels: tuple[Slot, ...] = ()  # temporaries that tell what the step did

    def reads(self) -> list[Expr]:
        return list(self.labels)


@frozen
class Drop(Node):
    """A failed `assume`."""


@frozen
class Stop(Node):
    """An end that exploration must report."""

    at: Position


@frozen
class Fail(Stop):
    """An error of the model."""

    exception: str
    message: Text

    def reads(self) -> list[Expr]:
        return text_expressions(self.message)


@frozen
class Refuse(Stop):
    """Something outside the subset, which only matters if it is reached."""

    what: str
    remedy: str


@frozen
class Outgrow(Stop):
    """The compiler guessed too small a heap or too few turns: compile again with a larger guess."""

    guess: Hashable


class Outgrown(Exception):
    """An execution reached these nodes."""

    def __init__(self, *nodes: Outgrow) -> None:
        self.nodes = nodes


@frozen
class Program:
    """Starts at node 0. Successors come later in `nodes`, except that of a `Repeat`."""

    nodes: tuple[Node, ...]
    state: tuple[Slot, ...]
    temporaries: tuple[frozenset[Slot], ...]  # for each node, those whose value may still be read
    stale: tuple[frozenset[Slot], ...]  # for each node, the state slots whose value will not be

    def is_live(self, slot: Slot, node: int) -> bool:
        return slot not in self.stale[node] if slot in self.state_index else slot in self.temporaries[node]

    def live(self, node: int) -> list[Slot]:
        temporaries = sorted(self.temporaries[node], key=self.index.__getitem__)
        return [slot for slot in self.state if slot not in self.stale[node]] + temporaries

    @cached_property
    def state_index(self) -> dict[Slot, int]:
        return {slot: index for index, slot in enumerate(self.state)}

    @cached_property
    def index(self) -> dict[Slot, int]:
        """A number for each slot, the state's first."""
        found = dict(self.state_index)
        for node in self.nodes:
            for slot in written(node):
                found.setdefault(slot, len(found))
        return found

    @cached_property
    def labels(self) -> tuple[Slot, ...]:
        return next((node.labels for node in self.nodes if isinstance(node, Done)), ())

    @cached_property
    def tearable(self) -> frozenset[Choose]:
        """The chance choices after which an execution can be dropped."""
        if not any(isinstance(node, Choose) and node.is_chance for node in self.nodes):
            return frozenset()
        dropping: set[int] = set()
        count = -1
        while count < (count := len(dropping)):
            for index, node in reversed(list(enumerate(self.nodes))):
                if _may_drop(node) or not dropping.isdisjoint(node.next):
                    dropping.add(index)
        return frozenset(n for n in self.nodes if isinstance(n, Choose) and n.is_chance and n.next[0] in dropping)

    @cached_property
    def can_drop(self) -> bool:
        return any(map(_may_drop, self.nodes))

    def has(self, kind: type[Node]) -> bool:
        return any(isinstance(node, kind) for node in self.nodes)


def _may_drop(node: Node) -> bool:
    if isinstance(node, Choose):
        return node.chooser is not Chooser.CHANCE and (node.possible is not TRUE or node.low.high > node.high.low)
    return isinstance(node, Drop)


def written(node: Node) -> tuple[Slot, ...]:
    return tuple(node.values) if isinstance(node, Assign) else (node.slot,) if isinstance(node, Choose) else ()
