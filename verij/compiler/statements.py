"""Runs statements, from one path to the paths on which they complete."""

from collections.abc import Callable
from typing import Any

from verij.checker import tree, types
from verij.checker.symbols import Local
from verij.compiler.cells import Location, zero
from verij.compiler.guesses import Recompile
from verij.compiler.loops import LoopExecutor
from verij.compiler.packing import Outcome
from verij.compiler.paths import Path
from verij.errors import LimitReached, Position
from verij.limits import watch
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr
from verij.program.graph import Fail, Refuse
from verij.program.text import Text

_STAGE_SLOTS, _STAGE_DEPTH = 16, 60
_OUTDATED_STATEMENTS = 1000
_BRANCHING = (tree.If, tree.Labelled)


class StatementExecutor(LoopExecutor):
    marks_lines = False  # whether to note each line that is run
    _statements = _statements_in_date = 0
    iterations: tuple[tuple[Location, Location], ...] = ()  # the running for-each loops: list, and whether it changed

    def run(self, statement: tree.Statement, path: Path) -> list[Path]:
        self.memory.path = path
        self._statements += 1
        if not self._statements & 63:
            self._check_size(statement)
        if not statement.at.source.is_library:
            self.statement_at = statement.at
            if self.marks_lines and not isinstance(statement, tree.Block | tree.Labelled):
                self.note("line", (), (), statement.at)
        return self.on_each([path], lambda: _RULES[type(statement)](self, statement))

    def _check_size(self, statement: tree.Statement) -> None:
        watch().poll()
        if not (self.layout and self.layout.survey.has_news):
            self._statements_in_date = self._statements
        elif self._statements > 2 * self._statements_in_date + _OUTDATED_STATEMENTS:
            raise Recompile  # going on finds more news, but objects pile up when they cannot be committed
        if self._statements > watch().limits.code:
            message = f"inlining calls and unrolling loops gives more than {watch().limits.code:,} statements"
            raise LimitReached(
                "code-limit", message, self.here(statement.at), "simplify this part, or raise --max-code"
            )

    def note(self, kind: str, texts: tuple[Text, ...], numbers: tuple[Expr, ...], at: Position) -> None:
        self.flow.note(self.path, kind, texts, numbers, at)

    def _block(self, block: tree.Block) -> list[Path]:
        height = len(self.scope)
        paths = self._statements_of(block, [self.path])
        self.release(paths, height)
        del self.scope[height:]
        return paths

    def _statements_of(self, block: tree.Block, paths: list[Path]) -> list[Path]:
        for index, statement in enumerate(block.statements):
            for path in paths if block.serials and len(paths) > 1 else ():
                path.apart = tuple([tag for tag in path.apart if _is_used_from(tag[0], block.serials[index])])
            paths = self.on_each(self.gather(paths), lambda: self._staged(statement))  # noqa: B023
            if not paths:
                break
        return paths

    def _staged(self, statement: tree.Statement) -> list[Path]:
        if not statement.at.source.is_library:
            if isinstance(statement, _BRANCHING) and self.commit(self.path) is Outcome.OUTGROWN:
                return []
            if not self.path.has_moved:
                self.settle_if_heavier(_STAGE_SLOTS, _STAGE_DEPTH)
        return self.run(statement, self.path)

    def _declare(self, statement: tree.Declare) -> list[Path]:
        if statement.value is None:
            self.declare(statement.local, None)
            return [self.path]
        return self.bind(statement.local, self.value(statement.value))

    def _evaluate(self, statement: tree.Evaluate) -> list[Path]:
        if isinstance(statement.expression, tree.Call):
            return self.call(statement.expression, None)
        self.value(statement.expression)
        return [self.path]

    def _run_all(self, statement: tree.Statement | None, paths: list[Path]) -> list[Path]:
        if statement is None or not paths:
            return paths
        return self.on_each(self.gather(paths, completely=True), lambda: self.run(statement, self.path))

    def _if(self, statement: tree.If) -> list[Path]:
        if_true, if_false = self.test(statement.condition)
        return self._run_all(statement.then, if_true) + self._run_all(statement.otherwise, if_false)

    def _labelled(self, statement: tree.Labelled) -> list[Path]:
        return self.labelled(statement.label, statement.body, [self.path])

    def _jump(self, statement: tree.Jump) -> list[Path]:
        exit_ = self.exits[statement.label]
        if statement.value:
            value = self.value(statement.value.expression)
            if exit_.result:
                self.flow.put(self.path, exit_.result, value)
        self.release([self.path], exit_.scope)
        exit_.paths.append(self.path)
        return []

    def _switch(self, statement: tree.Switch) -> list[Path]:
        held, height = self.held, len(self.scope)
        selector = self.value(statement.selector)
        keyed = [arm for arm in statement.arms if not arm.is_default]
        groups = [[key for key in arm.keys if selector.low <= key <= selector.high] for arm in keyed]
        possible = [(arm, keys) for arm, keys in zip(keyed, groups, strict=True) if keys]
        default = next((arm for arm in statement.arms if arm.is_default), None)
        has_rest = sum(map(len, groups)) <= selector.high - selector.low and (default or not statement.is_exhaustive)
        targets = [*(arm for arm, _ in possible), *([default] if has_rest else [])]
        starts = self.cases(self.hold(selector), [*(keys for _, keys in possible), *([[]] if has_rest else [])])
        self.let_go(filter(None, starts), held)
        entering = {arm: [path] for arm, path in zip(targets, starts, strict=True) if path}
        falling: list[Path] = []
        for arm in statement.arms:
            falling = self._statements_of(arm.body, falling + entering.get(arm, []))
        paths = falling + entering.get(None, [])
        self.release(paths, height)
        del self.scope[height:]
        return paths

    def _throw(self, statement: tree.Throw) -> list[Path]:
        exception = self.non_null(self.value(statement.exception), "exception to throw", statement.at)
        field = self.model.symbol.names.library_type("java.lang.Throwable").symbol.fields["message"]
        *others, last = sorted(exception.targets)
        for cell in (*others, last):
            message = self.fetch((cell, field))
            text = self.memory.text(message) if message.targets != {0} else ()
            at = self.cells[cell].at or self.here(statement.at)  # where it was created, as in a stack trace
            is_it = TRUE if cell == last else build.equal(exception, build.reference(cell))
            self.end_if(is_it, lambda: Fail((), at, str(self.cells[cell].type), text))  # noqa: B023
        return []

    def _loop(self, statement: tree.Loop) -> list[Path]:
        is_endless = isinstance(statement.condition, tree.Constant)

        def stay(left: list[Path]) -> bool:
            if_true, if_false = self.test(statement.condition)
            left += if_false
            self.resume(if_true)
            return bool(if_false)

        def turn(left: list[Path]) -> bool:
            self.statement_at = self.here(statement.at)
            jumps = sum(len(each.paths) for each in self.exits.values())
            is_open = statement.tests_first and stay(left)
            self.resume(self._run_all(statement.update, self.run(statement.body, self.path)))
            is_open |= not statement.tests_first and stay(left)
            return is_open or (is_endless and sum(len(each.paths) for each in self.exits.values()) > jumps)

        return self.loop(statement, turn)

    def _for_each(self, statement: tree.ForEach) -> list[Path]:
        at, height, outer = statement.at, len(self.scope), self.iterations
        collection = self.declare(
            Local("collection", types.NULL, at), self.non_null(self.value(statement.collection), "elements", at)
        )
        cursor = self.declare(Local("cursor", types.INT, at), build.integer(0))
        has_changed = self.declare(Local("changed", types.BOOLEAN, at), FALSE)
        element = self.declare(statement.element, None)

        def turn(left: list[Path]) -> bool:
            self._refuse_changed_deque(self.fetch(collection), self.fetch(has_changed), statement)
            size, index = self.memory.size(self.fetch(collection)), self.fetch(cursor)
            # Java's iterator ends when its cursor equals the size, and notices a change only when it goes on.
            is_over = build.at_most(size, index) if self.fetch(has_changed) is FALSE else build.equal(size, index)
            if_over, if_not = self.split(is_over)
            left += if_over
            self.resume(if_not)
            is_noticed = TRUE if index.low >= size.high else self.fetch(has_changed)
            self.fail_if(is_noticed, "ConcurrentModificationException", ("the list changed during for-each",), at)
            value = self.memory.element(self.fetch(collection), index) or zero(statement.element.type)
            self.flow.put(self.path, element, value)
            self.flow.put(self.path, has_changed, FALSE)
            self.flow.put(self.path, cursor, build.add(index, 1))
            self.resume(self.run(statement.body, self.path))
            self.path.forget(element)
            return bool(if_over)

        self.largest = max(self.largest, self.memory.size(self.fetch(collection)).high)
        self.iterations = (*outer, (collection, has_changed))
        paths = self.loop(statement, turn)
        self.iterations = outer
        self.release(paths, height)
        del self.scope[height:]
        return paths

    def _refuse_changed_deque(self, collection: Expr, has_changed: Expr, statement: tree.ForEach) -> None:
        deques = [cell for cell in collection.targets if types.is_class(self.cells[cell].type, "java.util.ArrayDeque")]
        if deques and has_changed is not FALSE:
            what, remedy = "changing an ArrayDeque during for-each, which Java leaves undefined,", "go through a copy"
            is_changed = build.and_(has_changed, build.is_among(collection, deques))
            self.end_if(is_changed, lambda: Refuse((), self.here(statement.at), what, remedy))


def _is_used_from(variable: Location, serial: int) -> bool:
    return isinstance(variable[1], Local) and variable[1].last_use >= serial


_RULES: dict[type, Callable[[Any, Any], list[Path]]] = {
    tree.Block: StatementExecutor._block,
    tree.Declare: StatementExecutor._declare,
    tree.Evaluate: StatementExecutor._evaluate,
    tree.If: StatementExecutor._if,
    tree.Labelled: StatementExecutor._labelled,
    tree.Jump: StatementExecutor._jump,
    tree.Switch: StatementExecutor._switch,
    tree.Throw: StatementExecutor._throw,
    tree.Loop: StatementExecutor._loop,
    tree.ForEach: StatementExecutor._for_each,
}
