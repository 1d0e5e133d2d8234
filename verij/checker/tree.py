"""The typed tree: names are resolved, conversions are explicit, and sugar is gone."""

from dataclasses import dataclass

from verij.checker.symbols import ClassSymbol, Field, Local, Method
from verij.checker.types import ArrayType, Type
from verij.errors import Position
from verij.frozen import frozen
from verij.program.expressions import Expr


@frozen
class Expression:
    at: Position
    type: Type


@frozen
class Statement:
    at: Position


class Label:
    """A place to jump to: the end of a statement, a method or a switch expression."""


@frozen
class Constant(Expression):
    value: Expr | str


@frozen
class Read(Expression):
    local: Local


@frozen
class FieldRead(Expression):
    target: Expression | None  # None for a static field
    field: Field


@frozen
class ElementRead(Expression):
    array: Expression
    index: Expression


Place = Read | FieldRead | ElementRead


@frozen
class Assign(Expression):
    """With `old`, a compound assignment: `value` reads the place's old value from that variable."""

    place: Place
    value: Expression
    old: Local | None = None
    yields_old: bool = False


@frozen
class Operation(Expression):
    """An operator of the table, on operands of one sort."""

    name: str
    operands: tuple[Expression, ...]


@frozen
class Conditional(Expression):
    """Also `&&` and `||`."""

    condition: Expression
    then: Expression
    otherwise: Expression


@frozen
class Builtin(Expression):
    """ "length" and "clone" of an array, "same" for `==` on references, and "join" for `+` on strings."""

    name: str
    operands: tuple[Expression, ...]


@frozen
class Call(Expression):
    method: Method
    receiver: Expression | None
    arguments: tuple[Expression, ...]
    is_virtual: bool = False


@frozen
class New(Expression):
    symbol: ClassSymbol
    presets: tuple[tuple[Field, Expression], ...]  # hidden fields, which are set before the constructor runs
    constructor: Method | None
    arguments: tuple[Expression, ...]


@frozen
class NewArray(Expression):
    array_type: ArrayType
    lengths: tuple[Expression, ...]


@frozen
class ArrayLiteral(Expression):
    array_type: ArrayType
    elements: tuple[Expression, ...]


@frozen
class Cast(Expression):
    operand: Expression


@frozen
class InstanceOf(Expression):
    operand: Expression
    tested: Type
    binding: Local | None


@frozen
class Valued(Expression):
    """The value with which the body jumps to the label."""

    label: Label
    body: Statement


@frozen
class Sequence(Expression):
    """Evaluates `first` for its effects only."""

    first: Expression
    then: Expression


@frozen
class Block(Statement):
    statements: tuple[Statement, ...]
    serials: tuple[int, ...] = ()  # for each statement, the number that `Local.last_use` compares with


@frozen
class Declare(Statement):
    local: Local
    value: Expression | None


@frozen
class Evaluate(Statement):
    expression: Expression


@frozen
class If(Statement):
    condition: Expression
    then: Statement
    otherwise: Statement | None


@frozen
class Loop(Statement):
    condition: Expression
    body: Statement
    update: Statement
    tests_first: bool


@frozen
class ForEach(Statement):
    element: Local
    collection: Expression
    body: Statement


@frozen
class Labelled(Statement):
    label: Label
    body: Statement


@dataclass(eq=False, repr=False)
class JumpValue:
    """Mutable, because a switch expression's type is known only after all its results."""

    expression: Expression


@frozen
class Jump(Statement):
    """`break`, `continue`, `return` or `yield`."""

    label: Label
    value: JumpValue | None = None


@frozen
class Arm:
    keys: tuple[int, ...]
    is_default: bool
    body: Block  # falls through to the next arm


@frozen
class Switch(Statement):
    selector: Expression  # an int
    arms: tuple[Arm, ...]
    is_exhaustive: bool  # whether the keys cover every value


@frozen
class Throw(Statement):
    exception: Expression


@frozen
class Routine:
    this: Local | None
    parameters: tuple[Local, ...]
    end: Label
    body: Statement
