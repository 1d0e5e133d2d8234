"""What it takes to play executions of one compilation."""

from collections.abc import Iterable, Iterator

from verij.compiler.compilation import Compilation
from verij.diagrams.portable import StoredRanks, StoredSet
from verij.explicit.scalar import Runner, Values, blank_state
from verij.model import Model
from verij.program.graph import Fail, Note, Outgrown, Program, State
from verij.program.text import Text, render
from verij.program.values import Snapshot
from verij.simulation.stepper import Stepper
from verij.simulation.trace import Mark, Step
from verij.space import RegionFails


class Playback:
    def __init__(self, model: Model, supervisor: StoredSet | None = None, step: Program | None = None) -> None:
        """`step` is a labelled form of the model's."""
        self.model = model
        self.compilation: Compilation = model.compilation()
        assert supervisor is None or isinstance(supervisor, StoredRanks)
        starter = supervisor if supervisor and supervisor.limits_start else None
        self._start = Stepper(self.compilation.start, starter, is_start=True)
        self._step = Stepper(step or self.compilation.step, supervisor)
        self._painter: Stepper | None = None
        self._snapshot: tuple[State, Snapshot] | None = None

    def stepper(self, source: State | None) -> Stepper:
        """No source stands for the constructor."""
        return self._start if source is None else self._step

    def values_before(self, source: State | None) -> State:
        return blank_state(self.compilation.start) if source is None else source

    def states_of(self, steps: Iterable[Step]) -> Iterator[State]:
        """By making the recorded choices again."""
        state = None
        for step in steps:
            if state is None or not step.is_deadlock:
                stepper = self.stepper(state)
                point = stepper.begin(self.values_before(state))
                for choice in step.choices:
                    point = stepper.take(point, choice.value)
                state = stepper.runner.state_of(point.values)
            yield state

    def snapshot(self, state: State) -> Snapshot:
        if self._snapshot is None or self._snapshot[0] != state:  # a step asks for the one that the last has ended in
            self._snapshot = state, Snapshot(self.compilation.shape, self.compilation.step, state)
        return self._snapshot[1]

    def is_deadlock(self, state: State) -> bool:
        return self._step.is_dropped(self._step.begin(state))

    def picture(self, state: State) -> list[Mark]:
        while drawing := self.model.drawing():
            if self._painter is None or self._painter.program is not drawing:
                self._painter = Stepper(drawing)
            marks: list[Mark] = []
            runner = self._painter.runner

            def paint(note: Note, values: Values) -> None:
                if note.kind == "draw":
                    x, y, width, height, colour = (runner.value(each, values) for each in note.numbers)  # noqa: B023
                    marks.append(Mark(x, y, width, height, colour, text_at(runner, note.texts[0], values)))  # noqa: B023

            try:
                end = self._painter.begin(state, paint)
            except Outgrown as outgrown:
                self.model.widen_observers(outgrown)
                continue
            if isinstance(end.node, Fail):
                raise RegionFails(drawing, state)
            return marks
        return []


def text_at(runner: Runner, text: Text, values: Values) -> str:
    return render(text, lambda expr: runner.value(expr, values))
