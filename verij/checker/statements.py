"""Checks statements, and reduces every jump to one that leaves a labelled statement."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verij.checker import tree, types
from verij.checker.context import AlreadyReported, Shared
from verij.checker.conversions import STRING, constant_value, negation
from verij.checker.expressions import ExpressionChecker, bindings
from verij.checker.flow import check_flow, completes
from verij.checker.names import Names
from verij.checker.symbols import ClassSymbol, Local
from verij.checker.types import BOOLEAN, INT, VOID, ArrayType, ClassType, Type
from verij.errors import Position, Refusal, did_you_mean, unsupported
from verij.limits import watch
from verij.program.expressions import TRUE
from verij.program.operators import Sort
from verij.syntax import nodes


class BodyChecker(ExpressionChecker):
    def __init__(self, shared: Shared, symbol: ClassSymbol, names: Names, is_static: bool, result: Type = VOID) -> None:
        super().__init__(shared, symbol, names, is_static)
        self.result, self.end = result, tree.Label()
        self.returned: list[Type] = []
        self._targets: dict[str, tree.Label] = {}  # by the words of the jump: "break", "continue outer", "yield"
        self._yields: list[tree.JumpValue] = []
        self._yield_type: Type | None = None

    def routine(self, parameters: Sequence[Local], statements: Sequence[tree.Statement], at: Position) -> tree.Routine:
        body = statements[0] if len(statements) == 1 else tree.Block(at, tuple(statements))
        routine = tree.Routine(None if self.is_static else self.symbol.this, tuple(parameters), self.end, body)
        if not self.shared.refusals and not self.symbol.is_library:
            check_flow(routine, self.result is not VOID, at)
        return routine

    def lambda_routine(
        self, symbol: ClassSymbol, parameters: list[Local], body: nodes.Expression | nodes.Block, result: Type
    ) -> tuple[tree.Routine, list[Type]]:
        inner = BodyChecker(self.shared, symbol, self.names, False, result)
        inner.is_formula = self.is_formula
        for parameter in parameters:
            inner.declare(parameter)
        if isinstance(body, nodes.Block):
            statement: nodes.Statement = body
        else:
            statement = nodes.Evaluate(body.at, body) if result is VOID else nodes.Return(body.at, body)
        return inner.routine(parameters, [inner.statement(statement)], body.at), inner.returned

    def statement(self, syntax: nodes.Statement, label: str = "") -> tree.Statement:
        at = syntax.at
        match syntax:
            case nodes.Evaluate():
                return tree.Evaluate(at, self.expression(syntax.expression))
            case nodes.Block():
                with self.scope():
                    return self.block(syntax.statements, at)
            case nodes.If():
                return self._if(syntax)
            case nodes.Return():
                return self._return(syntax)
            case nodes.Loop():
                return self._loop(syntax, label)
            case nodes.ForEach():
                return self._for_each(syntax, label)
            case nodes.Switch():
                with self._target("break") as end:
                    return tree.Labelled(at, end, self._switch(syntax, end))
            case nodes.Labelled():
                with self._target(f"break {syntax.label}") as end:
                    return tree.Labelled(at, end, self.statement(syntax.body, f"{label} {syntax.label}"))
            case nodes.Jump():
                return tree.Jump(at, self._find_target(f"{syntax.keyword} {syntax.label}".strip(), at))
            case nodes.Yield():
                end = self._find_target("yield", at)
                self._yields.append(tree.JumpValue(self.expression(syntax.value, self._yield_type)))
                return tree.Jump(at, end, self._yields[-1])
            case nodes.Throw():
                return tree.Throw(at, self.value(syntax.exception, self.library("Throwable")))
            case nodes.Assert():
                error = nodes.New(
                    at, nodes.TypeName(at, "java.lang.AssertionError"), tuple(filter(None, [syntax.message]))
                )
                return tree.If(
                    at, negation(self.value(syntax.condition, BOOLEAN)), tree.Throw(at, self.expression(error)), None
                )
            case nodes.Unsupported():
                raise unsupported(syntax.what, at, syntax.remedy)
        raise AssertionError(syntax)

    def block(self, statements: Sequence[nodes.Statement], at: Position) -> tree.Block:
        """Goes on after a refused statement, so that one run reports several."""
        checked: list[tree.Statement] = []
        serials: list[int] = []
        for syntax in statements:
            watch().poll()
            self.shared.serial += 1
            serial = self.shared.serial
            if (
                not isinstance(syntax, nodes.Block | nodes.Class | nodes.Labelled | nodes.Declaration)
                and not syntax.at.source.is_library
            ):
                self.shared.lines.add((syntax.at.source, syntax.at.line))
            try:
                if isinstance(syntax, nodes.Declaration):
                    checked += [self._declaration(variable) for variable in syntax.variables]
                elif isinstance(syntax, nodes.Class):
                    self._local_class(syntax)
                else:
                    checked.append(self.statement(syntax))
            except Refusal as refusal:
                self.shared.refusals.append(refusal)
                for variable in syntax.variables if isinstance(syntax, nodes.Declaration) else ():
                    self.locals.setdefault(variable.name, Local(variable.name, types.BROKEN, variable.at))
            serials += [serial] * (len(checked) - len(serials))
        return tree.Block(at, tuple(checked), tuple(serials))

    def _declaration(self, syntax: nodes.Variable) -> tree.Statement:
        assert syntax.type is not None
        if syntax.type.name != "var":
            local = self.declare(Local(syntax.name, self.names.resolve(syntax.type), syntax.at))
            value = self.value(syntax.initialiser, local.type) if syntax.initialiser else None
        else:
            value = self.expression(syntax.initialiser) if syntax.initialiser else None
            if value is None or value.type in (VOID, types.NULL):
                raise Refusal(
                    "type", f"the type of {syntax.name} cannot be inferred", syntax.at, "write it instead of var"
                )
            local = self.declare(Local(syntax.name, value.type, syntax.at))
        local.has_value = value is not None
        local.is_final = local.has_value and "final" in syntax.modifiers.words
        if local.is_final and isinstance(value, tree.Constant) and value.type == local.type:
            local.constant = value
        return tree.Declare(syntax.at, local, value)

    def _local_class(self, syntax: nodes.Class) -> None:
        self.names = self.names.nested()
        symbol = ClassSymbol(syntax, self.names, self.symbol.local_name(syntax.name), self.symbol)
        self.names.declared[syntax.name] = symbol
        self.adopt(symbol, has_outer_instance=syntax.kind == "class" and not self.is_static)

    def _guarded(self, syntax: nodes.Statement, condition: tree.Expression, truth: bool) -> tree.Statement:
        with self.scope(*bindings(condition, truth)):
            return self.block([syntax], syntax.at) if not isinstance(syntax, nodes.Block) else self.statement(syntax)

    def _if(self, syntax: nodes.If) -> tree.Statement:
        condition = self.value(syntax.condition, BOOLEAN)
        then = self._guarded(syntax.then, condition, True)
        otherwise = self._guarded(syntax.otherwise, condition, False) if syntax.otherwise else None
        for other_arm, truth in ((then, False), (otherwise, True)):
            if (bound := bindings(condition, truth)) and other_arm and not completes(other_arm):
                self.locals.update({local.name: local for local in bound})
        return tree.If(syntax.at, condition, then, otherwise)

    def _return(self, syntax: nodes.Return) -> tree.Statement:
        if (syntax.value is None) != (self.result is VOID):
            message = "this method returns nothing" if syntax.value else f"this method must return {self.result}"
            raise Refusal("type", message, syntax.at, "change the return statement or the method's type")
        if syntax.value is None:
            return tree.Jump(syntax.at, self.end)
        value = self.value(syntax.value, self.result)
        self.returned.append(value.type)
        return tree.Jump(syntax.at, self.end, tree.JumpValue(value))

    @contextmanager
    def _target(self, *jumps: str) -> Iterator[tree.Label]:
        saved, label = self._targets, tree.Label()
        self._targets = saved | dict.fromkeys(jumps, label)
        try:
            yield label
        finally:
            self._targets = saved

    def _find_target(self, jump: str, at: Position) -> tree.Label:
        if jump not in self._targets:
            remedy = did_you_mean(jump, self._targets, "put it inside the loop or switch that it should leave")
            raise Refusal("jump", f"there is nowhere for '{jump}' to go", at, remedy)
        return self._targets[jump]

    def _loop_body(self, syntax: nodes.Statement, condition: tree.Expression, labels: str) -> tree.Statement:
        with self._target("continue", *(f"continue {label}" for label in labels.split())) as next_turn:
            return tree.Labelled(syntax.at, next_turn, self._guarded(syntax, condition, True))

    def _loop(self, syntax: nodes.Loop, labels: str) -> tree.Statement:
        at = syntax.at
        always = tree.Constant(at, BOOLEAN, TRUE)
        with self.scope(), self._target("break") as end:
            start = self.block(syntax.start, at)
            condition = self.value(syntax.condition, BOOLEAN) if syntax.condition else always
            body = self._loop_body(syntax.body, condition if syntax.tests_first else always, labels)
            update = self._guarded(nodes.Block(at, syntax.update), condition, True)
        loop = tree.Labelled(at, end, tree.Loop(at, condition, body, update, syntax.tests_first))
        if not syntax.start:
            self.locals.update({local.name: local for local in bindings(condition, False)})
        return tree.Block(at, (*start.statements, loop)) if syntax.start else loop

    def _for_each(self, syntax: nodes.ForEach, labels: str) -> tree.Statement:
        at, variable = syntax.at, syntax.variable
        collection = self.expression(syntax.collection)
        if isinstance(collection.type, ArrayType):
            element_type = collection.type.element
        elif view := types.as_super(collection.type, self.library("Iterable").symbol):
            (element_type,) = types.bindings_of(view).values()
        else:
            raise Refusal(
                "type", f"for-each cannot go through {collection.type}", collection.at, "give an array or a list"
            )
        assert variable.type is not None
        declared = element_type if variable.type.name == "var" else self.names.resolve(variable.type)
        element = Local(variable.name, element_type, variable.at)
        value: tree.Expression = tree.Read(at, element_type, element)
        if not isinstance(collection.type, ArrayType):
            value = self.as_declared(value, self.library(types.OBJECT))
        value = self.convert(value, declared)
        with self.scope(), self._target("break") as end:
            local = self.declare(Local(variable.name, declared, variable.at))
            body = self._loop_body(syntax.body, tree.Constant(at, BOOLEAN, TRUE), labels)
        turn = tree.Block(at, (tree.Declare(at, local, value), body))
        return tree.Labelled(at, end, tree.ForEach(at, element, collection, turn))

    def switch_expression(self, syntax: nodes.SwitchExpression, expected: Type | None) -> tree.Expression:
        saved = self._targets, self._yields, self._yield_type
        end = tree.Label()
        self._targets, self._yields, self._yield_type = {"yield": end}, [], expected
        try:
            switch = self._switch(syntax, None)
            results = self._yields
        finally:
            self._targets, self._yields, self._yield_type = saved
        if not results and self.shared.refusals:
            raise AlreadyReported
        if not results or (not self.shared.refusals and completes(switch)):
            message = "this switch does not give a value in every case"
            raise Refusal("switch", message, syntax.at, "add the missing cases or a default, each with a result")
        is_guided = expected is not None and expected is not types.UNKNOWN
        type_ = expected if expected and is_guided else self.common_type([each.expression for each in results], None)
        for result in results:
            result.expression = self.convert(result.expression, type_)
        return tree.Valued(syntax.at, type_, end, switch)

    def _switch(self, syntax: nodes.Switch | nodes.SwitchExpression, end: tree.Label | None) -> tree.Switch:
        selector = self.expression(syntax.selector)
        type_ = types.upper_bound(selector.type)
        # An enum's constants, or the strings met so far: a key is a place in this list.
        named = [each.name for each in type_.symbol.constants] if isinstance(type_, ClassType) else []
        arms, seen = [], set[int | None]()
        with self.scope():
            for case in syntax.cases:
                keys = [self._key(label, type_, named) for label in case.labels]
                for key in (None,) if case.is_default else keys:
                    if key in seen:
                        raise Refusal("duplicate", "this case appears twice", case.at, "remove one")
                    seen.add(key)
                body = self.block(case.statements, case.at)
                if case.is_arrow and end:
                    body = tree.Block(case.at, (*body.statements, tree.Jump(case.at, end)))
                arms.append(tree.Arm(tuple(keys), case.is_default, body))
        is_enum = isinstance(type_, ClassType) and type_.symbol.kind == "enum"
        is_exhaustive = None in seen or (is_enum and len(seen) == len(named))
        return tree.Switch(syntax.at, self._selector(selector, type_, named), tuple(arms), is_exhaustive)

    def _key(self, label: nodes.Expression, type_: Type, named: list[str]) -> int:
        if isinstance(type_, ClassType) and type_.symbol.kind == "enum":
            name = label.name if isinstance(label, nodes.Name) else ""
            if name not in named:
                remedy = did_you_mean(name, named, "write the constant's name alone")
                raise Refusal("unknown-name", f"this is not a constant of {type_}", label.at, remedy)
            return named.index(name)
        value = self.value(label, types.unboxed(type_) or type_)
        if isinstance(value, tree.Constant) and isinstance(value.value, str):
            named += [] if value.value in named else [value.value]
            return named.index(value.value)
        number = constant_value(value)
        if number is None:
            raise Refusal("switch", "a case needs a constant", label.at, "use if and else for other tests")
        return int(number.value)

    def _selector(self, selector: tree.Expression, type_: Type, named: list[str]) -> tree.Expression:
        at, primitive = selector.at, types.unboxed(type_)
        if primitive and primitive.sort is Sort.INT:
            return self.convert(selector, INT)
        if isinstance(type_, ClassType) and type_.symbol.kind == "enum":
            return tree.FieldRead(at, INT, selector, self.library("Enum").symbol.fields["ordinal"])
        if not types.is_class(type_, STRING):
            raise Refusal("switch", f"a switch cannot select on {type_}", at, "use if and else")
        strings = ArrayType(type_)
        cases = tree.ArrayLiteral(at, strings, strings, tuple(tree.Constant(at, type_, each) for each in named))
        return tree.Call(at, INT, self.library(STRING).symbol.methods["placeAmong"][0], selector, (cases,))
