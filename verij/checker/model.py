"""A checked model: its class, its parameters, and what its annotations ask for."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from verij.checker import tree, types
from verij.checker.classes import Checker
from verij.checker.conversions import constant_value
from verij.checker.symbols import ClassSymbol, Field, Method
from verij.errors import Position, Refusal, Source, did_you_mean
from verij.program.text import java_text
from verij.syntax import nodes
from verij.syntax.parser import parse_expression, parse_file
from verij.syntax.walking import spelling

_FOR_THE_MODEL_CLASS = ("Property", "Fairness", "Objective")
_WITH_TRAFFIC = ("verij.Channel", "verij.Countdown")


class Quoted(NamedTuple):
    """A formula in an annotation, and where it stands."""

    text: str
    at: Position


class Bounds(NamedTuple):
    """What `@Range` or `@Capacity` promises."""

    is_capacity: bool
    low: int
    high: int


class CheckedModel:
    def __init__(self, sources: list[Source], defines: Mapping[str, str], main: str | None = None) -> None:
        self.sources = sources
        self.checker = checker = Checker()
        top_level: list[ClassSymbol] = []
        for source in sources:
            with checker.collecting():
                top_level += checker.table.declare(parse_file(source))
        checker.raise_refusals()
        declared = [symbol for outer in top_level for symbol in _with_nested(outer)]
        self.parameters: list[Field] = []
        self._defined: dict[Field, str] = {}
        self._atoms: dict[Hashable, tree.Routine] = {}
        for symbol in declared:
            with checker.collecting():
                symbol.ancestors  # noqa: B018  (reports a bad header before anything relies on it)
                self.parameters += filter(_is_parameter, symbol.fields.values())
        checker.raise_refusals()
        for name, text in defines.items():
            self._define(name, text)
        for symbol in top_level:
            checker.check_class(symbol)
        checker.raise_refusals()
        self.named_enums = [each for each in checker.table.classes.values() if each.is_library and each.constants]
        self.has_traffic = any(name in checker.table.classes for name in _WITH_TRAFFIC)
        self.symbol = _model_class(declared, main)
        self.constructor = _no_argument_constructor(self.symbol)
        (self.transition,) = _transitions(self.symbol)
        self.properties = [
            (self._text(each, "name").text, self._text(each, "formula")) for each in self._marks("Property")
        ]
        self.fairness = [self._text(each, "value") for each in self._marks("Fairness")]
        goals = [(part, self._text(each, part)) for each in self._marks("Objective") for part in each.values]
        self.objective = {part: quoted for part, quoted in goals if quoted.text}
        self.bounds = {f: b for symbol in checker.classes for f in symbol.fields.values() if (b := self._bounds(f))}
        for symbol in checker.classes:
            _check_annotations(symbol, symbol in self.symbol.ancestors or bool(_transitions(symbol)))

    def drawing(self) -> tuple[tree.Routine, tree.Expression] | None:
        """The method `draw(Scene)`, if the model has one, and a scene to call it with."""
        for method in self.symbol.find_methods("draw"):
            if len(method.parameters) == 1 and types.is_class(scene := method.parameter_types[0], "verij.Scene"):
                assert isinstance(scene, types.ClassType)
                if not method.is_static and not method.is_abstract:
                    return self.checker.routine(method), tree.New(method.syntax.at, scene, scene.symbol, (), None, ())
        return None

    def parameter_values(self) -> dict[str, str]:
        """As text that does not depend on how a value was spelt."""
        values = {}
        for field in self.parameters:
            constant = self.checker.constant(field)
            if constant and not isinstance(constant.value, str):
                values[str(field)] = java_text(constant.value.value, str(field.type))
            elif isinstance(field.initialiser, nodes.Select | nodes.Name):
                values[str(field)] = field.initialiser.name
            else:
                values[str(field)] = self._defined.get(field, "computed")
        return values

    def atom(self, syntax: nodes.Expression, result: types.Type = types.BOOLEAN) -> tree.Routine:
        """An expression of a formula, as a method of the model class. Equal ones share it, and so all later work."""
        if (key := (spelling(syntax), result)) not in self._atoms:
            body = self.checker.body_checker(self.symbol, is_static=False, result=result)
            body.is_formula = True
            with self.checker.collecting():
                routine = body.routine((), [body.statement(nodes.Return(syntax.at, syntax))], syntax.at)
            self.checker.raise_refusals()
            self._atoms[key] = routine
        return self._atoms[key]

    def constant(self, syntax: nodes.Expression, symbol: ClassSymbol, type_: types.Type) -> tree.Constant:
        body = self.checker.body_checker(symbol, is_static=True)
        body.is_formula = True
        value = body.value(syntax, type_)
        if not isinstance(value, tree.Constant):
            raise Refusal("constant", "this must be a constant", syntax.at, "use literals and static final fields only")
        return value

    def parameters_named(self, name: str) -> list[Field]:
        return [each for each in self.parameters if f".{each.owner.qualified_name}.{each.name}".endswith(f".{name}")]

    def parameter(self, name: str) -> Field:
        matches = self.parameters_named(name)
        if not matches:
            known = [each.name if "." not in name else str(each) for each in self.parameters]
            listing = f"the parameters are {', '.join(known)}" if known else "only static final fields are parameters"
            raise Refusal("parameter", f"the model has no parameter {name}", remedy=did_you_mean(name, known, listing))
        if len(matches) > 1:
            remedy = f"write {' or '.join(f'{each.owner.qualified_name}.{each.name}' for each in matches)}"
            raise Refusal("parameter", f"several classes have a parameter {name}", remedy=remedy)
        return matches[0]

    def _define(self, name: str, text: str) -> None:
        field = self.parameter(name)
        if field.initialiser is None:
            remedy = "give it its value in its declaration"
            raise Refusal("parameter", f"{field} has no initialiser for -D to replace", field.syntax.at, remedy)
        field.initialiser, self._defined[field] = self._parameter_value(field, text), text

    def _parameter_value(self, field: Field, text: str) -> nodes.Expression:
        at = field.syntax.at
        if isinstance(field.type, types.ClassType):
            known = [each.name for each in field.type.symbol.constants]
            name = text.strip().strip('"').removeprefix(f"{field.type.symbol.name}.")
            if name not in known or field.syntax.type is None:
                raise Refusal("parameter", f"{field.name} cannot be {text}", remedy=f"give one of {', '.join(known)}")
            first, *rest = [*field.syntax.type.name.split("."), name]
            found: nodes.Expression = nodes.Name(at, first)
            for part in rest:
                found = nodes.Select(at, found, part)
            return found
        text = text.strip()
        is_number = text.lstrip("+-").replace(".", "", 1).replace("_", "").isdigit()
        if is_number and text.lstrip("+-")[0] == "0" and text.lstrip("+-")[1:2].isdigit() and "." not in text:
            raise Refusal("parameter", f"Java reads {text} as an octal number", remedy="drop the leading zero")
        suffix = {"long": "L", "float": "f", "double": "d"}.get(str(field.type), "") if is_number else ""
        try:
            value = parse_expression(Source(f"-D {field.name}", text + suffix))
            # A scratch checker, so that no constant is remembered before all parameters are set.
            Checker().body_checker(field.owner, is_static=True).value(value, field.type)
        except Refusal:
            example = {"boolean": "true", "double": "0.5", "float": "0.5", "char": "\"'x'\""}.get(str(field.type), "3")
            message = f"{field.name} has type {field.type}, so it cannot be {text or 'empty'}"
            raise Refusal("parameter", message, remedy=f"write a Java value, as in -D {field.name}={example}") from None
        return value

    def _marks(self, name: str) -> list[nodes.Annotation]:
        owners = [each for each in reversed(self.symbol.ancestors) if not each.is_library]
        return [mark for each in owners for mark in each.names.annotations(each.syntax.modifiers, f"verij.{name}")]

    def _element(
        self, annotation: nodes.Annotation, name: str, symbol: ClassSymbol, type_: types.Type
    ) -> tree.Constant:
        value = annotation.values.get(name)
        if not isinstance(value, nodes.Expression):
            raise Refusal("annotation", f"@{annotation.name} needs {name}", annotation.at, f"add {name} = ...")
        return self.constant(value, symbol, type_)

    def _text(self, annotation: nodes.Annotation, name: str) -> Quoted:
        value = self._element(annotation, name, self.symbol, self.symbol.names.library_type("java.lang.String"))
        return Quoted(value.value if isinstance(value.value, str) else "", value.at)

    def _bounds(self, field: Field) -> Bounds | None:
        def number(annotation: nodes.Annotation, name: str) -> int:
            value = constant_value(self._element(annotation, name, field.owner, types.LONG))
            assert value is not None
            return int(value.value)

        for mark in field.owner.names.annotations(field.syntax.modifiers, "verij.Range"):
            number_type = field.type
            while isinstance(number_type, types.ArrayType):
                number_type = number_type.element
            if not (isinstance(number_type, types.Primitive) and number_type.rank):
                raise Refusal("annotation", "@Range needs a number or an array of numbers", mark.at, "remove it")
            return Bounds(False, number(mark, "min"), number(mark, "max"))
        for mark in field.owner.names.annotations(field.syntax.modifiers, "verij.Capacity"):
            is_list = isinstance(field.type, types.ClassType) and field.type.symbol.inherits("java.lang.Iterable")
            if not (is_list or isinstance(field.type, types.ArrayType)):
                raise Refusal("annotation", "@Capacity needs a list or an array", mark.at, "remove it")
            return Bounds(True, 0, number(mark, "value"))
        return None


def _with_nested(symbol: ClassSymbol) -> list[ClassSymbol]:
    return [symbol, *(each for inner in symbol.nested.values() for each in _with_nested(inner))]


def _is_parameter(field: Field) -> bool:
    is_enum = (
        isinstance(field.type, types.ClassType) and field.type.symbol.kind == "enum" and not field.is_enum_constant
    )
    return field.is_static and field.is_final and (is_enum or isinstance(field.type, types.Primitive))


def _transitions(symbol: ClassSymbol) -> list[Method]:
    found = symbol.find_methods("transition")
    return [each for each in found if not each.parameters and each.result is types.VOID and not each.is_static]


def _model_class(declared: list[ClassSymbol], main: str | None) -> ClassSymbol:
    found = [each for each in declared if each.kind == "class" and not each.is_abstract and _transitions(each)]
    names = ", ".join(each.qualified_name for each in found)
    if not found:
        raise Refusal(
            "model-class", "no class has a method void transition()", remedy="add one: it is the model's step"
        )
    if main is not None:
        found = [each for each in found if main in (each.name, each.qualified_name)]
    if len(found) != 1:
        message = f"{main} is not a model class" if main and not found else "several classes have void transition()"
        raise Refusal("model-class", message, remedy=f"pick one with --main: {names}")
    return found[0]


def _no_argument_constructor(symbol: ClassSymbol) -> Method:
    found = [each for each in symbol.constructors if not each.parameters]
    if not found or symbol.outer_field:
        remedy = "add one, and make the class static if it is nested; pass settings as static final fields"
        raise Refusal("model-class", f"{symbol.name} needs a constructor without arguments", symbol.syntax.at, remedy)
    return found[0]


def _check_annotations(symbol: ClassSymbol, is_model: bool) -> None:
    """An annotation in the wrong place or with a misspelt element would otherwise be ignored."""
    places: list[tuple[nodes.Modifiers, tuple[str, ...]]] = []
    places += [(symbol.syntax.modifiers, _FOR_THE_MODEL_CLASS if is_model else ())]
    places += [(field.syntax.modifiers, ("Range", "Capacity")) for field in symbol.fields.values()]
    places += [
        (method.syntax.modifiers, ("Controller",) if method.syntax.body else ())
        for same_name in symbol.methods.values()
        for method in same_name
    ]
    homes = dict.fromkeys(_FOR_THE_MODEL_CLASS, "the model class") | {"Controller": "a method with a body"}
    for modifiers, allowed in places:
        for name in (*homes, "Range", "Capacity") if modifiers.annotations else ():
            for mark in symbol.names.annotations(modifiers, f"verij.{name}"):
                if name not in allowed:
                    raise Refusal(
                        "annotation", f"@{name} has no effect here", mark.at, f"put it on {homes.get(name, 'a field')}"
                    )
                elements = symbol.names.library_type(f"verij.{name}").symbol.methods
                for element in mark.values.keys() - elements.keys():
                    remedy = did_you_mean(element, elements, f"it has {', '.join(elements) or 'none'}")
                    raise Refusal("annotation", f"@{name} has no element {element}", mark.at, remedy)
