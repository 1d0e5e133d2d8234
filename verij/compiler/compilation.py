"""Compiles a checked model under the current guesses."""

from functools import cached_property

from verij.checker import tree, types
from verij.checker.model import CheckedModel
from verij.checker.symbols import Field
from verij.compiler.cells import MODEL, Cells, Location, is_sequence
from verij.compiler.executor import Unreachable
from verij.compiler.guesses import Guesses, Recompile
from verij.compiler.layout import Layout
from verij.compiler.packing import Outcome, commit
from verij.compiler.shapes import shape_of
from verij.compiler.startup import ModelExecutor
from verij.compiler.survey import Survey
from verij.errors import Position, Refusal
from verij.limits import watch
from verij.program import build
from verij.program.expressions import NULL, TRUE, Expr, const
from verij.program.graph import Done, Drop, Program
from verij.program.operators import DOUBLE, LONG, REF
from verij.program.shape import STATIC_CELL, Shape
from verij.program.text import Shown

WATCH = "watch"


def compile_model(model: CheckedModel, guesses: Guesses, marks_lines: bool = False) -> Compilation:
    watch().begin("compiling")
    while True:
        try:
            return Compilation(model, guesses, marks_lines)
        except Recompile:
            continue


class Compilation:
    """`start` makes an initial state from a blank one, and `step` makes a successor."""

    def __init__(self, model: CheckedModel, guesses: Guesses, marks_lines: bool) -> None:
        self._model, self._guesses, self._marks_lines = model, guesses, marks_lines
        self._cells = Cells(model.symbol.names.library_type("java.lang.String"))
        constructor = ModelExecutor(model, guesses, self._cells, None)
        constructor.marks_lines = marks_lines
        try:
            constructor.construct()
        except Unreachable:
            self._cells.static_fields.clear()
            self._lay_out(constructor)
            self.start = self.step = constructor.program()
            return
        self._lay_out(constructor)
        self._finish(constructor, model.constructor.syntax.at, is_first=True)
        self.start = constructor.program()
        stepper = self._executor()
        try:
            stepper.resume(
                stepper.invoke(model.transition, [self._model_object(stepper)], None, model.transition.syntax.at)
            )
            self._finish(stepper, model.transition.syntax.at)
        except Unreachable:
            pass
        if self._layout.survey.has_news:
            raise Recompile
        self.step = stepper.program()

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self._layout)

    def condition(self, atom: tree.Routine) -> Program:
        """A program that changes nothing, and is dropped where the atom is false."""
        return self._observer(atom, "a formula", [])

    def quantity(self, atom: tree.Routine) -> Program:
        """A program that changes nothing, and notes the atom's value as a reward."""
        return self._observer(atom, "a formula", [], "reward")

    def watched(self, routine: tree.Routine) -> Program:
        """A program that changes nothing, and notes the string that the routine gives and whether it is null."""
        return self._observer(routine, "a watched expression", [], WATCH)

    def drawing(self, routine: tree.Routine, scene: tree.Expression) -> Program:
        """A program that changes nothing, and whose notes draw the state."""
        return self._observer(routine, "draw", [scene])

    def _observer(self, routine: tree.Routine, what: str, arguments: list[tree.Expression], note: str = "") -> Program:
        executor = self._executor()
        executor.forbidding_choices = what

        def forbid_change(location: Location) -> None:
            if location[0] in self._layout.homes:
                message = f"{what} must not change the state, but this does"
                raise Refusal("side-effect", message, executor.statement_at, "write a method that only reads")

        executor.memory.on_store = forbid_change
        try:
            operands = [self._model_object(executor), *(executor.hold(executor.value(each)) for each in arguments)]
            result = executor.hold(TRUE)
            executor.resume(executor.inline(routine, operands, result))
            value, at = executor.fetch(result), self._model.symbol.syntax.at
            if note == WATCH:
                executor.note(note, (executor.memory.text(value),), (build.equal(value, NULL),), at)
            elif note:
                executor.note(note, (), (value,), at)
            else:
                executor.end_if(build.not_(value), lambda: Drop(()))
            executor.flow.end(executor.path, Done(()))
        except Unreachable:
            pass
        return executor.program()

    def _lay_out(self, constructor: ModelExecutor) -> None:
        self._statics = constructor.statics
        survey = Survey(self._guesses, constructor.memory)
        self._layout = constructor.layout = Layout(survey, constructor.memory, self._model.symbol.syntax.at)

    def _executor(self) -> ModelExecutor:
        executor = ModelExecutor(self._model, self._guesses, self._cells, self._layout)
        executor.statics, executor.marks_lines = self._statics, self._marks_lines
        executor.memory.on_store = executor.keep_statics_fixed if self._statics.readers else None
        return executor

    def _model_object(self, executor: ModelExecutor) -> Location:
        return executor.hold(executor.fetch((STATIC_CELL, MODEL)))

    def _finish(self, executor: ModelExecutor, at: Position, is_first: bool = False) -> None:
        outcome = commit(self._layout, executor.memory, at, is_final=True, is_first=is_first)
        if outcome is Outcome.DONE:
            executor.flow.defaults = self._layout.defaults
            try:
                self._check_bounds(executor)
                executor.flow.end(executor.path, Done(()))
            except Unreachable:
                pass

    def _check_bounds(self, executor: ModelExecutor) -> None:
        """`@Range` and `@Capacity`."""
        for home in self._layout.homes.values() if self._model.bounds else ():
            for field, place in home.places.items():
                if isinstance(field, Field) and field in self._model.bounds:
                    self._check_bound(executor, field, place.name, place.value, place.alive)

    def _check_bound(self, executor: ModelExecutor, field: Field, name: str, value: Expr, is_there: Expr) -> None:
        is_capacity, low, high = self._model.bounds[field]
        if value.sort is REF:
            sequences = [cell for cell in value.targets if cell and is_sequence(self._cells[cell].type)]
            is_there = build.and_(is_there, build.is_among(value, sequences))
            size = executor.memory.size(value)
            for index in range(0 if is_capacity else size.high):
                if element := executor.memory.read(value, index):
                    is_inside = build.and_(is_there, build.less(build.integer(index), size))
                    self._check_bound(executor, field, f"{name}[{index}]", element, is_inside)
            if not is_capacity:
                return
            name, value = f"the size of {name}", size
        wide = value if value.sort in (LONG, DOUBLE) else build.apply("long", value)
        is_inside = build.and_(build.at_most(const(wide.sort, low), wide), build.at_most(wide, const(wide.sort, high)))
        promise = f"@Capacity({high})" if is_capacity else f"@Range(min = {low}, max = {high})"
        message = (
            f"{name} is ",
            Shown(value, types.DOUBLE.name if value.sort is DOUBLE else "long"),
            f", outside {promise}",
        )
        exception = "CapacityError" if is_capacity else "RangeError"
        executor.fail_if(build.and_(is_there, build.not_(is_inside)), exception, message, field.syntax.at)
