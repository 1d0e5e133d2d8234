"""Calls: dispatch on the receiver's cells, then inlining."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence

from verij.checker import tree, types
from verij.checker.symbols import LAMBDA, Method
from verij.checker.types import ClassType
from verij.compiler.cells import Location
from verij.compiler.executor import Executor, Exit
from verij.compiler.paths import Path
from verij.errors import Position
from verij.program import build
from verij.program.expressions import TRUE, Expr

MAX_CALL_DEPTH = 1000


class _Activation:
    def __init__(self, method: Method, depth: int, splits: int, open_depth: int) -> None:
        self.method, self.depth, self.splits = method, depth, splits
        self.open_depth = open_depth  # the calls of this method since the first that depended on the state
        self.recursive_calls = 0


class CallExecutor(Executor):
    _activations: tuple[_Activation, ...] = ()

    @abstractmethod
    def native(self, method: Method, operands: list[Location], at: Position) -> Expr | None: ...

    @abstractmethod
    def is_native(self, method: Method) -> bool: ...

    def call(self, call: tree.Call, result: Location | None) -> list[Path]:
        """The paths on which the call returns; its value is then at `result`."""
        height = self.held
        operands = [self.hold(self.value(each)) for each in filter(None, (call.receiver, *call.arguments))]
        if call.receiver is None:
            self.use_class(call.method.owner)
            paths = self.invoke(call.method, operands, result, call.at)
        else:
            paths = self._dispatch(call, operands, result)
        self.let_go(paths, height)
        return paths

    def _dispatch(self, call: tree.Call, operands: list[Location], result: Location | None) -> list[Path]:
        receiver = self.non_null(self.fetch(operands[0]), f"method {call.method.name}()", call.at)
        by_method: defaultdict[Method, list[int]] = defaultdict(list)
        for cell in sorted(receiver.targets):
            by_method[self._implementation(call, cell)].append(cell)
        groups = list(by_method.items())
        objects = self.count_objects(receiver)
        is_worth_copies = call.method.result is types.VOID or self.flow.is_chosen(receiver)
        if objects > 1 and is_worth_copies and self.may_copy(objects):
            groups = [(method, [cell]) for method, cells in groups for cell in cells]
        self.flow.put(self.path, operands[0], receiver)
        if len(groups) == 1:
            return self.invoke(groups[0][0], operands, result, call.at)
        paths = self.cases(operands[0], [cells for _, cells in groups])
        targets = {path: group for path, group in zip(paths, groups, strict=True) if path}

        def invoke() -> list[Path]:
            method, cells = targets[self.path]
            self.flow.put(self.path, operands[0], build.narrow(self.fetch(operands[0]), frozenset(cells)))
            return self.invoke(method, operands, result, call.at)

        return self.on_each(list(targets), invoke)

    def _implementation(self, call: tree.Call, cell: int) -> Method:
        type_ = self.cells[cell].type
        found = type_.symbol.implementation(call.method) if call.is_virtual and isinstance(type_, ClassType) else None
        return found or call.method

    def invoke(self, method: Method, operands: Sequence[Location], result: Location | None, at: Position) -> list[Path]:
        """Runs a method on the held receiver and arguments."""
        call_site, statement_at, self.call_site = self.call_site, self.statement_at, self.here(at)
        if self.is_native(method):
            value = self.native(method, list(operands), self.call_site)
            if result and value:
                self.flow.put(self.path, result, value)
            paths = [self.path]
        else:
            routine = self.model.checker.routine(method)
            self.model.checker.raise_refusals()
            saved = self._activations, self.is_controlling
            self._activations = (*self._activations, self._activation(method, at))
            self.is_controlling |= method.name != LAMBDA and method.is_controller
            try:
                paths = self.inline(routine, operands, result)
            finally:
                self._activations, self.is_controlling = saved
        self.call_site, self.statement_at = call_site, statement_at
        return paths

    def inline(self, routine: tree.Routine, operands: Sequence[Location], result: Location | None) -> list[Path]:
        self.depth += 1
        height = len(self.scope)
        paths = [self.path]
        if routine.this:
            self.declare(routine.this, self.fetch(operands[0]))
        for local, operand in zip(routine.parameters, operands[bool(routine.this) :], strict=True):
            paths = self.on_each(paths, lambda: self.bind(local, self.fetch(operand)))  # noqa: B023
        paths = self.labelled(routine.end, routine.body, paths, result)
        self.release(paths, height)
        del self.scope[height:]
        self.depth -= 1
        return paths

    def labelled(
        self, label: tree.Label, body: tree.Statement, paths: list[Path], result: Location | None = None
    ) -> list[Path]:
        outer = self.exits.get(label)  # of the same statement, further up a recursion
        exit_ = self.exits[label] = Exit(len(self.scope), result)
        completed = self.on_each(paths, lambda: self.run(body, self.path))
        if outer:
            self.exits[label] = outer
        else:
            del self.exits[label]
        return exit_.paths + completed

    def _activation(self, method: Method, at: Position) -> _Activation:
        if len(self._activations) > MAX_CALL_DEPTH:
            self.outgrow_if(TRUE, "calls", MAX_CALL_DEPTH, at, method.syntax.name)
        previous = next((each for each in reversed(self._activations) if each.method is method), None)
        if previous is None:
            return _Activation(method, self.depth + 1, self.flow.splits, 0)
        previous.recursive_calls += 1
        if previous.recursive_calls > 1:
            self.guesses.branching.add(method)
        open_depth = previous.open_depth + bool(previous.open_depth or self.flow.splits > previous.splits)
        if open_depth > self.guesses.bounds[method]:
            self.outgrow_if(TRUE, "recursion", method, at, method.syntax.name)
        return _Activation(method, self.depth + 1, self.flow.splits, open_depth)
