"""The parser's entry points, and the rules for declarations: records and initialiser blocks included."""

from javalang import tokenizer

from verij.errors import Refusal, Source
from verij.syntax import nodes
from verij.syntax.statements import StatementParser
from verij.syntax.tokens import tokenize

_ACCESS = frozenset({"public", "protected", "private"})


def parse_file(source: Source) -> nodes.File:
    return JavaParser(source, tokenize(source)).file()


def parse_expression(source: Source) -> nodes.Expression:
    parser = JavaParser(source, tokenize(source))
    expression = parser.expression()
    parser.finish()
    return expression


class JavaParser(StatementParser):
    def finish(self) -> None:
        if self.peek():
            self.illegal("expected an operator or the end")

    def file(self) -> nodes.File:
        package = ""
        self.modifiers()  # a package may be annotated
        if self.try_accept("package"):
            package = self.parse_qualified_identifier()
            self.accept(";")
        else:
            self.tokens.marker = 0
        imports: list[nodes.Import] = []
        classes: list[nodes.Class] = []
        while self.peek():
            at = self.here()
            if self.peek() == "import" and not classes:
                found = self.parse_import_declaration()
                imports.append(nodes.Import(at, found.path, found.static, found.wildcard))
            elif not self.try_accept(";"):
                classes.append(self.class_declaration(self.modifiers()))
        return nodes.File(self.source, package, tuple(imports), tuple(classes))

    def modifiers(self) -> nodes.Modifiers:
        words: set[str] = set()
        annotations = []
        while True:
            word = self.peek()
            if self.is_annotation():
                annotations.append(self._annotation())
            elif self.try_accept("non", "-", "sealed"):
                words.add("non-sealed")
            elif isinstance(self.tokens.look(), tokenizer.Modifier) or (word == "sealed" and self.peek(1).isalpha()):
                if word in words or (word in _ACCESS and words & _ACCESS):
                    raise Refusal("syntax", f"{word} clashes with an earlier modifier", self.here(), "remove one")
                words.add(self.advance())
            else:
                return nodes.Modifiers(frozenset(words), tuple(annotations))

    def _annotation(self) -> nodes.Annotation:
        at = self.here()
        self.accept("@")
        name = self.parse_qualified_identifier()
        return nodes.Annotation(at, name, dict(self.bracketed("(", self._element, ")") if self.peek() == "(" else ()))

    def _element(self) -> tuple[str, nodes.AnnotationValue]:
        name = "value"
        if self.peek(1) == "=":
            name = self.name()
            self.advance()
        return name, self._element_value()

    def _element_value(self) -> nodes.AnnotationValue:
        if self.peek() == "{":
            return self.bracketed("{", self._element_value, "}")
        return self._annotation() if self.peek() == "@" else self.conditional()

    def at_class(self) -> bool:
        is_record = self.peek() == "record" and self.is_name(1) and self.peek(2) in ("(", "<")
        return is_record or self.peek() in ("class", "interface", "enum") or bool(self.is_annotation_declaration())

    def class_declaration(self, modifiers: nodes.Modifiers) -> nodes.Class:
        if not self.at_class():
            self.illegal("expected a class, interface, enum or record")
        kind = "annotation" if self.try_accept("@", "interface") else self.advance()
        at, name = self.here(), self.name()
        type_parameters = self.type_parameters()
        components = self.bracketed("(", self.parameter, ")") if kind == "record" else ()
        superclass = self.type_name() if kind == "class" and self.try_accept("extends") else None
        has_interfaces = self.try_accept("extends" if kind == "interface" else "implements")
        interfaces = self.separated(self.type_name) if has_interfaces else ()
        if self.try_accept("permits"):
            self.separated(self.type_name)
        members = self.class_body(kind)
        return nodes.Class(at, modifiers, kind, name, type_parameters, superclass, interfaces, components, members)

    def class_body(self, kind: str = "class") -> tuple[nodes.Member, ...]:
        self.accept("{")
        members: list[nodes.Member] = []
        if kind == "enum":
            while self.peek() not in (";", "}"):
                members.append(self._enum_constant())
                if not self.try_accept(",") and self.peek() not in (";", "}"):
                    self.illegal("expected ',' or ';' after an enum constant")
        while self.peek() not in ("}", ""):
            if not self.try_accept(";"):
                members += self._members(kind)
        self.accept("}")
        return tuple(members)

    def _enum_constant(self) -> nodes.EnumConstant:
        self.modifiers()
        at, name = self.here(), self.name()
        arguments = self.arguments() if self.peek() == "(" else ()
        return nodes.EnumConstant(at, name, arguments, self.class_body() if self.peek() == "{" else None)

    def _members(self, kind: str) -> tuple[nodes.Member, ...]:
        at = self.here()
        if self.peek() == "{" or (self.peek(), self.peek(1)) == ("static", "{"):
            return (nodes.Initialiser(at, self.try_accept("static"), self.block()),)
        modifiers = self.modifiers()
        if self.at_class():
            return (self.class_declaration(modifiers),)
        type_parameters = self.type_parameters()
        at = self.here()
        if kind == "record" and self.is_name() and self.peek(1) == "{":
            return (nodes.Method(at, modifiers, (), None, self.name(), None, self.block()),)
        result = None
        if self.peek(1) != "(":
            result = nodes.TypeName(at, "void") if self.try_accept("void") else self.type_name()
            if self.peek(1) != "(":
                fields = self.variables(modifiers, result)
                self.accept(";")
                return fields
        at, name = self.here(), self.name()
        parameters = self.bracketed("(", self.parameter, ")")
        result = result and result.with_dimensions(self.dimensions())
        if self.try_accept("throws"):
            self.parse_qualified_identifier_list()
        if kind == "annotation" and self.try_accept("default"):
            self._element_value()
        body = None if self.try_accept(";") else self.block()
        return (nodes.Method(at, modifiers, type_parameters, result, name, parameters, body),)

    def parameter(self) -> nodes.Variable:
        modifiers, declared = self.modifiers(), self.type_name()
        is_varargs = self.try_accept("...")
        at, name = self.here(), self.name()
        declared = declared.with_dimensions(self.dimensions() + is_varargs)
        return nodes.Variable(at, modifiers, declared, name, is_varargs=is_varargs)
