"""Formulas, reduced to few operators."""

from collections.abc import Iterator
from functools import cached_property

from verij.checker.tree import Routine
from verij.frozen import frozen


@frozen
class Formula:
    @property
    def parts(self) -> "tuple[Formula, ...]":
        return ()

    @cached_property
    def is_state_formula(self) -> bool:
        """Whether its truth does not depend on how a run goes on."""
        return isinstance(self, Exists) or (
            not isinstance(self, Next | Until) and all([part.is_state_formula for part in self.parts])  # noqa: C419
        )

    @cached_property
    def free_variables(self) -> "frozenset[Variable]":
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
