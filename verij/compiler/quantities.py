"""Numeric expressions of formulas."""

from verij.checker import tree
from verij.compiler.cells import Location
from verij.compiler.compilation import Compilation
from verij.compiler.executor import Unreachable
from verij.errors import Position, Refusal
from verij.program.expressions import TRUE
from verij.program.graph import Done, Program


def quantity(self: Compilation, routine: tree.Routine, at: Position) -> Program:
    executor = self._executor()
    executor.forbidding_choices = "a formula"

    def forbid_change(location: Location) -> None:
        if location[0] in self._layout.homes:
            message = "a formula must not change the state, but this does"
            raise Refusal("side-effect", message, executor.statement_at, "write a method that only reads")

    executor.memory.on_store = forbid_change
    try:
        operands = [self._model_object(executor)]
        result = executor.hold(TRUE)
        executor.resume(executor.inline(routine, operands, result))
        executor.note("reward", (), (executor.fetch(result),), at)
        executor.flow.end(executor.path, Done(()))
    except Unreachable:
        pass
    return executor.program()
