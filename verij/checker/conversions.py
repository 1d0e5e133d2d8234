"""Java's implicit and explicit conversions (JLS 5), and the typing of its operators (JLS 15)."""

from dataclasses import replace

from verij.checker import tree, types
from verij.checker.context import Context
from verij.checker.types import BOOLEAN, BYTE, CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, ClassType, Primitive, Type
from verij.errors import Position, Refusal
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr, const
from verij.program.operators import Sort
from verij.program.text import java_text

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem"}
_BITWISE = {"&": "and", "|": "or", "^": "xor"}
_SHIFTS = {"<<": "shl", ">>": "shr", ">>>": "ushr"}
STRING = "java.lang.String"


def constant_value(expression: tree.Expression) -> Expr | None:
    """The value of a constant expression of primitive type."""
    is_primitive = isinstance(expression, tree.Constant) and isinstance(expression.type, Primitive)
    return (
        expression.value
        if is_primitive and isinstance(expression, tree.Constant) and isinstance(expression.value, Expr)
        else None
    )


def operation(at: Position, type_: Type, name: str, *operands: tree.Expression) -> tree.Expression:
    values = [value for value in map(constant_value, operands) if value is not None]
    if len(values) < len(operands) or (
        name in ("div", "rem") and values[1].sort is not Sort.DOUBLE and not values[1].value
    ):
        return tree.Operation(at, type_, name, operands)
    return tree.Constant(at, type_, build.apply(name, *values))


def negation(operand: tree.Expression) -> tree.Expression:
    return operation(operand.at, BOOLEAN, "not", operand)


def conditional(at: Position, type_: Type, *parts: tree.Expression) -> tree.Expression:
    condition, then, otherwise = parts
    if all(isinstance(part, tree.Constant) for part in parts):
        return replace(then if constant_value(condition) is TRUE else otherwise, type=type_)
    return tree.Conditional(at, type_, condition, then, otherwise)


def primitive_cast(value: tree.Expression, target: Primitive) -> tree.Expression:
    source, at = value.type, value.at
    assert isinstance(source, Primitive)
    if source is target:
        return value
    if target in (BYTE, SHORT, CHAR):
        return operation(at, target, target.name, primitive_cast(value, INT))
    if target is FLOAT or source.sort is not target.sort:
        return operation(at, target, target.name, value)
    return replace(value, type=target)


