"""Statement rules, with Java 17's switches. They look ahead where javalang's backtrack and hide the error."""

from verij.errors import Position, Refusal
from verij.limits import watch
from verij.syntax import nodes
from verij.syntax.expressions import ExpressionParser

_EFFECTFUL = (nodes.Assignment, nodes.Increment, nodes.Call, nodes.New)
_MODIFIER_STARTS = frozenset({"final", "abstract", "static", "strictfp", "@"})


class StatementParser(ExpressionParser):
    def block(self) -> nodes.Block:
        at = self.here()
        self.accept("{")
        statements = self._statements()
        self.accept("}")
        return nodes.Block(at, statements)

    def _statements(self) -> tuple[nodes.Statement, ...]:
        statements = []
        while self.peek() not in ("}", "case", "default", ""):
            statements.append(self._block_statement())
        return tuple(statements)

    def _block_statement(self) -> nodes.Statement:
        watch().poll()
        if not (self._at_declaration() or self.at_class()):
            return self._statement()
        at = self.here()
        modifiers = self.modifiers()
        if self.at_class():
            return self.class_declaration(modifiers)
        return self._ended(self._locals(at, modifiers))

    def _at_declaration(self) -> bool:
        end = self.after_type()
        return self.peek() in _MODIFIER_STARTS or (end is not None and self.is_name(end) and self.peek() != "yield")

    def _locals(self, at: Position, modifiers: nodes.Modifiers) -> nodes.Declaration:
        if modifiers.words - {"final"}:
            raise Refusal("syntax", "a local variable can only be final", at, "remove the modifier, or make it a field")
        return nodes.Declaration(at, self.variables(modifiers, self.type_name()))

    def variables(self, modifiers: nodes.Modifiers, declared: nodes.TypeName) -> tuple[nodes.Variable, ...]:
        def variable() -> nodes.Variable:
            at, name = self.here(), self.name()
            full = declared.with_dimensions(self.dimensions())
            return nodes.Variable(at, modifiers, full, name, self.initialiser() if self.try_accept("=") else None)

        return self.separated(variable)

    def _statement(self) -> nodes.Statement:
        at, first = self.here(), self.peek()
        if first == "{":
            return self.block()
        if self.is_name() and self.peek(1) == ":":
            self.tokens.marker += 2
            return nodes.Labelled(at, first, self._statement())
        if first == "yield" and self.peek(1) in ("=", ".", "[", "+=", "-=", "*=", "/="):
            return self._ended(self._evaluation())
        self.advance()
        match first:
            case ";":
                return nodes.Block(at, ())
            case "if":
                condition, then = self.parenthesised(), self._statement()
                return nodes.If(at, condition, then, self._statement() if self.try_accept("else") else None)
            case "while":
                return nodes.Loop(at, (), self.parenthesised(), (), self._statement())
            case "do":
                body = self._statement()
                self.accept("while")
                return self._ended(nodes.Loop(at, (), self.parenthesised(), (), body, tests_first=False))
            case "for":
                return self._for(at)
            case "switch":
                return nodes.Switch(at, self.parenthesised(), self.cases(yields=False))
            case "break" | "continue":
                return self._ended(nodes.Jump(at, first, self.name() if self.is_name() else ""))
            case "return":
                return self._ended(nodes.Return(at, None if self.peek() == ";" else self.expression()))
            case "yield":
                return self._ended(nodes.Yield(at, self.expression()))
            case "throw":
                return self._ended(nodes.Throw(at, self.expression()))
            case "assert":
                condition = self.expression()
                return self._ended(nodes.Assert(at, condition, self.expression() if self.try_accept(":") else None))
            case "try":
                self._skip_clause()
                while self.try_accept("catch") or self.try_accept("finally"):
                    self._skip_clause()
                return nodes.Unsupported(at, "try", "test the condition with if; an exception is an error of the model")
            case "synchronized":
                self._skip_clause()
                return nodes.Unsupported(at, "synchronized", "remove it: a step is atomic already")
        self.tokens.marker -= 1
        return self._ended(self._evaluation())

    def _skip_clause(self) -> None:
        if self.peek() == "(":
            self.tokens.marker += self.after_brackets()
        self.block()

    def _ended(self, statement: nodes.Statement) -> nodes.Statement:
        self.accept(";")
        return statement

    def _evaluation(self) -> nodes.Statement:
        at = self.here()
        expression = self.expression()
        if not isinstance(expression, _EFFECTFUL):
            raise Refusal("syntax", "this expression is not a statement", at, "assign its value, or remove it")
        return nodes.Evaluate(at, expression)

    def _for(self, at: Position) -> nodes.Statement:
        self.accept("(")
        start: tuple[nodes.Statement, ...] = ()
        if self._at_declaration():
            declaration = self._locals(self.here(), self.modifiers())
            variable, *others = declaration.variables
            if not others and variable.initialiser is None and self.try_accept(":"):
                collection = self.expression()
                self.accept(")")
                return nodes.ForEach(at, variable, collection, self._statement())
            start = (declaration,)
        elif self.peek() != ";":
            start = self.separated(self._evaluation)
        self.accept(";")
        condition = None if self.peek() == ";" else self.expression()
        self.accept(";")
        update = () if self.peek() == ")" else self.separated(self._evaluation)
        self.accept(")")
        return nodes.Loop(at, start, condition, update, self._statement())

    def cases(self, yields: bool) -> tuple[nodes.Case, ...]:
        self.accept("{")
        cases: list[nodes.Case] = []
        while not self.try_accept("}"):
            cases.append(self._case(yields))
            if cases[-1].is_arrow != cases[0].is_arrow:
                raise Refusal("syntax", "this switch mixes -> and :", cases[-1].at, "use one form for all cases")
        return tuple(cases)

    def _case(self, yields: bool) -> nodes.Case:
        at = self.here()
        is_default = self.try_accept("default")
        if not is_default:
            self.accept("case")
        labels = () if is_default else self.separated(self.conditional)
        if not self.try_accept("->"):
            self.accept(":")
            return nodes.Case(at, labels, is_default, False, self._statements())
        if self.peek() in ("{", "throw"):
            body = self._statement()
        else:
            body = self._ended(nodes.Yield(self.here(), self.expression()) if yields else self._evaluation())
        return nodes.Case(at, labels, is_default, True, (body,))

    # Statements can contain these; the subclass supplies them.

    def modifiers(self) -> nodes.Modifiers:
        raise NotImplementedError

    def at_class(self) -> bool:
        raise NotImplementedError

    def class_declaration(self, modifiers: nodes.Modifiers) -> nodes.Class:
        raise NotImplementedError
