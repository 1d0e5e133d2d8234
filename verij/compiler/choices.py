"""The methods of `verij.VeriJ` that have no meaning in plain Java."""

import math
from collections.abc import Callable, Hashable

from verij.checker import types
from verij.checker.symbols import Method
from verij.checker.types import ArrayType
from verij.compiler.cells import Location
from verij.compiler.executor import Unreachable
from verij.compiler.packing import Outcome
from verij.compiler.statements import StatementExecutor
from verij.errors import Position, Refusal
from verij.program import build
from verij.program.expressions import NULL, TRUE, Expr, Slot, const
from verij.program.graph import Choose, Chooser, Drop, Question
from verij.program.operators import DOUBLE, INT, REF
from verij.program.text import Shown, Text

PLAIN_JAVA = ("exists", "forall", "count")
_TOLERANCE = 1e-12
_ZERO, _ONE = build.integer(0), build.integer(1)


def _real(value: float) -> Expr:
    return const(DOUBLE, value)


class ChoiceExecutor(StatementExecutor):
    forbidding_choices = ""  # what is being compiled, if it must not choose

    def verij_call(self, method: Method, operands: list[Location], at: Position) -> Expr | None:
        name = method.name
        if self.forbidding_choices:
            remedy = "move the call into the constructor or transition()"
            raise Refusal("side-effect", f"{self.forbidding_choices} cannot call {name}", at, remedy)
        if name == "assume":
            self.end_if(build.not_(self.fetch(operands[0])), lambda: Drop(()))
        elif name in ("event", "reward"):
            self.note(name, (self.memory.text(self.fetch(operands[0])),), tuple(map(self.fetch, operands[1:])), at)
        else:
            if self.commit(self.path) is Outcome.OUTGROWN:
                raise Unreachable
            self.settle()
            values = [self.fetch(each) for each in operands]
            has_label = bool(values) and types.is_class(method.parameter_types[0], "java.lang.String")
            return self._choice(method, values[has_label:], self.memory.text(values[0]) if has_label else (), at)
        return None

    def _choice(self, method: Method, values: list[Expr], label: Text, at: Position) -> Expr:
        free = Chooser.CONTROLLER if self.is_controlling else Chooser.ENVIRONMENT
        question = Question(label, is_boolean=method.result is types.BOOLEAN and method.name != "choose")
        match method.name:
            case "NDChoice":
                return build.equal(self._choose(_ZERO, _ONE, free, question, at), _ONE)
            case "random":
                return self._choose(values[0], values[1], free, question, at)
            case "choose" | "chooseFairly":
                return self._element(method, self.non_null(values[0], "elements", at), free, label, at)
            case "uniform":
                self._invalid_if(build.less(values[1], values[0]), ("uniform has no value to pick from",), at)
                return self._choose(values[0], values[1], Chooser.CHANCE, question, at)
            case "flip":
                is_valid = build.and_(
                    build.at_most(_real(-_TOLERANCE), values[0]), build.at_most(values[0], _real(1 + _TOLERANCE))
                )
                self._invalid_if(build.not_(is_valid), (Shown(values[0], "double"), " is not a probability"), at)
                weights = {0: build.apply("sub", _real(1), values[0]), 1: values[0]}
                return build.equal(self._weighted(_ONE, weights, Chooser.CHANCE, question, at), _ONE)
            case "weighted" | "race":
                return self._among_weights(method.name, self.non_null(values[0], "elements", at), question, at)
            case "uniformReal":
                return self._choose(values[0], values[1], Chooser.CHANCE, question, at)
        standard = self._choose(_real(-math.inf), _real(math.inf), Chooser.CHANCE, question, at)
        return build.apply("add", values[0], build.apply("mul", values[1], standard))

    def _invalid_if(self, condition: Expr, message: Text, at: Position) -> None:
        self.fail_if(condition, "IllegalArgumentException", message, at)

    def _slot(self, low: Expr, high: Expr, at: Position) -> Slot:
        if low.sort is INT and low.low > high.high:
            self.end_if(TRUE, lambda: Drop(()))
        slot = Slot("choice", at, low.sort, (low.low, high.high))
        self.flow.temporaries.add(slot)
        self.flow.choices.add(slot)
        return slot

    def _emit(self, make: Callable[[tuple[int, ...]], Choose], slot: Slot) -> Expr:
        self.flow.emit(self.path.cursor, make)
        return build.integer(slot.low) if slot.sort is INT and slot.low == slot.high else slot

    def _chooser(self, chooser: Chooser) -> Chooser:
        return chooser if self.layout else Chooser.ENVIRONMENT  # the constructor's choices are all free

    def _choose(self, low: Expr, high: Expr, chooser: Chooser, question: Question, at: Position) -> Expr:
        slot = self._slot(low, high, at)
        return self._emit(
            lambda after: Choose(after, slot, low, high, TRUE, None, self._chooser(chooser), at, question), slot
        )

    def _element(self, method: Method, options: Expr, chooser: Chooser, label: Text, at: Position) -> Expr:
        last = build.add(self.memory.size(options), -1)
        slot = self._slot(_ZERO, last, at)
        element = self.memory.element(options, slot)
        assert element is not None
        declared = method.parameter_types[-1]
        type_name = str(declared.element) if isinstance(declared, ArrayType) and element.sort is not REF else ""
        question = Question(label, element=Shown(element, type_name))
        is_fair = method.name == "chooseFairly"
        fairness = is_fair, self._identities(options, at) if is_fair else None
        self._emit(
            lambda after: Choose(after, slot, _ZERO, last, TRUE, None, self._chooser(chooser), at, question, *fairness),
            slot,
        )
        return element

    def _identities(self, options: Expr, at: Position) -> tuple[Hashable, ...] | None:
        """An object that the step itself makes, such as a lambda, is known by its place in the collection."""
        size, layout = self.memory.size(options), self.layout
        if not (layout and size.is_const):
            return None
        found: list[Hashable] = []
        for index in range(size.value):
            element = self.memory.read(options, index) or NULL
            if not element.is_const or (element.value in layout.homes and element.value not in layout.survey.pinned):
                return None
            cell = element.value
            is_lasting = not cell or cell in layout.homes or isinstance(self.cells[cell].string, str)
            found.append(cell if is_lasting else (at, index, self.cells[cell].type))
        return tuple(found)

    def _among_weights(self, name: str, array: Expr, question: Question, at: Position) -> Expr:
        size = self.memory.size(array)
        weights = {}
        for index in range(size.high):
            weight = self.memory.read(array, index) or _real(0)
            weights[index] = weight = build.ite(build.less(build.integer(index), size), weight, _real(0))
            is_valid = build.and_(build.at_most(_real(0), weight), build.less(weight, _real(math.inf)))
            self._invalid_if(build.not_(is_valid), (Shown(weight, "double"), f" is not a valid argument of {name}"), at)
        if name == "weighted":
            is_any = build.any_of(build.less(_real(0), weight) for weight in weights.values())
            self._invalid_if(build.not_(is_any), ("the weights are all zero",), at)
        chooser = Chooser.CHANCE if name == "weighted" else Chooser.RACE
        return self._weighted(build.add(size, -1), weights, chooser, question, at)

    def _weighted(
        self, last: Expr, weights: dict[int, Expr], chooser: Chooser, question: Question, at: Position
    ) -> Expr:
        slot = self._slot(_ZERO, last, at)
        possible = build.case(slot, {index: build.less(_real(0), weight) for index, weight in weights.items()})
        weight = build.case(slot, weights)
        return self._emit(
            lambda after: Choose(after, slot, _ZERO, last, possible, weight, self._chooser(chooser), at, question), slot
        )