class Conversions(Context):
    def boxed(self, type_: Type) -> Type:
        return self.library(type_.box) if isinstance(type_, Primitive) else type_

    def box(self, value: tree.Expression) -> tree.Expression:
        if not isinstance(value.type, Primitive):
            return value
        box = self.library(value.type.box)
        return tree.New(value.at, box, box.symbol, ((box.symbol.fields["value"], value),), None, ())

    def unbox(self, value: tree.Expression) -> tree.Expression:
        primitive = types.unboxed(value.type)
        if primitive is None or primitive is value.type:
            return value
        return tree.FieldRead(value.at, primitive, value, self.library(primitive.box).symbol.fields["value"])

    def is_convertible(self, source: Type, target: Type, with_boxing: bool = True) -> bool:
        if types.is_subtype(source, target):
            return True
        if isinstance(target, Primitive):
            return with_boxing and types.is_subtype(types.unboxed(source) or source, target)
        return with_boxing and isinstance(source, Primitive) and types.is_subtype(self.boxed(source), target)

    def convert(self, value: tree.Expression, target: Type) -> tree.Expression:
        """As in an assignment."""
        narrow = types.unboxed(target)
        if narrow in (BYTE, SHORT, CHAR) and narrow and _fits(value, narrow):
            value = primitive_cast(value, narrow)
        if value.type is types.VOID or not self.is_convertible(value.type, target):
            is_numeric = all(each and each.rank for each in (narrow, types.unboxed(value.type)))
            remedy = f"cast it: ({narrow}) ..." if is_numeric else "change one of the two types"
            raise Refusal("type", f"expected {target}, but this is {value.type}", value.at, remedy)
        return primitive_cast(self.unbox(value), target) if isinstance(target, Primitive) else self.box(value)

    def cast(self, value: tree.Expression, target: Type, at: Position) -> tree.Expression:
        source = types.unboxed(value.type)
        if isinstance(target, Primitive):
            if source and (source is BOOLEAN) == (target is BOOLEAN):
                return primitive_cast(self.unbox(value), target)
            if not source and types.is_castable(value.type, self.boxed(target)):
                return self.unbox(tree.Cast(at, self.boxed(target), value))
        elif types.is_castable(self.boxed(value.type), target):
            return value if value.type == target else tree.Cast(at, target, self.box(value))
        raise Refusal("type", f"{value.type} cannot be cast to {target}", at, "convert it with an expression")

    def as_declared(self, value: tree.Expression, declared: Type) -> tree.Expression:
        """Adds the cast that javac puts behind a generic field or result."""
        if types.is_subtype(types.erasure(declared), types.erasure(value.type)) or declared is types.VOID:
            return value
        return tree.Cast(value.at, value.type, value)

    def unary(self, operator: str, operand: tree.Expression, at: Position) -> tree.Expression:
        source = types.unboxed(operand.type)
        if operator == "!" and source is BOOLEAN:
            return negation(self.unbox(operand))
        if operator == "!" or not source or source is BOOLEAN or (operator == "~" and source.sort is Sort.DOUBLE):
            raise Refusal(
                "type", f"{operator} does not apply to {operand.type}", at, "check the operand and the brackets"
            )
        type_ = types.promoted(source)
        operand = self.convert(operand, type_)
        if operator == "+":
            return operand
        if type_.sort is Sort.DOUBLE:
            return operation(at, type_, "neg", operand)
        first = tree.Constant(at, type_, const(type_.sort, 0 if operator == "-" else -1))
        return operation(at, type_, "sub", first, operand)

    def binary(self, operator: str, left: tree.Expression, right: tree.Expression, at: Position) -> tree.Expression:
        a, b = types.unboxed(left.type), types.unboxed(right.type)
        are_references = types.is_reference(left.type) and types.is_reference(right.type)
        if operator == "!=":
            return negation(self.binary("==", left, right, at))
        if operator == "==" and are_references and types.is_castable(left.type, right.type):
            return tree.Builtin(at, BOOLEAN, "same", (left, right))
        if operator == "+" and any(types.is_class(each.type, STRING) for each in (left, right)):
            return self._join(left, right, at)
        found = None
        if a is BOOLEAN and b is BOOLEAN:
            found = _logical(operator, self.unbox(left), self.unbox(right), at)
        elif a and b and a.rank and b.rank and not (operator == "==" and are_references):
            found = _numeric(operator, self.unbox(left), self.unbox(right), at)
        if found is None:
            message = f"{operator} does not apply to {left.type} and {right.type}"
            raise Refusal("type", message, at, "check the operands and the brackets")
        return found

    def _join(self, left: tree.Expression, right: tree.Expression, at: Position) -> tree.Expression:
        string = self.library(STRING)
        if isinstance(left, tree.Constant) and isinstance(right, tree.Constant):
            return tree.Constant(at, string, _constant_text(left) + _constant_text(right))
        return tree.Builtin(at, string, "join", (self.shown(left), self.shown(right)))

    def shown(self, value: tree.Expression) -> tree.Expression:
        """A primitive or a string, for joining."""
        if value.type is types.VOID:
            raise Refusal("type", "this call has no result to show", value.at, "call it in a statement of its own")
        if isinstance(value.type, Primitive) or types.is_class(value.type, STRING):
            return value
        string = self.library(STRING)
        (value_of,) = string.symbol.methods["valueOf"]
        return tree.Call(value.at, string, value_of, None, (value,))

    def common_type(self, values: list[tree.Expression], expected: Type | None) -> Type:
        """The type of a conditional or a switch expression with these results (JLS 15.25)."""
        if all(value.type == values[0].type for value in values):
            return values[0].type
        primitives = [each for each in (types.unboxed(value.type) for value in values) if each]
        if len(primitives) == len(values) and len({each is BOOLEAN for each in primitives}) == 1:
            for candidate in (BOOLEAN, BYTE, SHORT, CHAR):
                fitting = [
                    types.is_subtype(p, candidate) or (p is INT and _fits(v, candidate))
                    for p, v in zip(primitives, values, strict=True)
                ]
                if candidate in primitives and all(fitting):
                    return candidate
            return types.promoted(*primitives)
        top: ClassType = self.library(types.OBJECT)
        return expected or types.common_supertype([self.boxed(value.type) for value in values], top)


def _fits(value: tree.Expression, target: Primitive) -> bool:
    known = constant_value(value)
    return bool(known and known.sort is Sort.INT and target.rank and build.apply(target.name, known) is known)


def _constant_text(constant: tree.Constant) -> str:
    if isinstance(constant.value, str):
        return constant.value
    return "null" if constant.type is types.NULL else java_text(constant.value.value, str(constant.type))


def _logical(operator: str, left: tree.Expression, right: tree.Expression, at: Position) -> tree.Expression | None:
    if operator == "&&":
        return conditional(at, BOOLEAN, left, right, tree.Constant(at, BOOLEAN, FALSE))
    if operator == "||":
        return conditional(at, BOOLEAN, left, tree.Constant(at, BOOLEAN, TRUE), right)
    name = "eq" if operator == "==" else _BITWISE.get(operator)
    return operation(at, BOOLEAN, name, left, right) if name else None


def _numeric(operator: str, left: tree.Expression, right: tree.Expression, at: Position) -> tree.Expression | None:
    assert isinstance(left.type, Primitive) and isinstance(right.type, Primitive)
    type_ = types.promoted(left.type, right.type)
    if type_ in (FLOAT, DOUBLE) and (operator in _SHIFTS or operator in _BITWISE):
        return None
    if operator in _SHIFTS:
        type_ = LONG if left.type is LONG else INT
    left, right = primitive_cast(left, type_), primitive_cast(right, type_)
    if name := {"==": "eq", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}.get(operator):
        return operation(at, BOOLEAN, name, left, right)
    if not (name := (_ARITHMETIC | _BITWISE | _SHIFTS).get(operator)):
        return None
    result = operation(at, type_, name, left, right)
    return operation(at, FLOAT, "float", result) if type_ is FLOAT else result
