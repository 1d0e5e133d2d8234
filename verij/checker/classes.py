"""Checks whole classes, and builds the routines of methods, constructors and initialisers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from verij.checker import tree, types
from verij.checker.context import Level
from verij.checker.conversions import STRING
from verij.checker.names import ClassTable, Names
from verij.checker.statements import BodyChecker
from verij.checker.symbols import CONSTRUCTOR, INITIALISERS, ClassSymbol, Field, Local, Method
from verij.checker.types import Type
from verij.errors import Position, Refusal, Source, unsupported
from verij.program.build import integer
from verij.syntax import nodes


class Checker:
    def __init__(self) -> None:
        self.table = ClassTable()
        self.refusals: list[Refusal] = []
        self.serial = 0
        self.lines: set[tuple[Source, int]] = set()
        self.birthplaces: dict[ClassSymbol, Level] = {}
        self.unfinished: dict[ClassSymbol, Position | None] = {}
        self.classes: list[ClassSymbol] = []  # all that have been checked as a whole
        self._constants: dict[Field, tree.Constant | None] = {}

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.refusals.append(refusal)

    def raise_refusals(self) -> None:
        refusals, self.refusals = self.refusals, []
        if refusals:
            raise Refusal.of_all(refusals)

    def body_checker(self, symbol: ClassSymbol, is_static: bool, result: Type = types.VOID) -> BodyChecker:
        assert isinstance(symbol.names, Names)
        return BodyChecker(self, symbol, symbol.names, is_static, result)

    def check_class(self, symbol: ClassSymbol) -> None:
        if symbol.kind == "annotation":
            return
        self.classes.append(symbol)
        with self.collecting():
            _check_declaration(symbol)
            for is_static in (True, False):
                symbol.initialiser(is_static)
            for method in [method for same_name in symbol.methods.values() for method in same_name]:
                with self.collecting():
                    if "native" in method.syntax.modifiers.words:
                        raise unsupported("a native method", method.syntax.at, "give it a body")
                    if not method.is_main and method.syntax.body is not None:
                        self.routine(method)
        for inner in symbol.nested.values():
            self.check_class(inner)

    def check_local_class(self, symbol: ClassSymbol) -> None:
        self.unfinished[symbol] = None
        self.check_class(symbol)
        created_at = self.unfinished.pop(symbol)
        if created_at and symbol.captured:
            what = "a local class that uses its method's variables and creates itself"
            raise unsupported(what, created_at, "make it a nested class, and pass the variables to its constructor")

    def constant(self, field: Field) -> tree.Constant | None:
        """The value of a constant variable (JLS 4.12.4)."""
        if field not in self._constants:
            self._constants[field] = None  # a cycle of constants is no constant
            can_be = field.is_final and (isinstance(field.type, types.Primitive) or types.is_class(field.type, STRING))
            if can_be and field.initialiser:
                value = self.body_checker(field.owner, field.is_static).value(field.initialiser, field.type)
                if isinstance(value, tree.Constant) and value.type == field.type:
                    self._constants[field] = value
        return self._constants[field]

    def routine(self, method: Method) -> tree.Routine:
        if method.routine is None:
            method.routine = self._routine(method)
        return method.routine

    def _routine(self, method: Method) -> tree.Routine:
        at, body = method.syntax.at, method.syntax.body
        assert body is not None and isinstance(method.names, Names)
        checker = BodyChecker(self, method.owner, method.names, method.is_static, method.result)
        checker.is_initialising = method.name in (CONSTRUCTOR, *INITIALISERS)
        parameters = [
            checker.declare(Local(each.name, type_, each.at, "final" in each.modifiers.words))
            for each, type_ in zip(method.parameters, method.parameter_types, strict=True)
        ]
        if method.name in INITIALISERS:
            return checker.routine((), self._initialisers(checker), at)
        if method.name == CONSTRUCTOR:
            return checker.routine(parameters, self._construction(checker, method, body, parameters), at)
        return checker.routine(parameters, [checker.statement(body)], at)

    def _construction(
        self, checker: BodyChecker, method: Method, body: nodes.Block, parameters: list[Local]
    ) -> list[tree.Statement]:
        """JLS 12.5."""
        symbol, at = method.owner, method.syntax.at
        first = body.statements[0] if body.statements else None
        call = first.expression if isinstance(first, nodes.Evaluate) else None
        if isinstance(call, nodes.Call) and call.name in ("this", "super"):
            body = replace(body, statements=body.statements[1:])
        else:
            call = nodes.Call(at, None, "super", ())
        this = tree.Read(at, symbol.this_type, symbol.this)
        steps: list[tree.Expression] = []
        if call.name == "this":
            steps.append(checker.constructor_call(symbol.this_type, call.arguments, call.at))
        elif symbol.parents:
            parent = symbol.parents[0]
            steps += [_store(this, field, value) for field, value in checker.hidden_values(parent.symbol, at, start=1)]
            if parent.symbol.parents or call.arguments:
                steps.append(checker.constructor_call(parent, call.arguments, call.at))
            if any(_initialises(symbol, member, is_static=False) for member in symbol.syntax.members):
                steps.append(tree.Call(at, types.VOID, symbol.initialiser(is_static=False), this, ()))
        statements = [*(tree.Evaluate(at, step) for step in steps), checker.statement(body)]
        if method.syntax.parameters is None:
            stores = [_store(this, symbol.fields[each.name], tree.Read(at, each.type, each)) for each in parameters]
            statements += [tree.Evaluate(at, store) for store in stores]
        return statements

    def _initialisers(self, checker: BodyChecker) -> list[tree.Statement]:
        symbol = checker.symbol
        this = None if checker.is_static else tree.Read(symbol.syntax.at, symbol.this_type, symbol.this)
        statements: list[tree.Statement] = []
        for member in symbol.syntax.members:
            if not _initialises(symbol, member, checker.is_static):
                continue
            with self.collecting():
                if isinstance(member, nodes.Initialiser):
                    statements.append(checker.statement(member.body))
                    continue
                field = symbol.fields[member.name]
                if isinstance(member, nodes.EnumConstant):
                    statements.append(tree.Evaluate(member.at, _store(None, field, _enum_constant(checker, member))))
                elif field.initialiser and not self.constant(field):
                    value = checker.value(field.initialiser, field.type)
                    statements.append(tree.Evaluate(member.at, _store(this, field, value)))
        return statements


def _initialises(symbol: ClassSymbol, member: nodes.Member, is_static: bool) -> bool:
    match member:
        case nodes.Variable():
            field = symbol.fields[member.name]
            return field.initialiser is not None and field.is_static == is_static
        case nodes.Initialiser():
            return member.is_static == is_static
    return is_static and isinstance(member, nodes.EnumConstant)


def _store(target: tree.Expression | None, field: Field, value: tree.Expression) -> tree.Expression:
    return tree.Assign(value.at, field.type, tree.FieldRead(value.at, field.type, target, field), value)


def _enum_constant(checker: BodyChecker, constant: nodes.EnumConstant) -> tree.Expression:
    at, symbol = constant.at, checker.symbol
    syntax = nodes.New(at, nodes.TypeName(at, symbol.name), constant.arguments, constant.body)
    made = checker.creation(syntax, None, is_enum_constant=True)
    fields = checker.library("Enum").symbol.fields
    name = tree.Constant(at, fields["name"].type, constant.name)
    ordinal = tree.Constant(at, types.INT, integer(symbol.constants.index(constant)))
    return replace(made, presets=(*made.presets, (fields["name"], name), (fields["ordinal"], ordinal)))


def _check_declaration(symbol: ClassSymbol) -> None:
    missing = symbol.abstract_methods()
    if missing and not symbol.is_abstract and not (symbol.constants and all(each.body for each in symbol.constants)):
        message = f"{symbol.name} does not implement {missing[0]} of {missing[0].owner.name}"
        raise Refusal("inheritance", message, symbol.syntax.at, "add the method, or make the class abstract")
    for field in symbol.fields.values():
        if field.type is types.VOID or isinstance(field.type, types.Wildcard):
            raise Refusal("type", f"{field.name} needs a type", field.syntax.at, "write one before its name")
    for name, methods in symbol.methods.items():
        inherited = [each for owner in list(symbol.ancestors)[1:] for each in owner.methods.get(name, ())]
        for index, method in enumerate(methods):
            at = method.syntax.at
            if any(symbol.overrides(method, earlier) for earlier in methods[:index]):
                raise Refusal("duplicate", f"{symbol.name} declares {method} twice", at, "rename or remove one")
            overridden = [each for each in inherited if not each.is_private and symbol.overrides(method, each)]
            for other in overridden if name not in (CONSTRUCTOR, *INITIALISERS) else ():
                are_references = types.is_reference(method.result) and types.is_reference(other.result)
                if method.is_static != other.is_static or not (are_references or method.result is other.result):
                    message = f"{method} does not match the method it overrides in {other.owner.name}"
                    raise Refusal("inheritance", message, at, "give both the same result type, and neither static")
            claims = any(each.name == "Override" for each in method.syntax.modifiers.annotations)
            if claims and not overridden and name != "hashCode" and symbol.kind != "record":
                raise Refusal("inheritance", f"{method} overrides nothing", at, "check its name and parameters")
