"""Java's syntax, as written. Every node has a position."""

from verij.errors import Position, Source
from verij.frozen import frozen


@frozen
class Node:
    at: Position


@frozen
class TypeName(Node):
    name: str  # dotted; "?" for a wildcard without a bound
    arguments: tuple[TypeName, ...] | None = None  # empty for the diamond
    dimensions: int = 0
    variance: str = ""  # "extends" or "super" for the bound of a wildcard

    def with_dimensions(self, more: int) -> TypeName:
        return TypeName(self.at, self.name, self.arguments, self.dimensions + more, self.variance)


@frozen
class Expression(Node):
    pass


@frozen
class Statement(Node):
    pass


@frozen
class Literal(Expression):
    type: str  # a primitive's name, "String" or "null"
    value: bool | int | float | str | None


@frozen
class Name(Expression):
    name: str


@frozen
class This(Expression):
    qualifier: str = ""


@frozen
class Super(Expression):
    qualifier: str = ""


@frozen
class Parenthesised(Expression):
    inner: Expression


@frozen
class Select(Expression):
    target: Expression
    name: str


@frozen
class Index(Expression):
    array: Expression
    index: Expression


@frozen
class Call(Expression):
    target: Expression | None
    name: str  # "this" or "super" for a call of another constructor
    arguments: tuple[Expression, ...]
    type_arguments: tuple[TypeName, ...] = ()


@frozen
class New(Expression):
    type: TypeName
    arguments: tuple[Expression, ...]
    body: tuple[Member, ...] | None = None
    outer: Expression | None = None


@frozen
class ArrayInitialiser(Expression):
    elements: tuple[Expression, ...]


@frozen
class NewArray(Expression):
    type: TypeName
    lengths: tuple[Expression, ...]
    initialiser: ArrayInitialiser | None


@frozen
class Unary(Expression):
    operator: str
    operand: Expression


@frozen
class Increment(Expression):
    operator: str  # "+" or "-"
    operand: Expression
    is_postfix: bool


@frozen
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression
    short_circuits: bool = False  # a formula's & or |, should its operands be boolean


@frozen
class Assignment(Expression):
    operator: str  # empty for a plain assignment
    target: Expression
    value: Expression


@frozen
class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@frozen
class Cast(Expression):
    type: TypeName
    operand: Expression


@frozen
class InstanceOf(Expression):
    operand: Expression
    type: TypeName
    binding: str


@frozen
class Annotation(Node):
    name: str
    values: dict[str, AnnotationValue]


type AnnotationValue = Expression | Annotation | tuple[AnnotationValue, ...]


@frozen
class Modifiers:
    words: frozenset[str] = frozenset()
    annotations: tuple[Annotation, ...] = ()


@frozen
class Variable(Node):
    """A field, local, parameter or record component."""

    modifiers: Modifiers
    type: TypeName | None  # None for a lambda's inferred parameter
    name: str
    initialiser: Expression | None = None
    is_varargs: bool = False


@frozen
class Block(Statement):
    statements: tuple[Statement, ...]


@frozen
class Lambda(Expression):
    parameters: tuple[Variable, ...]
    body: Expression | Block


@frozen
class MethodReference(Expression):
    target: Expression | TypeName
    name: str


@frozen
class Case(Node):
    labels: tuple[Expression, ...]
    is_default: bool
    is_arrow: bool
    statements: tuple[Statement, ...]


@frozen
class SwitchExpression(Expression):
    selector: Expression
    cases: tuple[Case, ...]


@frozen
class Switch(Statement):
    selector: Expression
    cases: tuple[Case, ...]


@frozen
class Declaration(Statement):
    variables: tuple[Variable, ...]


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
    """`for`, `while` or `do`."""

    start: tuple[Statement, ...]
    condition: Expression | None
    update: tuple[Statement, ...]
    body: Statement
    tests_first: bool = True


@frozen
class ForEach(Statement):
    variable: Variable
    collection: Expression
    body: Statement


@frozen
class Labelled(Statement):
    label: str
    body: Statement


@frozen
class Jump(Statement):
    keyword: str  # "break" or "continue"
    label: str


@frozen
class Return(Statement):
    value: Expression | None


@frozen
class Yield(Statement):
    value: Expression


@frozen
class Throw(Statement):
    exception: Expression


@frozen
class Assert(Statement):
    condition: Expression
    message: Expression | None


@frozen
class Unsupported(Statement, Expression):
    """Valid Java outside the subset. It is refused when checked, so that it may stand in `main`."""

    what: str
    remedy: str


@frozen
class TypeParameter(Node):
    name: str
    bounds: tuple[TypeName, ...]


@frozen
class Method(Node):
    modifiers: Modifiers
    type_parameters: tuple[TypeParameter, ...]
    result: TypeName | None  # None for a constructor
    name: str
    parameters: tuple[Variable, ...] | None  # None for a record's compact constructor
    body: Block | None


@frozen
class Initialiser(Node):
    is_static: bool
    body: Block


@frozen
class EnumConstant(Node):
    name: str
    arguments: tuple[Expression, ...]
    body: tuple[Member, ...] | None


@frozen
class Class(Statement):
    modifiers: Modifiers
    kind: str  # "class", "interface", "enum", "record" or "annotation"
    name: str
    type_parameters: tuple[TypeParameter, ...] = ()
    superclass: TypeName | None = None
    interfaces: tuple[TypeName, ...] = ()
    components: tuple[Variable, ...] = ()
    members: tuple[Member, ...] = ()


Member = Variable | Method | Initialiser | EnumConstant | Class


@frozen
class Import(Node):
    name: str
    is_static: bool
    is_wildcard: bool


@frozen
class File:
    source: Source
    package: str
    imports: tuple[Import, ...]
    classes: tuple[Class, ...]
