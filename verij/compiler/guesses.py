"""What the compiler assumes about a model. Every guess is checked; one that fails is widened, never kept."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from verij.checker.symbols import ClassSymbol
from verij.checker.types import ArrayType, ClassType, Type
from verij.compiler.cells import is_plain
from verij.errors import LimitReached
from verij.limits import watch
from verij.program.expressions import Expr
from verij.program.graph import Outgrow

FIRST_CAPACITY = 4
_POOL_SHARE = 4  # the pool's code grows with the square of its size, so it gets this part of the capacity limit
_MAX_COMMIT_FAILURES = 3


class Content:
    """What the places of one family have been seen to hold."""

    def __init__(self) -> None:
        self.sample: Expr | None = None  # of a primitive: its only value, unless it varies
        self.varies = False
        self.fixed: set[int | str] = set()  # of a reference: null, pinned cells and strings
        self.classes: set[Type] = set()  # and the classes of other objects
        self.surprises = 0  # how many compilations have added a pinned cell
        self.capacity = 0  # of a size


class Guess(NamedTuple):
    """What an `Outgrow` node says was wrong."""

    kind: str
    subject: Hashable
    name: str = ""  # for messages
    size: int = 0  # of a tree, in objects


class Guesses:
    def __init__(self) -> None:
        self.contents: defaultdict[Hashable, Content] = defaultdict(Content)
        self.loose: set[Hashable] = set()  # families of places in the constructor's objects that steps change
        self.pooled: set[Type] = set()  # classes whose objects may be shared
        self.pool_size = 2
        self.depths: defaultdict[Hashable, int] = defaultdict(lambda: 1)  # how deep a class nests under a place
        self.bounds: defaultdict[Hashable, int] = defaultdict(lambda: FIRST_CAPACITY)  # turns, recursion, lengths
        self.disabled: set[Hashable] = set()  # places in the source where a short cut has failed
        self.branching: set[Hashable] = set()  # methods that call themselves twice, so that depth is costly
        self.repeated: set[Hashable] = set()  # loops that unrolling does not bring to an end
        self.library_statics: dict[ClassSymbol, None] = {}  # library classes that need initialising
        self._commit_failures: defaultdict[Hashable, int] = defaultdict(int)
        self._constructed: object = None
        self._pinned: object = None

    def forget_renumbered(self, constructed: object) -> None:
        """Families are named by cell numbers, which hold only while the constructor compiles to the same cells."""
        if constructed != self._constructed:
            self._constructed = constructed
            for by_family in (self.contents, self.loose, self.depths):
                by_family.clear()

    def forget_pinned(self, pinned: object) -> None:
        """A place may have been seen to hold a pinned object that no longer is one."""
        if pinned != self._pinned:
            self._pinned = pinned
            for content in self.contents.values():
                content.fixed, content.surprises = set(), 0

    def widen(self, node: Outgrow) -> None:
        guess, limit = node.guess, watch().limits.capacity
        assert isinstance(guess, Guess)
        subject = guess.subject

        def grown(size: int, factor: float, what: str, limit: int = limit) -> int:
            if size >= limit:
                remedy = "bound it in the model, or raise --max-capacity"
                raise LimitReached("capacity-limit", what.format(guess.name, limit), node.at, remedy)
            return min(max(int(size * factor), size + 2), limit)

        match guess.kind:
            case "capacity":
                content = self.contents[subject]
                content.capacity = grown(content.capacity, 2, "{} grows beyond {} elements")
            case "pool":
                self.pool_size = grown(
                    self.pool_size, 1.5, "the shared objects of {} grow beyond {}", limit // _POOL_SHARE
                )
            case "depth" | "tree":
                assert isinstance(subject, tuple)
                type_ = _type(subject[1])
                if guess.kind == "depth":
                    self.depths[subject] = grown(self.depths[subject], 1.5, "{} grows beyond {} nested objects")
                elif is_plain(type_):  # in the pool, equal values would differ by being shared
                    grown(guess.size, 2, "{} needs room for more than {} nested values")
                    self.depths[subject] += 1
                else:
                    self.pooled.add(type_)
            case "shared":
                self.pooled.add(_type(subject))
            case "turns":
                self.bounds[subject] = grown(self.bounds[subject], 2, "{}this loop creates objects for over {} turns")
            case "length":
                self.bounds[subject] = grown(self.bounds[subject], 2, "{}this array is longer than {} elements")
            case "recursion":
                factor = 1 if subject in self.branching else 2
                self.bounds[subject] = grown(self.bounds[subject], factor, "{} recurses more than {} deep")
            case "calls":
                message = f"calls nest more than {subject} deep, so {guess.name} may never return"
                raise LimitReached("recursion-limit", message, node.at, "check its base case, or write a loop")
            case "array":
                raise LimitReached(
                    "array-limit", f"this array has over {subject:,} elements", node.at, "make it smaller"
                )
            case "commit":
                assert isinstance(subject, tuple)
                site, type_ = subject
                self._commit_failures[type_] += 1
                self.disabled.add(site if self._commit_failures[type_] <= _MAX_COMMIT_FAILURES else type_)
            case _:
                self.disabled.add(subject)


def _type(subject: Hashable) -> Type:
    assert isinstance(subject, ClassType | ArrayType)
    return subject


class Recompile(Exception):
    """The guesses have changed in a way that outdates what has been compiled."""
