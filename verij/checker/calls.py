"""Overload resolution (JLS 15.12), inference of type arguments, and lambdas, which become small classes."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import replace

from verij.checker import tree, types
from verij.checker.context import AlreadyReported
from verij.checker.conversions import Conversions
from verij.checker.symbols import LAMBDA, ClassSymbol, Local, Method
from verij.checker.types import UNKNOWN, ArrayType, ClassType, Type, TypeVariable, Wildcard
from verij.errors import Position, Refusal
from verij.frozen import frozen
from verij.syntax import nodes
from verij.syntax.expressions import dotted_name

Argument = tree.Expression | nodes.Expression  # the latter waits for the type of its parameter
Bounds = defaultdict[TypeVariable, list[Type]]
_FUNCTIONS = (nodes.Lambda, nodes.MethodReference)


class NeedsTarget(Exception):
    """An argument holds a lambda that cannot be checked before the call around it is resolved."""


@frozen
class Candidate:
    method: Method
    bindings: dict[TypeVariable, Type]  # of the type parameters of its class
    free: list[TypeVariable]  # to be inferred
    result: Type

    def parameters(self, count: int, is_spread: bool) -> list[Type]:
        declared = [types.substitute(each, self.bindings) for each in self.method.parameter_types]
        if is_spread and isinstance(last := declared[-1], ArrayType):
            return declared[:-1] + [last.element] * (count - len(declared) + 1)
        return declared


@frozen
class Invocation:
    method: Method
    arguments: tuple[tree.Expression, ...]
    result: Type


def candidate(method: Method, receiver: Type | None) -> Candidate:
    view = types.as_super(receiver, method.owner) if receiver and not method.is_static else None
    bindings = types.bindings_of(view) if view else {}
    return Candidate(method, bindings, method.type_parameters, types.substitute(method.result, bindings))


def function_of(target: Type) -> Candidate | None:
    """The one abstract method of a functional interface."""
    if not isinstance(target, ClassType) or target.symbol.kind != "interface":
        return None
    abstract = target.symbol.abstract_methods()
    return candidate(abstract[0], target) if len(abstract) == 1 else None


class CallChecker(Conversions):
    @abstractmethod
    def classify(self, syntax: nodes.Expression) -> tree.Expression | ClassSymbol:
        """What stands before a dot."""

    def invoke(
        self,
        candidates: list[Candidate],
        syntax: tuple[nodes.Expression, ...],
        at: Position,
        expected: Type | None = None,
    ) -> Invocation:
        arguments = [self._early(each) for each in syntax]
        chosen, is_spread = self._most_specific(candidates, arguments, at)
        formals = chosen.parameters(len(arguments), is_spread)
        bounds: Bounds = defaultdict(list)
        for formal, argument in zip(formals, arguments, strict=True):
            if isinstance(argument, tree.Expression):
                _collect(formal, self.boxed(argument.type), bounds)
        demanded = _demanded(chosen.result, expected) if chosen.free and expected else {}

        def solution() -> dict[TypeVariable, Type]:
            top = self.library(types.OBJECT)
            found = {each: types.common_supertype(bounds[each] or [UNKNOWN], top) for each in chosen.free}
            return {
                each: demanded.get(each) or (UNKNOWN if found[each] is types.NULL else found[each]) for each in found
            }

        values = []
        for formal, argument in zip(formals, arguments, strict=True):
            if isinstance(argument, nodes.Expression):
                argument = self.expression(argument, types.substitute(formal, solution()))
                _collect(formal, argument.type, bounds)
            values.append(argument)
        solved = solution()
        values = [
            self.convert(value, types.substitute(formal, solved)) for value, formal in zip(values, formals, strict=True)
        ]
        if is_spread:
            fixed = len(chosen.method.parameters) - 1
            array = types.erasure(chosen.method.parameter_types[-1])
            assert isinstance(array, ArrayType)
            values[fixed:] = [tree.ArrayLiteral(at, array, array, tuple(values[fixed:]))]
        return Invocation(chosen.method, tuple(values), types.substitute(chosen.result, solved))

    def _early(self, syntax: nodes.Expression) -> Argument:
        if isinstance(syntax, _FUNCTIONS):
            return syntax
        was_trying, self.is_trying = self.is_trying, True
        try:
            return self.expression(syntax)
        except NeedsTarget:
            return syntax
        finally:
            self.is_trying = was_trying

    def _most_specific(
        self, candidates: list[Candidate], arguments: list[Argument], at: Position
    ) -> tuple[Candidate, bool]:
        for with_boxing, is_spread in ((False, False), (True, False), (True, True)):
            fitting = [each for each in candidates if self._applies(each, arguments, with_boxing, is_spread)]
            if len(fitting) == 1:
                return fitting[0], is_spread
            count = max([len(arguments), *(len(each.method.parameters) for each in fitting)])
            erased = {each: [types.erasure(one) for one in each.parameters(count, is_spread)] for each in fitting}
            for best in fitting:
                if all(all(map(types.is_subtype, erased[best], erased[other], strict=False)) for other in fitting):
                    return best, is_spread
            if fitting:
                message = f"this call fits both {fitting[0].method} and {fitting[1].method}"
                raise Refusal("ambiguous-call", message, at, "cast an argument to say which is meant")
        given = ", ".join(str(each.type) if isinstance(each, tree.Expression) else "a lambda" for each in arguments)
        known = " and ".join(str(each.method) for each in candidates[:8])
        message = f"{candidates[0].method.syntax.name} cannot be called with ({given})"
        raise Refusal("arguments", message, at, f"there is {known}")

    def _applies(self, option: Candidate, arguments: list[Argument], with_boxing: bool, is_spread: bool) -> bool:
        count = len(option.method.parameters)
        if not (option.method.is_varargs and len(arguments) >= count - 1 if is_spread else len(arguments) == count):
            return False
        open_ = dict.fromkeys(option.free, UNKNOWN)
        for formal, argument in zip(option.parameters(len(arguments), is_spread), arguments, strict=True):
            formal = types.substitute(formal, open_)
            if isinstance(argument, tree.Expression):
                fits = self.is_convertible(argument.type, formal, with_boxing)
            elif isinstance(argument, _FUNCTIONS) and formal is not UNKNOWN:
                function = function_of(formal)
                fits = function is not None and (
                    not isinstance(argument, nodes.Lambda)
                    or len(argument.parameters) == len(function.method.parameters)
                )
            else:
                fits = types.is_reference(formal)
            if not fits:
                return False
        return True

    def non_null(self, value: tree.Expression) -> tree.Expression:
        (require, *_) = self.library("java.util.Objects").symbol.methods["requireNonNull"]
        return tree.Call(value.at, value.type, require, None, (value,))

    def function(self, syntax: nodes.Lambda | nodes.MethodReference, target: Type | None) -> tree.Expression:
        function = function_of(target) if target else None
        if function is None or not isinstance(target, ClassType):
            if self.is_trying:
                raise NeedsTarget
            remedy = "assign it to a variable of an interface type with one abstract method"
            raise Refusal("type", "a lambda or method reference needs a functional interface here", syntax.at, remedy)
        formals = function.parameters(0, is_spread=False)
        if isinstance(syntax, nodes.Lambda):
            return self._lambda(syntax, target, function, formals)
        return self._method_reference(syntax, target, function, formals)

    def _lambda(self, syntax: nodes.Lambda, target: ClassType, function: Candidate, formals: list[Type]) -> tree.New:
        at = syntax.at
        if len(syntax.parameters) != len(formals):
            raise Refusal("type", f"a {target} takes {len(formals)} parameters", at, "change the lambda's parameters")
        parameters = [
            Local(
                each.name, self.names.resolve(each.type) if each.type and each.type.name != "var" else formal, each.at
            )
            for each, formal in zip(syntax.parameters, formals, strict=True)
        ]
        if self.is_trying and any(each.type is UNKNOWN for each in parameters):
            raise NeedsTarget
        symbol = ClassSymbol(
            nodes.Class(at, nodes.Modifiers(), "lambda", "lambda"),
            self.names,
            self.symbol.local_name("lambda"),
            self.symbol,
        )
        symbol.parents = [self.library(types.OBJECT), target]
        self.shared.birthplaces[symbol] = self.snapshot()
        method = symbol.hidden_method(LAMBDA, is_static=False)
        method.result = function.result
        method.routine, returned = self.lambda_routine(symbol, parameters, syntax.body, function.result)
        # Say what the lambda has shown about type arguments that were still open.
        bounds: Bounds = defaultdict(list)
        general = candidate(function.method, target.symbol.this_type)
        shown = [*zip(general.parameters(0, False), (each.type for each in parameters), strict=True)]
        for formal, actual in (*shown, *((general.result, each) for each in returned)):
            _collect(formal, actual, bounds)
        arguments = [
            types.common_supertype(bounds[parameter] or [UNKNOWN], self.library(types.OBJECT))
            if known is UNKNOWN
            else known
            for parameter, known in types.bindings_of(target).items()
        ]
        return tree.New(
            at, ClassType(target.symbol, tuple(arguments)), symbol, tuple(self.hidden_values(symbol, at)), None, ()
        )

    def _method_reference(
        self, syntax: nodes.MethodReference, target: ClassType, function: Candidate, formals: list[Type]
    ) -> tree.Expression:
        at, name, written = syntax.at, syntax.name, syntax.target
        values: tuple[nodes.Expression, ...] = tuple(nodes.Name(at, f"${index}") for index in range(len(formals)))
        parameters = tuple(nodes.Variable(at, nodes.Modifiers(), None, f"${index}") for index in range(len(formals)))

        def as_lambda(body: nodes.Expression) -> tree.New:
            return self._lambda(nodes.Lambda(at, parameters, body), target, function, formals)

        if isinstance(written, nodes.This | nodes.Super):
            return as_lambda(nodes.Call(at, written, name, values))
        owner = written if isinstance(written, nodes.TypeName) else self.classify(written)
        if isinstance(owner, tree.Expression):
            with self.scope(receiver := Local("$receiver", owner.type, at)):
                made = as_lambda(nodes.Call(at, nodes.Name(at, receiver.name), name, values))
            if receiver not in made.symbol.captured:
                raise AlreadyReported
            return replace(made, presets=((made.symbol.captured[receiver], self.non_null(owner)),))
        type_name = written if isinstance(written, nodes.TypeName) else nodes.TypeName(at, dotted_name(written))
        if name == "new" and type_name.dimensions:
            return as_lambda(nodes.NewArray(at, type_name, values, None))
        if name == "new":
            return as_lambda(nodes.New(at, type_name, values))
        owner_type = self.names.resolve(type_name)
        methods = owner_type.symbol.find_methods(name) if isinstance(owner_type, ClassType) else []
        is_static = any(each.is_static and (each.is_varargs or len(each.parameters) == len(values)) for each in methods)
        if isinstance(written, nodes.Expression) and (is_static or not values):
            return as_lambda(nodes.Call(at, written, name, values))
        if formals and formals[0] is UNKNOWN:
            formals[0] = owner_type
        return as_lambda(nodes.Call(at, values[0] if values else None, name, values[1:]))


def _collect(formal: Type, actual: Type, bounds: Bounds) -> None:
    """Notes what the type variables in `formal` must admit for `actual` to fit it."""
    actual = actual.bound if isinstance(actual, Wildcard) else actual
    match formal:
        case TypeVariable() if types.is_reference(actual):
            bounds[formal].append(actual)
        case Wildcard():
            _collect(formal.bound, actual, bounds)
        case ArrayType() if isinstance(actual, ArrayType):
            _collect(formal.element, actual.element, bounds)
        case ClassType() if formal.arguments and (view := types.as_super(actual, formal.symbol)):
            for inner_formal, inner_actual in zip(formal.arguments, view.arguments, strict=False):
                _collect(inner_formal, inner_actual, bounds)


def _demanded(result: Type, expected: Type) -> dict[TypeVariable, Type]:
    """The type arguments that the place of a call fixes."""
    view = types.as_super(result, expected.symbol) if isinstance(expected, ClassType) else None
    if view is None or not isinstance(expected, ClassType) or isinstance(result, TypeVariable):
        return {}
    bounds: Bounds = defaultdict(list)
    _collect(view, expected, bounds)
    return {variable: found[0] for variable, found in bounds.items() if found[0] is not UNKNOWN}
