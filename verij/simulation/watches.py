"""Expressions whose values are shown beside each state of a trace."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from verij.checker import tree, types
from verij.checker.conversions import STRING
from verij.checker.model import CheckedModel
from verij.compiler.compilation import WATCH
from verij.errors import Position, Refusal, Source, unsupported
from verij.limits import watch
from verij.model import Model
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr
from verij.program.graph import Branch, Done, Drop, Fail, Node, Note, Outgrown, Program, State
from verij.program.labels import is_named
from verij.program.passes import assemble, bare
from verij.program.text import java_value
from verij.program.values import Constant, Primitive
from verij.simulation.playback import Playback, text_at
from verij.simulation.stepper import Stepper
from verij.simulation.trace import Thrown, Trace, Watched
from verij.syntax import nodes
from verij.syntax.parser import parse_expression

# In Java, a single colon only comes after a question mark, a quote or a brace.
_NAMED = re.compile(r"""([^:?"'{]+\??):(?!:)(.*)""", re.S)


def named(text: str) -> tuple[str, str]:
    """The name and the expression in `NAME: EXPR`. A bare expression is its own name."""
    found = _NAMED.fullmatch(text.strip())
    return (found[1].strip(), found[2].strip()) if found else (text.strip(), text.strip())


class Reading(NamedTuple):
    """What a watch's program comes to in a state."""

    text: str  # as Java prints it, or the name of what it throws
    is_null: bool = False
    has_thrown: bool = False


class Column:
    def __init__(self, model: Model, source: Source) -> None:
        self._model, self._source, self.expression = model, source, source.text
        self._routine, self._type = _checked(model.checked, parse_expression(source))
        self._stepper: Stepper | None = None

    @property
    def program(self) -> Program:
        return self._model.watched(self._routine)

    def reading(self, state: State) -> Reading:
        if self._stepper is None or self._stepper.program is not self.program:
            self._stepper = Stepper(self.program)
        runner, found = self._stepper.runner, []

        def read(note: Note, values: list[int]) -> None:
            if note.kind == WATCH:
                found.append(Reading(text_at(runner, note.texts[0], values), runner.value(note.numbers[0], values)))

        try:
            end = self._stepper.begin(state, read).node
        except Outgrown as outgrown:
            self._model.widen_observers(outgrown)
            return self.reading(state)
        assert isinstance(end, Done | Fail)
        return Reading(end.exception, has_thrown=True) if isinstance(end, Fail) else found[0]

    def test(self, reading: Reading) -> Program:
        """A program that is dropped in the states that give another reading."""
        program = self.program
        nodes: dict[int, Node] = dict(enumerate(program.nodes)) | {-1: Drop(()), -2: Done(())}
        for index, node in enumerate(program.nodes):
            if isinstance(node, Fail):
                nodes[index] = Node((-2 if reading.has_thrown and node.exception == reading.text else -1,))
            elif isinstance(node, Note) and node.kind == WATCH:
                is_null = node.numbers[0] if reading.is_null else build.not_(node.numbers[0])
                agrees = FALSE if reading.has_thrown else build.and_(is_null, self._spells(node, reading.text))
                onward = node.next[0] if agrees is TRUE else -1
                nodes[index] = Node((onward,)) if agrees.is_const else Branch((node.next[0], -1), agrees, (True,))
        return bare(assemble(nodes, 0, program.state))

    def _spells(self, note: Note, text: str) -> Expr:
        try:
            return is_named(note, text)
        except Refusal:
            at = Position(self._source, 1, 1)
            raise unsupported("grouping states by String.format", at, "join the parts with +") from None

    def value(self, reading: Reading) -> Watched:
        if reading.has_thrown:
            return Thrown(reading.text)
        if types.is_class(self._type, STRING):
            return None if reading.is_null else reading.text
        if reading.text == "null":
            return None
        primitive = types.unboxed(self._type)
        return (
            Primitive(java_value(reading.text, primitive.name), primitive.name) if primitive else Constant(reading.text)
        )


def _checked(model: CheckedModel, syntax: nodes.Expression) -> tuple[tree.Routine, types.Type]:
    """A method that gives the value as a string, and the value's own type."""
    checker, string = model.checker, model.symbol.names.library_type(STRING)
    body = checker.body_checker(model.symbol, is_static=False)
    body.is_formula = True
    with checker.collecting():
        type_ = types.upper_bound(body.expression(syntax).type)
    checker.raise_refusals()
    if types.is_class(type_, STRING):
        return model.atom(syntax, string), type_
    at, whole = syntax.at, nodes.Parenthesised(syntax.at, syntax)
    empty, null = (parse_expression(Source(at.source.path, each)) for each in ('""', "null"))
    if types.unboxed(type_):
        return model.atom(nodes.Binary(at, "+", empty, whole), string), type_
    if isinstance(type_, types.ClassType) and type_.symbol.inherits("java.lang.Enum"):  # toString may say otherwise
        name = nodes.Conditional(at, nodes.Binary(at, "==", whole, null), null, nodes.Call(at, whole, "name", ()))
        return model.atom(name, string), type_
    message = f"only a number, boolean, enum constant or string can be shown, but this is {type_}"
    raise Refusal("type", message, at, "give one of its fields, or for a list its size()")


class Watches:
    def __init__(self, model: Model, expressions: Sequence[tuple[str, str]] = (), option: str = "--watch") -> None:
        """Refuses a wrong expression now, before any long work."""
        self._model = model
        self.columns: dict[str, Column] = {}
        for name, text in dict.fromkeys(expressions):
            if name in self.columns:
                raise Refusal("usage", f"two columns are named {name}", remedy="give each its own name: 'NAME: EXPR'")
            self.columns[name] = Column(model, Source(option, text))
        model.attempt(lambda: [each.program for each in self.columns.values()])

    @property
    def texts(self) -> list[str]:
        """As on the command line."""
        return [
            name if name == each.expression else f"{name}: {each.expression}" for name, each in self.columns.items()
        ]

    def values(self, state: State) -> dict[str, Watched]:
        return {name: each.value(each.reading(state)) for name, each in self.columns.items()}

    def add_to(self, *traces: Trace | None) -> None:
        def work() -> None:
            watch().begin("evaluating the watches")
            playback = Playback(self._model)
            for trace in filter(None, traces):
                trace.watches = list(self.columns)
                for step, state in zip(trace.steps, playback.states_of(trace.steps), strict=True):
                    step.watched = self.values(state)

        if self.columns:
            self._model.attempt(work)


def add_pictures(model: Model, trace: Trace) -> None:
    """The states of a long trace are not drawn until somebody wants to see them."""

    def work() -> None:
        watch().begin("drawing")
        playback = Playback(model)
        for step, state in zip(trace.steps, playback.states_of(trace.steps), strict=True):
            step.picture = step.picture or playback.picture(state)

    if model.checked.drawing() and not all(step.picture for step in trace.steps):
        model.attempt(work)
