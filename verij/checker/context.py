"""What the code of one method, initialiser or lambda can see, and how it reaches it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from verij.checker import tree, types
from verij.checker.names import Names
from verij.checker.symbols import ClassSymbol, Field, Local, Method
from verij.checker.types import ClassType, Type
from verij.errors import Position, Refusal, Source
from verij.frozen import frozen
from verij.syntax import nodes


@frozen
class Level:
    """One of the classes that enclose a piece of code, and the variables of its method that are in scope."""

    symbol: ClassSymbol
    locals: dict[str, Local]
    is_static: bool


class Shared(Protocol):
    """What the bodies of a model have in common."""

    refusals: list[Refusal]
    serial: int
    lines: set[tuple[Source, int]]  # of the model's statements
    birthplaces: dict[ClassSymbol, Level]  # of local classes and lambdas
    unfinished: dict[ClassSymbol, Position | None]  # local classes being checked, and where one creates itself

    def constant(self, field: Field) -> tree.Constant | None: ...
    def check_local_class(self, symbol: ClassSymbol) -> None: ...


class AlreadyReported(Refusal):
    """A consequence of an earlier refusal."""

    def __init__(self) -> None:
        self.diagnostics = []


class Context(ABC):
    def __init__(self, shared: Shared, symbol: ClassSymbol, names: Names, is_static: bool) -> None:
        self.shared, self.symbol, self.names, self.is_static = shared, symbol, names, is_static
        self.locals: dict[str, Local] = {}
        self.is_formula = False  # a formula sees private members, and VeriJ's methods without an import
        self.is_initialising = False  # whether final fields may be assigned
        self.is_trying = False  # whether a lambda may ask to be checked later, when its target is known

    @abstractmethod
    def expression(self, syntax: nodes.Expression, expected: Type | None = None) -> tree.Expression:
        """`expected` guides inference; the result is not converted to it."""

    @abstractmethod
    def lambda_routine(
        self, symbol: ClassSymbol, parameters: list[Local], body: nodes.Expression | nodes.Block, result: Type
    ) -> tuple[tree.Routine, list[Type]]:
        """The routine, and the types that it returns."""

    @abstractmethod
    def switch_expression(self, syntax: nodes.SwitchExpression, expected: Type | None) -> tree.Expression: ...

    def library(self, name: str) -> ClassType:
        return self.names.library_type(name if "." in name else f"java.lang.{name}")

    @contextmanager
    def scope(self, *visible: Local) -> Iterator[None]:
        saved = self.locals, self.names
        self.locals = self.locals | {local.name: local for local in visible}
        try:
            yield
        finally:
            self.locals, self.names = saved

    def declare(self, local: Local) -> Local:
        if local.name in self.locals:
            raise Refusal("duplicate", f"there is already a variable {local.name} here", local.at, "rename one of them")
        self.locals[local.name] = local
        return local

    def snapshot(self) -> Level:
        return Level(self.symbol, dict(self.locals), self.is_static)

    def levels(self) -> list[Level]:
        """From the innermost class outwards."""
        found = [Level(self.symbol, self.locals, self.is_static)]
        while outer := (inner := found[-1].symbol).outer:
            found.append(self.shared.birthplaces.get(inner) or Level(outer, {}, inner.outer_field is None))
        return found

    def instance(self, depth: int, at: Position, needed_for: str) -> tree.Expression:
        """`this` of the class that many levels out."""
        levels = self.levels()[: depth + 1]
        found: tree.Expression = tree.Read(at, self.symbol.this_type, self.symbol.this)
        for inner, outer in zip(levels, [*levels[1:], None], strict=True):
            if outer and inner.symbol.kind == "lambda" and not inner.symbol.outer_field:
                inner.symbol.keep_outer_instance(outer.symbol)
            if inner.is_static or (outer and not inner.symbol.outer_field):
                remedy = "pass the object as an argument, or remove static"
                raise Refusal("static-context", f"{needed_for} needs an object, and this code is static", at, remedy)
            if outer and inner.symbol.outer_field:
                found = tree.FieldRead(at, outer.symbol.this_type, found, inner.symbol.outer_field)
        return found

    def enclosing(self, symbol: ClassSymbol, at: Position, needed_for: str, start: int = 0) -> tree.Expression:
        """The innermost enclosing instance of a class."""
        for depth, level in list(enumerate(self.levels()))[start:]:
            if level.symbol.kind != "lambda" and symbol in level.symbol.ancestors:
                return self.instance(depth, at, needed_for)
        remedy = "make the nested class static, or write outer.new"
        raise Refusal("static-context", f"{needed_for} needs an enclosing {symbol.name}", at, remedy)

    def read_local(self, local: Local, at: Position) -> tree.Expression:
        if local.type is types.BROKEN:
            raise AlreadyReported
        if local.constant:
            return replace(local.constant, at=at)
        local.last_use = self.shared.serial
        levels = self.levels()
        depth = next(depth for depth, level in enumerate(levels) if level.locals.get(local.name) is local)
        if depth == 0:
            return tree.Read(at, local.type, local)
        holder = levels[depth - 1].symbol
        if holder.kind not in ("lambda", "class"):
            raise Refusal("static-context", f"a {holder.kind} cannot use {local.name}", at, "pass it as an argument")
        if local not in holder.captured:
            holder.captured[local] = holder.hidden_field(local.name, local.type)
        local.captured_at = at
        self.require_effectively_final(local)
        return tree.FieldRead(at, local.type, self.instance(depth - 1, at, local.name), holder.captured[local])

    def require_effectively_final(self, local: Local) -> None:
        if local.captured_at and local.is_reassigned:
            message = f"{local.name} is used in a lambda or local class, so it must not change"
            raise Refusal("final", message, local.captured_at, "copy it to a variable that is assigned once")

    def hidden_values(self, symbol: ClassSymbol, at: Position, start: int = 0) -> list[tuple[Field, tree.Expression]]:
        """The enclosing instance and the captured variables that a new object of this class needs."""
        if symbol in self.shared.unfinished:
            self.shared.unfinished[symbol] = at
        values = [(field, self.read_local(local, at)) for local, field in list(symbol.captured.items())]
        if symbol.outer_field and symbol.outer:
            is_born_here = symbol in self.shared.birthplaces and symbol.outer is self.symbol
            what = f"new {symbol.name}"
            outer = self.instance(0, at, what) if is_born_here else self.enclosing(symbol.outer, at, what, start)
            values.append((symbol.outer_field, outer))
        return values

    def can_access(self, member: Field | Method) -> bool:
        owner = member.owner
        if owner.is_library and not self.symbol.is_library:
            return owner.kind == "interface" or bool(member.syntax.modifiers.words & {"public", "protected"})
        return not member.is_private or self.is_formula or owner.top_level is self.symbol.top_level
