"""Formulas, reduced to few operators."""

from collections.abc import Iterator
from functools import cached_property

from verij.checker.tree import Routine
from verij.errors import Position
from verij.frozen import frozen


@frozen
class Formula:
    @property
    def parts(self) -> tuple[Formula, ...]:
        return ()

    @cached_property
    def is_state_formula(self) -> bool:
        """Whether its truth does not depend on how a run goes on."""
        return isinstance(self, Exists | Measured) or (
            not isinstance(self, Next | Until) and all([part.is_state_formula for part in self.parts])  # noqa: C419
        )

    @cached_property
    def free_variables(self) -> frozenset[Variable]:
        found = frozenset([self] if isinstance(self, Variable) else []).union(*[p.free_variables for p in self.parts])
        return found - {self.variable} if isinstance(self, Least) else found


@frozen
class _Unary(Formula):
    operand: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.operand,)


@frozen
class _Binary(Formula):
    left: Formula
    right: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.left, self.right


@frozen
class Atom(Formula):
    """A Java expression."""

    routine: Routine


@frozen
class Builtin(Formula):
    name: str


@frozen
class Happened(Formula):
    """The step that led here had this event."""

    event: str


@frozen
class Not(_Unary):
    pass


@frozen
class And(_Binary):
    """The right side is only evaluated where the left holds."""


@frozen
class Next(_Unary):
    pass


@frozen
class Until(_Binary):
    """`right` holds after `low` to `high` steps, and `left` until then."""

    low: int = 0
    high: int | None = None


@frozen
class Exists(_Unary):
    """On some fair run."""


@frozen
class Previous(_Unary):
    """Of a state formula; false at the start of a run."""


@frozen
class Since(_Binary):
    """Of state formulas: `right` held at most `high` steps ago, and `left` ever after."""

    high: int | None = None


@frozen
class Guess(Formula):
    """False at the start of a run, and after that as the run pleases."""


@frozen
class Variable(Formula):
    name: str


@frozen
class Least(_Unary):
    """A least fixed point."""

    variable: Variable


@frozen
class Possibly(_Unary):
    """After some real step: a deadlock has none."""


@frozen
class Measured(Formula):
    """What needs numbers: one for each state, or a truth that follows from those."""

    at: Position


@frozen
class Constant(Measured):
    value: float


@frozen
class Quantity(Measured):
    """A numeric Java expression."""

    routine: Routine


@frozen
class Probability(Measured):
    """In continuous time, the bounds of the path's untils are times, and need not be whole."""

    path: Formula
    is_max: bool | None  # None if the formula does not say

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.path,)


@frozen
class Expectation(Measured):
    reward: str | Formula  # the name of a step's, a quantity, or a condition that counts as 1
    operator: str  # F, I, C or S
    target: Formula
    time: float
    is_max: bool | None

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.target,) if isinstance(self.reward, str) else (self.reward, self.target)


@frozen
class _Operation(Measured):
    operator: str
    left: Formula
    right: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.left, self.right


@frozen
class Arithmetic(_Operation):
    pass


@frozen
class Comparison(_Operation):
    pass


@frozen
class Filter(_Operation):
    """Of `left`, over the states in which `right` holds."""


def is_number(formula: Formula) -> bool:
    if isinstance(formula, Filter):
        passes_on = formula.operator in ("first", "state", "print")
        return (
            is_number(formula.left) if passes_on else formula.operator not in ("forall", "exists", "argmin", "argmax")
        )
    return isinstance(formula, Measured) and not isinstance(formula, Comparison)


def asks_for_number(formula: Formula) -> bool:
    """As a whole property; argmin then gives the least value along with its states."""
    return is_number(formula) or (isinstance(formula, Filter) and formula.operator in ("argmin", "argmax"))


def is_share(formula: Formula) -> bool:
    """Whether it is S: the share of the long run in which a condition holds."""
    return isinstance(formula, Expectation) and not isinstance(formula.reward, str) and not is_number(formula.reward)


def is_qualitative(formula: Formula) -> bool:
    """Whether it compares a probability with 0 or 1."""
    if not (isinstance(formula, Comparison) and isinstance(formula.right, Constant) and formula.right.value in (0, 1)):
        return False
    return isinstance(formula.left, Probability) or is_share(formula.left)


def needs_values(formula: Formula) -> bool:
    """Whether the graph alone cannot tell it."""
    parts = list(subformulas(formula))
    settled = {each.parts[0] for each in parts if is_qualitative(each) and not is_share(each.parts[0])}
    return any(isinstance(each, Probability | Expectation | Quantity) and each not in settled for each in parts)


TRUE, INIT, DEADLOCK = Builtin("true"), Builtin("init"), Builtin("deadlock")


def negated(formula: Formula) -> Formula:
    return formula.operand if isinstance(formula, Not) else Not(formula)


def either(left: Formula, right: Formula) -> Formula:
    return Not(And(negated(left), negated(right)))


def same(left: Formula, right: Formula) -> Formula:
    return either(And(left, right), And(negated(left), negated(right)))


def globally(path: Formula, low: int = 0, high: int | None = None) -> Formula:
    return Not(Until(TRUE, negated(path), low, high))


def exists(path: Formula) -> Formula:
    """Moves the quantifier inward as far as that keeps the meaning, so that most of LTL needs no automaton."""
    match path:
        case Not(operand=And() as both) if not path.is_state_formula:
            return either(exists(negated(both.left)), exists(negated(both.right)))
        case And() if path.left.is_state_formula != path.right.is_state_formula:
            return And(*(each if each.is_state_formula else exists(each) for each in path.parts))
        case Next() if not path.operand.is_state_formula:
            return Exists(Next(exists(path.operand)))
        case Not(operand=Next() as after):
            return exists(Next(negated(after.operand)))
        case Until() if path.left.is_state_formula and not path.right.is_state_formula:
            return Exists(Until(path.left, exists(path.right), path.low, path.high))
    return Exists(path)


def is_simple(path: Formula) -> bool:
    """Whether CTL has this path formula."""
    core = path.operand if isinstance(path, Not) else path
    return path.is_state_formula or (isinstance(core, Next | Until) and all(p.is_state_formula for p in core.parts))


def subformulas(formula: Formula) -> Iterator[Formula]:
    """Each once, after its own parts."""
    seen: set[Formula] = set()

    def visit(current: Formula) -> Iterator[Formula]:
        seen.add(current)
        for part in current.parts:
            yield from () if part in seen else visit(part)
        yield current

    return visit(formula)
