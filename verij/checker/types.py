"""Java's types and the relations between them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from verij.frozen import frozen
from verij.program.operators import Sort

if TYPE_CHECKING:
    from verij.checker.symbols import ClassSymbol

OBJECT = "java.lang.Object"


@frozen
class Primitive:
    name: str
    sort: Sort
    rank: int  # a numeric type widens to those of higher rank; 0 for boolean
    box: str

    def __str__(self) -> str:
        return self.name


@frozen
class Special:
    name: str

    def __str__(self) -> str:
        return self.name


class ClassType(NamedTuple):
    symbol: ClassSymbol
    arguments: tuple[Type, ...] = ()

    def __str__(self) -> str:
        return self.symbol.name + (f"<{', '.join(map(str, self.arguments))}>" if self.arguments else "")


class ArrayType(NamedTuple):
    element: Type

    def __str__(self) -> str:
        return f"{self.element}[]"


class Wildcard(NamedTuple):
    bound: Type
    is_upper: bool

    def __str__(self) -> str:
        return f"? {'extends' if self.is_upper else 'super'} {self.bound}"


class TypeVariable:
    def __init__(self, name: str) -> None:
        self.name = name
        self.bounds: list[Type] = []  # never empty once declared; they may mention the variable itself

    def __str__(self) -> str:
        return self.name


Type = Primitive | Special | ClassType | ArrayType | Wildcard | TypeVariable

BOOLEAN = Primitive("boolean", Sort.BOOL, 0, "Boolean")
BYTE = Primitive("byte", Sort.INT, 1, "Byte")
SHORT = Primitive("short", Sort.INT, 2, "Short")
CHAR = Primitive("char", Sort.INT, 2, "Character")
INT = Primitive("int", Sort.INT, 3, "Integer")
LONG = Primitive("long", Sort.LONG, 4, "Long")
FLOAT = Primitive("float", Sort.DOUBLE, 5, "Float")
DOUBLE = Primitive("double", Sort.DOUBLE, 6, "Double")
PRIMITIVES = {each.name: each for each in (BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE)}
_UNBOXED = {f"java.lang.{each.box}": each for each in PRIMITIVES.values()}

VOID = Special("void")
NULL = Special("null")
UNKNOWN = Special("?")  # a type argument that nothing constrains; it agrees with every reference type
BROKEN = Special("<error>")  # of a variable whose declaration has been refused


def sort_of(type_: Type) -> Sort:
    return type_.sort if isinstance(type_, Primitive) else Sort.REF


def qualified_name(erased: Type) -> str:
    if isinstance(erased, ArrayType):
        return f"{qualified_name(erased.element)}[]"
    return erased.symbol.qualified_name if isinstance(erased, ClassType) else str(erased)


def is_reference(type_: Type) -> bool:
    return not isinstance(type_, Primitive) and type_ is not VOID


def is_class(type_: Type, qualified_name: str) -> bool:
    return isinstance(type_, ClassType) and type_.symbol.qualified_name == qualified_name


def upper_bound(type_: Type) -> Type:
    while isinstance(type_, TypeVariable | Wildcard):
        type_ = type_.bound if isinstance(type_, Wildcard) else type_.bounds[0]
    return type_


def unboxed(type_: Type) -> Primitive | None:
    type_ = upper_bound(type_)
    if isinstance(type_, ClassType):
        return _UNBOXED.get(type_.symbol.qualified_name)
    return type_ if isinstance(type_, Primitive) else None


def erasure(type_: Type) -> Type:
    type_ = upper_bound(type_)
    if isinstance(type_, ArrayType):
        return ArrayType(erasure(type_.element))
    return ClassType(type_.symbol) if isinstance(type_, ClassType) and type_.arguments else type_


def substitute(type_: Type, bindings: Mapping[TypeVariable, Type]) -> Type:
    match type_:
        case TypeVariable():
            return bindings.get(type_, type_)
        case ClassType() if type_.arguments:
            return ClassType(type_.symbol, tuple([substitute(each, bindings) for each in type_.arguments]))
        case ArrayType():
            return ArrayType(substitute(type_.element, bindings))
        case Wildcard():
            return Wildcard(substitute(type_.bound, bindings), type_.is_upper)
    return type_


def bindings_of(type_: ClassType) -> dict[TypeVariable, Type]:
    """A wildcard counts as its bound: javac's capture rules reject more programs, but change no meaning."""
    arguments = type_.arguments or [UNKNOWN] * len(type_.symbol.type_parameters)
    return {
        parameter: argument.bound if isinstance(argument, Wildcard) else argument
        for parameter, argument in zip(type_.symbol.type_parameters, arguments, strict=True)
    }


