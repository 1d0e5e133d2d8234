"""Notes for message sequence charts: who does what with a channel or timer. None of the model's code runs for them."""

from verij.checker import types
from verij.checker.symbols import LAMBDA, Field
from verij.checker.types import ArrayType, ClassType, Type
from verij.compiler.cells import SIZE, is_enum, is_plain, is_sequence
from verij.compiler.choices import ChoiceExecutor
from verij.errors import Position
from verij.program import build
from verij.program.expressions import NULL, Expr
from verij.program.operators import REF
from verij.program.text import Alternatives, Shown, Text

TRAFFIC = "traffic"
_MAX_NESTING, _MAX_ELEMENTS = 3, 8  # of what is shown of a message
_MANY_TARGETS = 4  # each has a text of its own, so their parts are shown less deep


class TrafficExecutor(ChoiceExecutor):
    def note_traffic(self, action: Expr, medium: Expr, message: Expr, at: Position) -> None:
        """Its texts are the action, the message and the titles of its numbers, which are the actor and the medium."""
        actor = self._actor()
        title = (self._entry_title(),) if actor is NULL else self._title(actor)
        texts = self.memory.text(action), self._described(message, _MAX_NESTING), title, self._title(medium)
        self.note(TRAFFIC, texts, (actor, medium), at)

    def _stored(self, cell: int, key: object) -> Expr | None:
        return self.flow.get(self.path, (cell, key))

    def _is_pinned(self, cell: int) -> bool:
        return self.layout is not None and cell in self.layout.survey.pinned

    def _actor(self) -> Expr:
        """The innermost object of the model's own that is running a method, apart from the model object."""
        for activation in reversed(self._activations):
            routine = activation.method.routine
            if routine and routine.this and not activation.method.owner.is_library:
                this = self._stored(-activation.depth, routine.this) or NULL
                actors = {cell: self._actor_for(cell) for cell in sorted(this.targets)}
                if any(each is not NULL for each in actors.values()):
                    return build.case(this, actors)
        return NULL

    def _actor_for(self, cell: int) -> Expr:
        """A lambda or an anonymous class acts for the object that made it. A record that moves is only data."""
        type_ = self.cells[cell].type
        if not isinstance(type_, ClassType) or type_.symbol is self.model.symbol:
            return NULL
        if type_.symbol.kind == "lambda" or not (type_.symbol.name.isidentifier() or is_enum(type_)):
            maker = self._stored(cell, type_.symbol.outer_field) or NULL
            return build.case(maker, {each: self._actor_for(each) for each in sorted(maker.targets)})
        return build.reference(cell) if not is_plain(type_) or self._is_pinned(cell) else NULL

    def _entry_title(self) -> str:
        """Where no object acts, the method that the step has called stands for the process."""
        methods = [each.method for each in self._activations[1:]] if self.layout else []
        own = [each for each in methods if not each.owner.is_library and each.name != LAMBDA]
        return f"{own[0].syntax.name}()" if own else self.model.symbol.name

    def _title(self, reference: Expr) -> Text:
        return _by_target(reference, {cell: (self._class_name(cell),) for cell in reference.targets})

    def _class_name(self, cell: int) -> str:
        type_ = self.cells[cell].type
        return type_.symbol.name if isinstance(type_, ClassType) else str(type_)

    def _described(self, value: Expr, nesting: int, type_: Type | None = None) -> Text:
        if value.sort is not REF:
            return (Shown(value, str(type_)),)
        nesting -= nesting > 0 and len(value.targets) > _MANY_TARGETS
        return _by_target(value, {cell: self._object_text(cell, nesting) for cell in value.targets})

    def _object_text(self, cell: int, nesting: int) -> Text:
        type_ = self.cells[cell].type
        if not cell or self.cells[cell].string is not None:
            return self.memory.text(build.reference(cell))
        if is_enum(type_):
            name = self.model.symbol.names.library_type("java.lang.Enum").symbol.fields["name"]
            return self.memory.text(self._stored(cell, name) or NULL)
        fields = [
            (field, value)
            for field in self.cells.fields(cell)
            if isinstance(field, Field) and (value := self._stored(cell, field))
        ]
        if types.unboxed(type_) and fields:
            return self._described(fields[0][1], nesting, fields[0][0].type)
        if self._is_pinned(cell) and not is_plain(type_):
            return (Shown(build.reference(cell), "object"),)  # by its path
        if not nesting:
            return ("...",)
        if is_sequence(type_):
            return ("[", *self._elements_text(cell, nesting - 1), "]")
        text: Text = ()
        for field, value in fields:
            text += (f"{', ' if text else ''}{field.name}=", *self._described(value, nesting - 1, field.type))
        return (f"{self._class_name(cell)}(", *text, ")") if text else (self._class_name(cell),)

    def _elements_text(self, cell: int, nesting: int) -> Text:
        type_, size = self.cells[cell].type, self._stored(cell, SIZE) or build.integer(0)
        text: Text = ()
        for index in range(min(size.high, _MAX_ELEMENTS + 1)):
            element = self._stored(cell, index)
            shown: Text = ("...",)
            if element and index < _MAX_ELEMENTS:
                shown = self._described(element, nesting, type_.element if isinstance(type_, ArrayType) else None)
            is_there = build.less(build.integer(index), size)
            text += (Alternatives(is_there, {False: (), True: (", " if index else "", *shown)}),)
        return text


def _by_target(reference: Expr, texts: dict[int, Text]) -> Text:
    return texts[reference.value] if reference.is_const else (Alternatives(reference, texts),)
