"""A model with its parameters set: compiled on demand, and again whenever a guess of the compiler fails."""

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from verij.checker.model import CheckedModel
from verij.checker.tree import Routine
from verij.compiler.compilation import Compilation, compile_model
from verij.compiler.guesses import Guesses, Recompile
from verij.errors import Refusal, Source
from verij.explicit.scalar import Runner
from verij.program.graph import Fail, Outgrown, Program
from verij.program.text import render
from verij.program.values import Snapshot, leaves, value_text
from verij.space import RegionFails
from verij.syntax.sources import model_sources
from verij.syntax.tokens import tokenize

_MAX_SHOWN_FIELDS = 40


class Model:
    def __init__(
        self,
        path: Path,
        defines: Mapping[str, str] | None = None,
        main: str | None = None,
        sources: list[Source] | None = None,
    ) -> None:
        """With sources, the path is not read."""
        self.path, self.defines = path, dict(defines or {})
        self.checked = CheckedModel(sources or model_sources(path), self.defines, main)
        self.name = self.checked.symbol.name
        self.guesses = Guesses()
        self._marks_lines = False
        self._compilation: Compilation | None = None
        self._observers: dict[Routine, Program] = {}

    @cached_property
    def fingerprint(self) -> str:
        """Of the sources' tokens: comments, layout and file names do not count."""
        texts = sorted("\n".join(token.value for token in tokenize(source)) for source in self.checked.sources)
        return hashlib.sha256("\0".join(texts).encode(errors="backslashreplace")).hexdigest()

    def names_reward(self, text: str) -> bool:
        """Whether a call of reward names it, even one that these parameters rule out."""
        call = re.compile(rf'\breward\s*\(\s*"{re.escape(text)}"')
        return any(call.search(source.text) for source in self.checked.sources)

    def compilation(self) -> Compilation:
        if self._compilation is None:
            self._observers.clear()
            self._compilation = compile_model(self.checked, self.guesses, self._marks_lines)
        return self._compilation

    def mark_lines(self, marks_lines: bool = True) -> None:
        """Makes the programs note each line that they run, or no longer."""
        self._marks_lines = marks_lines
        self.forget_compilation()

    def forget_compilation(self) -> None:
        self._compilation = None

    def condition(self, atom: Routine) -> Program:
        return self._observer(atom, self.compilation().condition)

    def quantity(self, atom: Routine) -> Program:
        return self._observer(atom, self.compilation().quantity)

    def watched(self, routine: Routine) -> Program:
        return self._observer(routine, self.compilation().watched)

    def _observer(self, routine: Routine, compile_: Callable[[Routine], Program]) -> Program:
        if routine not in self._observers:
            self._observers[routine] = compile_(routine)
        return self._observers[routine]

    def drawing(self) -> Program | None:
        compilation = self.compilation()
        found = self.checked.drawing()
        return self._observer(found[0], lambda routine: compilation.drawing(routine, found[1])) if found else None

    def widen_observers(self, outgrown: Outgrown) -> None:
        """After a formula or `draw` has outgrown a guess, which leaves the layout of states as it is."""
        for node in {node.guess: node for node in outgrown.nodes}.values():
            self.guesses.widen(node)
        self._observers.clear()

    def attempt[T](self, work: Callable[[], T]) -> T:
        """Does the work, starting again with a new compilation whenever a guess turns out wrong."""
        while True:
            try:
                return work()
            except Outgrown as outgrown:
                self.widen_observers(outgrown)
            except Recompile:
                pass
            except RegionFails as failure:
                raise self._refusal(failure) from None
            self.forget_compilation()

    def _refusal(self, failure: RegionFails) -> Refusal:
        runner, compilation = Runner(failure.program), self.compilation()
        node, values = next(runner.executions(failure.state, set()))
        assert isinstance(node, Fail)
        fields = [
            f"{path} = {value_text(value)}"
            for path, value in leaves(Snapshot(compilation.shape, compilation.step, failure.state).root)
        ]
        shown = ", ".join(fields[:_MAX_SHOWN_FIELDS] + ["..."] * (len(fields) > _MAX_SHOWN_FIELDS))
        detail = render(node.message, lambda expr: runner.value(expr, values))
        message = f"this throws {node.exception}{f' ({detail})' if detail else ''} in the reachable state {shown}"
        return Refusal("formula-throws", message, node.at, "guard it, as in !list.isEmpty() && list.get(0) > 0")
