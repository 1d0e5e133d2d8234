"""Gives every form of expression its type."""

from verij.checker import tree, types
from verij.checker.conversions import STRING, conditional
from verij.checker.members import MemberChecker
from verij.checker.symbols import ClassSymbol, Local
from verij.checker.types import BOOLEAN, INT, ArrayType, Type
from verij.errors import Position, Refusal, unsupported
from verij.program.expressions import FALSE, NULL, TRUE, const
from verij.syntax import nodes


class ExpressionChecker(MemberChecker):
    def expression(self, syntax: nodes.Expression, expected: Type | None = None) -> tree.Expression:
        at = syntax.at
        match syntax:
            case nodes.Name() | nodes.Select():
                found = self.classify(syntax)
                if isinstance(found, ClassSymbol):
                    raise Refusal("type", f"{found.name} is a class, not a value", at, "name one of its members")
                return found
            case nodes.Literal():
                return self._literal(syntax)
            case nodes.Call():
                call = self.call(syntax, expected)
                if syntax.name in ("get", "set") and syntax.arguments:
                    self._mark_index(syntax.arguments[0])
                return call
            case nodes.Binary():
                return self._binary(syntax)
            case nodes.Parenthesised():
                return self.expression(syntax.inner, expected)
            case nodes.This():
                return self.this(syntax)
            case nodes.Index():
                return self._element(syntax)
            case nodes.Unary():
                return self.unary(syntax.operator, self.expression(syntax.operand), at)
            case nodes.Assignment() if not syntax.operator:
                place = self._place(syntax.target)
                return tree.Assign(at, place.type, place, self.value(syntax.value, place.type))
            case nodes.Assignment():
                return self._update(syntax.target, syntax.operator, syntax.value, at, yields_old=False)
            case nodes.Increment():
                return self._update(syntax.operand, syntax.operator, nodes.Literal(at, "int", 1), at, syntax.is_postfix)
            case nodes.Conditional():
                return self._conditional(syntax, expected)
            case nodes.Cast():
                target = self.names.resolve(syntax.type)
                is_function = isinstance(syntax.operand, nodes.Lambda | nodes.MethodReference | nodes.Parenthesised)
                operand = self.expression(
                    syntax.operand, target if is_function and types.is_reference(target) else None
                )
                return self.cast(operand, target, at)
            case nodes.InstanceOf():
                return self._instance_of(syntax)
            case nodes.New():
                return self.creation(syntax, expected)
            case nodes.NewArray() | nodes.ArrayInitialiser():
                return self._array(syntax, expected)
            case nodes.Lambda() | nodes.MethodReference():
                return self.function(syntax, expected)
            case nodes.SwitchExpression():
                return self.switch_expression(syntax, expected)
            case nodes.Unsupported():
                raise unsupported(syntax.what, at, syntax.remedy)
        raise Refusal("syntax", "this is not a value", at, "super must be followed by a member")

    def value(self, syntax: nodes.Expression, target: Type) -> tree.Expression:
        return self.convert(self.expression(syntax, target), target)

    def _literal(self, syntax: nodes.Literal) -> tree.Expression:
        if isinstance(syntax.value, str):
            return tree.Constant(syntax.at, self.library(STRING), syntax.value)
        if syntax.value is None:
            return tree.Constant(syntax.at, types.NULL, NULL)
        type_ = types.PRIMITIVES[syntax.type]
        return tree.Constant(syntax.at, type_, const(type_.sort, syntax.value))

    def _binary(self, syntax: nodes.Binary) -> tree.Expression:
        left, operator = self.expression(syntax.left), syntax.operator
        if syntax.short_circuits and types.unboxed(left.type) is BOOLEAN:
            operator *= 2
        if operator not in ("&&", "||"):
            return self.binary(operator, left, self.expression(syntax.right), syntax.at)
        with self.scope(*bindings(left, operator == "&&")):
            return self.binary(operator, left, self.expression(syntax.right), syntax.at)

    def _conditional(self, syntax: nodes.Conditional, expected: Type | None) -> tree.Expression:
        condition = self.value(syntax.condition, BOOLEAN)
        arms = []
        for arm, truth in ((syntax.then, True), (syntax.otherwise, False)):
            with self.scope(*bindings(condition, truth)):
                arms.append(self.expression(arm, expected if expected and types.is_reference(expected) else None))
        type_ = self.common_type(arms, expected)
        return conditional(syntax.at, type_, condition, *(self.convert(arm, type_) for arm in arms))

    def _instance_of(self, syntax: nodes.InstanceOf) -> tree.Expression:
        operand, tested = self.expression(syntax.operand), self.names.resolve(syntax.type)
        if not (types.is_reference(tested) and types.is_castable(operand.type, tested)):
            raise Refusal("type", f"{operand.type} can never be {tested}", syntax.at, "test for a related class")
        binding = Local(syntax.binding, tested, syntax.at) if syntax.binding else None
        return tree.InstanceOf(syntax.at, BOOLEAN, operand, types.erasure(tested), binding)

    def _element(self, syntax: nodes.Index) -> tree.Expression:
        array = self.expression(syntax.array)
        if not isinstance(array.type, ArrayType):
            raise Refusal("type", f"{array.type} is not an array", syntax.at, "for a list, write .get(index)")
        self._mark_index(syntax.index)
        return tree.ElementRead(syntax.at, array.type.element, array, self.value(syntax.index, INT))

    def _mark_index(self, syntax: nodes.Expression) -> None:
        match syntax:
            case nodes.Name() if syntax.name in self.locals:
                self.locals[syntax.name].is_index = True
            case nodes.Parenthesised():
                self._mark_index(syntax.inner)
            case nodes.Binary():
                self._mark_index(syntax.left)
                self._mark_index(syntax.right)

    def _array(self, syntax: nodes.NewArray | nodes.ArrayInitialiser, expected: Type | None) -> tree.Expression:
        type_ = self.names.resolve(syntax.type) if isinstance(syntax, nodes.NewArray) else expected
        erased = type_ and types.erasure(type_)
        if not (isinstance(type_, ArrayType) and isinstance(erased, ArrayType)):
            raise Refusal(
                "type", "braces can only initialise an array", syntax.at, "declare an array type, as in int[]"
            )
        if isinstance(syntax, nodes.ArrayInitialiser):
            elements = tuple([self.value(each, type_.element) for each in syntax.elements])
            return tree.ArrayLiteral(syntax.at, type_, erased, elements)
        if syntax.initialiser:
            return self._array(syntax.initialiser, type_)
        return tree.NewArray(syntax.at, type_, erased, tuple(self.value(each, INT) for each in syntax.lengths))

    def _place(self, syntax: nodes.Expression) -> tree.Place:
        found = self.expression(syntax)
        found = found.then if isinstance(found, tree.Sequence) and isinstance(found.first, tree.Read) else found
        found = found.operand if isinstance(found, tree.Cast) and not isinstance(syntax, nodes.Cast) else found
        match found:
            case tree.ElementRead():
                return found
            case tree.Read(local=local) if local is not self.symbol.this and not local.is_final:
                local.is_reassigned |= local.has_value
                self.require_effectively_final(local)
                return found
            case tree.FieldRead(field=field):
                is_own = self.is_initialising and field.owner is self.symbol and field.is_static == self.is_static
                if not field.is_final or (is_own and field.initialiser is None):
                    field.is_reassigned |= not (self.is_initialising and _is_on_this(found))
                    return found
        remedy = "only variables, fields and elements that are not final can change"
        raise Refusal("final", "this cannot be assigned", syntax.at, remedy)

    def _update(
        self, target: nodes.Expression, operator: str, operand: nodes.Expression, at: Position, yields_old: bool
    ) -> tree.Expression:
        place = self._place(target)
        if isinstance(place, tree.Read):
            place.local.is_reassigned = True
        old = Local("old value", place.type, at)
        result = self.binary(operator, tree.Read(at, place.type, old), self.expression(operand), at)
        narrowed = self.cast(result, types.unboxed(place.type) or place.type, at)
        return tree.Assign(at, place.type, place, self.convert(narrowed, place.type), old, yields_old)


def _is_on_this(read: tree.FieldRead) -> bool:
    return isinstance(read.target, tree.Read) and read.target.local.name == "this"


def bindings(condition: tree.Expression, truth: bool) -> list[Local]:
    """The pattern variables that are in scope when the condition has this value (JLS 6.3.1)."""
    match condition:
        case tree.InstanceOf(binding=Local() as binding) if truth:
            return [binding]
        case tree.Operation(name="not"):
            return bindings(condition.operands[0], not truth)
        case tree.Conditional(otherwise=tree.Constant(value=value)) if truth and value is FALSE:
            return bindings(condition.condition, truth) + bindings(condition.then, truth)
        case tree.Conditional(then=tree.Constant(value=value)) if not truth and value is TRUE:
            return bindings(condition.condition, truth) + bindings(condition.otherwise, truth)
    return []
