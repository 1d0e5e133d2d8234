"""One step under way, with a record of what people want to see of it."""

from collections.abc import Sequence
from functools import cached_property

from verij.compiler.packing import MOVES
from verij.compiler.traffic import TRAFFIC
from verij.explicit.scalar import Values
from verij.program.graph import Choose, Done, Fail, Note, State
from verij.program.operators import DOUBLE
from verij.program.text import Text, java_text
from verij.program.values import Snapshot
from verij.simulation.playback import Playback, text_at
from verij.simulation.recorder import TrafficRecorder
from verij.simulation.stepper import Point
from verij.simulation.trace import Answer, Choice, ModelError, Step


class Execution:
    """A step under way."""

    def __init__(self, playback: Playback, source: State | None) -> None:
        self._playback, self._source = playback, source
        self.stepper = playback.stepper(source)
        self.step = Step()
        self._traffic = None
        if playback.model.checked.has_traffic:
            self._traffic = TrafficRecorder(self.step, playback.compilation.shape, self.stepper.runner, self._before)
        self.point: Point = self.stepper.begin(playback.values_before(source), self._record)

    @property
    def choice(self) -> Choose | None:
        """The choice that is due."""
        return self.point.node if isinstance(self.point.node, Choose) else None

    def _text(self, text: Text, values: Values) -> str:
        return text_at(self.stepper.runner, text, values)

    def _record(self, note: Note, values: Values) -> None:
        text = self._text(note.texts[0], values) if note.texts else ""
        if note.kind == "event":
            self.step.events.append(text)
        elif note.kind == "reward":
            self.step.rewards[text] = self.step.rewards.get(text, 0) + self.stepper.runner.value(
                note.numbers[0], values
            )
        elif note.kind == "print":
            self.step.output += text
        elif note.kind in (TRAFFIC, MOVES) and self._traffic:
            self._traffic.record(note, values)

    def described(self, value: Answer) -> Choice:
        node, runner = self.choice, self.stepper.runner
        assert node is not None and node.question is not None
        shown = ""
        if element := node.question.element:
            selected = runner.value(element.value, runner.taking(node, self.point.values, int(value)))
            shown = java_text(selected, element.type) if element.type else self._name_of(selected)
        typed = bool(value) if node.question.is_boolean else float(value) if node.slot.sort is DOUBLE else int(value)
        return Choice(self._text(node.question.label, self.point.values), typed, shown, node.chooser, node.at)

    def _name_of(self, cell: int) -> str:
        """Objects may have moved since the step began, so only those that never do are named."""
        shape = self._playback.compilation.shape
        if cell in shape.constants:
            return shape.constants[cell][1]
        paths = self._before.paths if cell in shape.pinned and self._before else {}
        return shape.strings.get(cell) or paths.get(cell, "")

    @cached_property
    def _before(self) -> Snapshot | None:
        return None if self._source is None else self._playback.snapshot(self._source)

    def take(self, value: Answer) -> None:
        self.step.choices.append(self.described(value))
        self.point = self.stepper.take(self.point, value, self._record)

    def take_all(self, values: Sequence[Answer | None]) -> None:
        """None stands for any value."""
        for value in values:
            self.take(self.stepper.options(self.point)[0] if value is None else value)

    def finish(self, is_drawn: bool = True) -> State | None:
        """The next state, if the step has ended in one."""
        if not isinstance(self.point.node, Done):
            return None
        state = self.stepper.runner.state_of(self.point.values)
        snapshot = self._playback.snapshot(state)
        self.step.state = snapshot.root
        if self._traffic:
            self._traffic.finish(snapshot)
        self.step.picture = self._playback.picture(state) if is_drawn else []
        return state

    def error(self) -> ModelError | None:
        node = self.point.node
        if isinstance(node, Fail):
            return ModelError(node.exception, self._text(node.message, self.point.values), node.at, self.step)
        if isinstance(node, Choose) and self.stepper.is_torn(self.point):
            message = "an assume drops some outcomes of this chance choice but not others"
            return ModelError("IllegalStateException", message, node.at, self.step)
        return None
