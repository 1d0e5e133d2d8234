"""Formulas, reduced to few operators."""

from collections.abc import Iterator

from verij.checker.tree import Routine
from verij.frozen import frozen


@frozen
class Formula:
    def parts(self) -> "tuple[Formula, ...]":
        return ()


@frozen
class Atom(Formula):
    """A Java expression."""

    routine: Routine


@frozen
class Builtin(Formula):
    name: str  # "true", "init" or "deadlock"


@frozen
class Not(Formula):
    operand: Formula

    def parts(self) -> tuple[Formula, ...]:
        return (self.operand,)


@frozen
class And(Formula):
    """The right side is only evaluated where the left holds."""

    left: Formula
    right: Formula

    def parts(self) -> tuple[Formula, ...]:
        return self.left, self.right


@frozen
class Next(Formula):
    operand: Formula

    def parts(self) -> tuple[Formula, ...]:
        return (self.operand,)


@frozen
class Until(Formula):
    """`right` holds after `low` to `high` steps, and `left` until then."""

    left: Formula
    right: Formula
    low: int = 0
    high: int | None = None

    def parts(self) -> tuple[Formula, ...]:
        return self.left, self.right


@frozen
class Exists(Formula):
    """On some fair run."""

    path: Formula

    def parts(self) -> tuple[Formula, ...]:
        return (self.path,)


TRUE = Builtin("true")


def negated(formula: Formula) -> Formula:
    return formula.operand if isinstance(formula, Not) else Not(formula)


def either(left: Formula, right: Formula) -> Formula:
    return Not(And(negated(left), negated(right)))


def always(path: Formula) -> Formula:
    """On all fair runs."""
    return Not(Exists(negated(path)))


def is_state_formula(formula: Formula) -> bool:
    return isinstance(formula, Exists) or (
        not isinstance(formula, Next | Until) and all(map(is_state_formula, formula.parts()))
    )


def subformulas(formula: Formula) -> Iterator[Formula]:
    seen, stack = {formula}, [formula]
    while stack:
        yield (current := stack.pop())
        stack += [part for part in current.parts() if part not in seen]
        seen.update(current.parts())
