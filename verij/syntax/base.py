"""javalang's parser with exact error positions and look-ahead, and its type syntax as our nodes."""

from collections.abc import Callable
from typing import Any, NoReturn

from javalang import parser, tokenizer

from verij.errors import Position, Refusal, Source
from verij.syntax import nodes
from verij.syntax.tokens import Token, match_brackets

_TOKEN_KINDS = {tokenizer.Identifier: "a name", tokenizer.BasicType: "a primitive type"}
_INSIDE_TYPE_ARGUMENTS = frozenset({"<", ">", ",", ".", "?", "[", "]", "extends", "super"})


class BaseParser(parser.Parser):  # type: ignore[misc]
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        super().__init__(tokens)
        self.tokens.set_default(tokens[-1])
        self.source = source
        self._partners = match_brackets(source, tokens)

    def peek(self, ahead: int = 0) -> str:
        return str(self.tokens.look(ahead).value)

    def is_name(self, ahead: int = 0) -> bool:
        return isinstance(self.tokens.look(ahead), tokenizer.Identifier)

    def is_primitive(self, ahead: int = 0) -> bool:
        return isinstance(self.tokens.look(ahead), tokenizer.BasicType)

    def here(self) -> Position:
        return Position(self.source, *self.tokens.look().position)

    def advance(self) -> str:
        return str(next(self.tokens).value)

    def touches_next(self, ahead: int = 0) -> bool:
        token = self.tokens.look(ahead)
        line, column = token.position
        return tuple(self.tokens.look(ahead + 1).position) == (line, column + len(token.value))

    def after_brackets(self, ahead: int = 0) -> int:
        """The offset behind the partner of the bracket at `ahead`; past the end if it has none."""
        start: int = self.tokens.marker
        return self._partners.get(start + ahead, len(self.tokens.list)) - start + 1

    def after_type(self, ahead: int = 0) -> int | None:
        """The offset behind the type that starts at `ahead`, if the tokens there can be one."""
        if not (self.is_name(ahead) or self.is_primitive(ahead)):
            return None
        ahead += 1
        while self.peek(ahead) == "<" or (self.peek(ahead) == "." and self.is_name(ahead + 1)):
            if self.peek(ahead) == ".":
                ahead += 2
                continue
            depth = 0
            while depth or self.peek(ahead) == "<":
                if not (self.peek(ahead) in _INSIDE_TYPE_ARGUMENTS or self.is_name(ahead) or self.is_primitive(ahead)):
                    return None
                depth += {"<": 1, ">": -1}.get(self.peek(ahead), 0)
                ahead += 1
        while self.peek(ahead) == "[" and self.peek(ahead + 1) == "]":
            ahead += 2
        return ahead

    def illegal(self, description: str, at: Token = None) -> NoReturn:
        found = f"'{self.peek()[:30]}'" if self.peek() else "the end of the text"
        remedy = "add what is missing, or check the brackets before it"
        raise Refusal("syntax", f"{description[0].lower()}{description[1:]}, but found {found}", self.here(), remedy)

    def accept(self, *expected: str | type) -> str:
        value = ""
        for wanted in expected:
            if not self.would_accept(wanted):
                if wanted == ";" and self.tokens.marker:
                    last = self.tokens.look(-1)
                    at = Position(self.source, last.position.line, last.position.column + len(last.value))
                    raise Refusal("syntax", f"expected ';' after '{last.value[:30]}'", at, "end the statement with ;")
                self.illegal(f"expected '{wanted}'" if isinstance(wanted, str) else f"expected {_TOKEN_KINDS[wanted]}")
            value = self.advance()
        return value

    def name(self) -> str:
        return self.accept(tokenizer.Identifier)

    def separated[T](self, item: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        items = [item()]
        while self.try_accept(separator):
            items.append(item())
        return tuple(items)

    def bracketed[T](self, opener: str, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        """A list with commas; in braces it may end in one."""
        self.accept(opener)
        items = []
        while self.peek() != closer:
            items.append(item())
            if not self.try_accept(","):
                break
            if self.peek() == closer != "}":
                self.illegal("expected more after the comma")
        self.accept(closer)
        return tuple(items)

    def dimensions(self) -> int:
        return len(self.parse_array_dimension())

    def type_name(self) -> nodes.TypeName:
        return self._converted(self.here(), self.parse_type())

    def created_type_name(self) -> nodes.TypeName:
        return self._converted(
            self.here(), self.parse_basic_type() if self.is_primitive() else self.parse_created_name()
        )

    def type_arguments(self) -> tuple[nodes.TypeName, ...]:
        return self.bracketed("<", self.type_name, ">") if self.peek() == "<" else ()

    def type_parameters(self) -> tuple[nodes.TypeParameter, ...]:
        at = self.here()
        return tuple(
            nodes.TypeParameter(at, found.name, tuple(self._converted(at, bound) for bound in found.extends or ()))
            for found in (self.parse_type_parameters() if self.peek() == "<" else ())
        )

    def _converted(self, at: Position, found: Any, variance: str = "") -> nodes.TypeName:
        if found is None:
            return nodes.TypeName(at, "?")
        names, last = [found.name], found
        while getattr(last, "sub_type", None):
            last = last.sub_type
            names.append(last.name)
        arguments = getattr(last, "arguments", None)
        if arguments is not None:
            arguments = tuple([self._converted(at, each.type, each.pattern_type or "") for each in arguments])
        return nodes.TypeName(at, ".".join(names), arguments, len(found.dimensions or ()), variance)