def supertypes(type_: Type) -> list[ClassType]:
    """The type itself, its superclasses, then its interfaces; Object last."""
    if isinstance(type_, TypeVariable):
        return [each for bound in type_.bounds for each in supertypes(bound)]
    if not isinstance(type_, ClassType):
        return []
    if not type_.symbol.type_parameters:
        return list(type_.symbol.ancestors.values())
    bindings = bindings_of(type_)
    return [
        ClassType(ancestor.symbol, tuple([substitute(each, bindings) for each in ancestor.arguments]))
        for ancestor in type_.symbol.ancestors.values()
    ]


def as_super(type_: Type, symbol: ClassSymbol) -> ClassType | None:
    if isinstance(type_, ClassType) and type_.symbol is symbol:
        return type_
    return next((each for each in supertypes(type_) if each.symbol is symbol), None)


def is_subtype(sub: Type, sup: Type) -> bool:
    if sub == sup:
        return True
    if isinstance(sub, Primitive) and isinstance(sup, Primitive):
        return 0 < sub.rank < sup.rank and sup is not CHAR
    if not (is_reference(sub) and is_reference(sup)):
        return False
    if sub is NULL or sub is UNKNOWN or sup is UNKNOWN or is_class(sup, OBJECT):
        return True
    if isinstance(sub, TypeVariable):
        return any(is_subtype(bound, sup) for bound in sub.bounds)
    if isinstance(sub, ArrayType) and isinstance(sup, ArrayType):
        return is_reference(sub.element) and is_subtype(sub.element, sup.element)
    view = as_super(sub, sup.symbol) if isinstance(sup, ClassType) else None
    if view is None or not isinstance(sup, ClassType):
        return False
    return not (view.arguments and sup.arguments) or all(map(_may_agree, view.arguments, sup.arguments, strict=False))


def _may_agree(a: Type, b: Type) -> bool:
    """Type arguments only have to be related, since inference here is simpler than javac's."""
    a, b = erasure(a), erasure(b)
    return is_subtype(a, b) or is_subtype(b, a)


def is_castable(source: Type, target: Type) -> bool:
    source, target = erasure(source), erasure(target)
    if is_subtype(source, target) or is_subtype(target, source):
        return True
    if isinstance(source, ArrayType) and isinstance(target, ArrayType):
        return is_reference(source.element) and is_castable(source.element, target.element)
    if not (isinstance(source, ClassType) and isinstance(target, ClassType)):
        return False
    pairs = ((source.symbol, target.symbol), (target.symbol, source.symbol))
    return any(one.kind == "interface" and not other.is_final for one, other in pairs)


def common_supertype(types: Sequence[Type], top: ClassType) -> Type:
    known = [each for each in types if each is not NULL and each is not UNKNOWN]
    if not known:
        return types[0]
    shared = [each for each in (*known, *supertypes(known[0])) if all(is_subtype(one, each) for one in known)]
    # Java would intersect them all; the model's own types are the ones whose methods get called.
    own = [each for each in shared if not (isinstance(each, ClassType) and each.symbol.is_library)]
    return shared[0] if shared and shared[0] in known else (own or shared or [top])[0]


def promoted(*types: Primitive) -> Primitive:
    return max(INT, *types, key=lambda each: each.rank)
