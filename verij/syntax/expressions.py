"""Expression rules. They replace javalang's, which lose operators and selectors around parentheses."""

from javalang import tokenizer

from verij.errors import Position, Refusal
from verij.syntax import nodes
from verij.syntax.base import BaseParser
from verij.syntax.tokens import literal

PRECEDENCE = {operator: level for level, same in enumerate(BaseParser.operator_precedence, 1) for operator in same}
_KEYWORD_OPERANDS = frozenset({"(", "!", "~", "this", "super", "new", "switch"})


class ExpressionParser(BaseParser):
    def expression(self) -> nodes.Expression:
        if self._at_lambda():
            return self._lambda()
        left = self.conditional()
        if self.peek() not in tokenizer.Operator.ASSIGNMENT:
            return left
        return nodes.Assignment(self.here(), self.advance()[:-1], left, self.expression())

    def conditional(self) -> nodes.Expression:
        condition = self.binary()
        at = self.here()
        if not self.try_accept("?"):
            return condition
        then = self.expression()
        self.accept(":")
        return nodes.Conditional(at, condition, then, self._lambda() if self._at_lambda() else self.conditional())

    def binary(self, least: int = 1) -> nodes.Expression:
        left = self.unary()
        while True:
            at = self.here()
            operator, width = self.infix_operator()
            level = self.precedence(operator)
            if level < least:
                return left
            self.tokens.marker += width
            if operator == "instanceof":
                self.try_accept("final")
                left = nodes.InstanceOf(at, left, self.type_name(), self.name() if self.at_binding() else "")
            else:
                left = self.combine(at, operator, left, self.binary(level + 1))

    def infix_operator(self) -> tuple[str, int]:
        """The operator ahead and its number of tokens: `>>` comes as two, because it may close two type lists."""
        width = 1
        while width < 3 and self.peek(width - 1) == self.peek(width) == ">" and self.touches_next(width - 1):
            width += 1
        return self.peek() * width, width

    def precedence(self, operator: str) -> int:
        return PRECEDENCE.get(operator, 0)

    def combine(self, at: Position, operator: str, left: nodes.Expression, right: nodes.Expression) -> nodes.Expression:
        return nodes.Binary(at, operator, left, right)

    def at_binding(self) -> bool:
        return self.is_name()

    def unary(self) -> nodes.Expression:
        at, first = self.here(), self.peek()
        if first in ("++", "--"):
            return nodes.Increment(at, self.advance()[0], self.unary(), is_postfix=False)
        if first == "-" and isinstance(self.tokens.look(1), tokenizer.DecimalInteger):
            self.advance()
            return nodes.Unary(at, "-", literal(self.advance(), at, is_negated=True))
        if first in ("+", "-", "!", "~"):
            return nodes.Unary(at, self.advance(), self.unary())
        if first == "(" and self.at_cast():
            (target,) = self.bracketed("(", self.type_name, ")")
            return nodes.Cast(at, target, self._lambda() if self._at_lambda() else self.unary())
        operand = self._selections(self.primary())
        while self.peek() in ("++", "--"):
            operand = nodes.Increment(self.here(), self.advance()[0], operand, is_postfix=True)
        return operand

    def at_cast(self) -> bool:
        """JLS 15.16: only a cast to a primitive type can be followed by a sign."""
        end = self.after_type(1)
        if end is None or self.peek(end) != ")":
            return False
        is_operand = isinstance(self.tokens.look(end + 1), tokenizer.Identifier | tokenizer.Literal)
        is_only_a_type = self.is_primitive(1) or self.peek(end - 1) in (">", "]")
        return is_only_a_type or is_operand or self.peek(end + 1) in _KEYWORD_OPERANDS

    def primary(self) -> nodes.Expression:
        at, first = self.here(), self.peek()
        if isinstance(self.tokens.look(), tokenizer.Literal):
            return literal(self.advance(), at)
        if first == "(":
            return nodes.Parenthesised(at, self.parenthesised())
        if self.try_accept("new"):
            return self._creation(at, None)
        if self.try_accept("switch"):
            return nodes.SwitchExpression(at, self.parenthesised(), self.cases(yields=True))
        end = self.after_type()
        if end and self.peek(end) == "::" and self.peek(end - 1) in ("]", ">"):
            return self._method_reference(self.type_name())
        if end and (self.peek(end), self.peek(end + 1)) == (".", "class"):
            self.tokens.marker += end + 2
            return nodes.Unsupported(at, "a class literal", "test with instanceof, or keep the kind in an enum")
        if not (self.is_name() or first in ("this", "super")):
            self.illegal("expected an expression")
        self.advance()
        if self.peek() == "(":
            return nodes.Call(at, None, first, self.arguments())
        return nodes.This(at) if first == "this" else nodes.Super(at) if first == "super" else nodes.Name(at, first)

    def parenthesised(self) -> nodes.Expression:
        self.accept("(")
        inner = self.expression()
        self.accept(")")
        return inner

    def arguments(self) -> tuple[nodes.Expression, ...]:
        return self.bracketed("(", self.expression, ")")

    def subscript(self) -> nodes.Expression:
        self.accept("[")
        index = self.expression()
        self.accept("]")
        return index

    def initialiser(self) -> nodes.Expression:
        return self._array_initialiser() if self.peek() == "{" else self.expression()

    def _array_initialiser(self) -> nodes.ArrayInitialiser:
        at = self.here()
        if self.try_accept("{", ",", "}"):
            return nodes.ArrayInitialiser(at, ())
        return nodes.ArrayInitialiser(at, self.bracketed("{", self.initialiser, "}"))

    def _selections(self, target: nodes.Expression) -> nodes.Expression:
        while True:
            if self.peek() == "[":
                target = nodes.Index(self.here(), target, self.subscript())
            elif self.peek() == "::":
                target = self._method_reference(target)
            elif self.try_accept("."):
                target = self._member(target)
            else:
                return target

    def _member(self, target: nodes.Expression) -> nodes.Expression:
        at = self.here()
        if self.try_accept("new"):
            return self._creation(at, target)
        if self.peek() in ("this", "super"):
            qualifier = dotted_name(target)
            if not qualifier:
                raise Refusal("syntax", f"only a class name can stand before .{self.peek()}", at, "name the class")
            return nodes.This(at, qualifier) if self.advance() == "this" else nodes.Super(at, qualifier)
        type_arguments = self.type_arguments()
        name = self.name()
        if type_arguments or self.peek() == "(":
            return nodes.Call(at, target, name, self.arguments(), type_arguments)
        return nodes.Select(at, target, name)

    def _method_reference(self, target: nodes.Expression | nodes.TypeName) -> nodes.Expression:
        at = self.here()
        self.accept("::")
        self.type_arguments()
        return nodes.MethodReference(at, target, self.advance() if self.peek() == "new" else self.name())

    def _creation(self, at: Position, outer: nodes.Expression | None) -> nodes.Expression:
        created = self.created_type_name()
        if self.peek() != "[":
            return nodes.New(at, created, self.arguments(), self.class_body() if self.peek() == "{" else None, outer)
        lengths = []
        while self.peek() == "[" and self.peek(1) != "]":
            lengths.append(self.subscript())
        created = created.with_dimensions(len(lengths) + self.dimensions())
        return nodes.NewArray(at, created, tuple(lengths), None if lengths else self._array_initialiser())

    def _at_lambda(self) -> bool:
        return self.peek(self.after_brackets() if self.peek() == "(" else 1) == "->" and (
            self.is_name() or self.peek() == "("
        )

    def _lambda(self) -> nodes.Expression:
        at = self.here()
        parameters = (self._lambda_parameter(),) if self.is_name() else self.bracketed("(", self._lambda_parameter, ")")
        self.accept("->")
        return nodes.Lambda(at, parameters, self.block() if self.peek() == "{" else self.expression())

    def _lambda_parameter(self) -> nodes.Variable:
        if self.peek(1) in (",", ")", "->"):
            return nodes.Variable(self.here(), nodes.Modifiers(), None, self.name())
        return self.parameter()

    # Expressions can contain these; the subclasses supply them.

    def block(self) -> nodes.Block:
        raise NotImplementedError

    def cases(self, yields: bool) -> tuple[nodes.Case, ...]:
        raise NotImplementedError

    def parameter(self) -> nodes.Variable:
        raise NotImplementedError

    def class_body(self) -> tuple[nodes.Member, ...]:
        raise NotImplementedError


def dotted_name(expression: nodes.Expression) -> str:
    """`a.b.c` as text; empty for any other form."""
    match expression:
        case nodes.Name(name=name):
            return name
        case nodes.Select(target=target, name=name):
            prefix = dotted_name(target)
            return prefix and f"{prefix}.{name}"
    return ""
