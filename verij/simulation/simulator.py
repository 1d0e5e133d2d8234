"""Runs a model choice by choice, for whoever answers: chance, a person or a recording."""

import random
from collections.abc import Callable, Sequence

from verij.checker.tree import Routine
from verij.errors import Refusal, stale
from verij.model import Model
from verij.program.graph import Choose, Done, Fail, Outgrown, State
from verij.program.operators import DOUBLE
from verij.simulation.execution import Execution
from verij.simulation.playback import Playback
from verij.simulation.refutation import Refutation, refutation
from verij.simulation.stepper import Stepper
from verij.simulation.trace import Answer, Choice, ModelError, Step, Trace
from verij.simulation.watches import Watches
from verij.space import RegionFails
from verij.strategies.supervisor import Supervisor, supervised_set

FORBIDDEN = "the controller forbids it"


class Simulator:
    """`trace` holds the finished steps. A step begins with `begin`, takes answers, and ends with `finish`."""

    def __init__(self, model: Model, strategy: Supervisor | None = None, watches: Watches | None = None) -> None:
        self.model, self.strategy, self._watches = model, strategy, watches or Watches(model)
        self.trace = Trace(watches=list(self._watches.columns))
        self._answers: list[Answer] | None = None  # of the step under way
        self._states: list[State] = []
        self._playback: Playback | None = None
        self._execution: Execution | None = None

    def _with[T](self, action: Callable[[Execution], T]) -> T:
        """A longer list or a deeper loop than was compiled for means playing everything again."""

        def work() -> T:
            if self._playback is None or self._playback.compilation is not self.model.compilation():
                self._restore()
            assert self._playback is not None
            if self._execution is None:
                execution = Execution(self._playback, self._states[-1] if self._states else None)
                execution.take_all(self._answers or ())
                self._execution = execution
            return action(self._execution)

        return self.model.attempt(work)

    def _restore(self) -> None:
        self._playback = self._execution = None
        allowed = supervised_set(self.model, self.strategy) if self.strategy else None
        self.model.drawing()
        playback = Playback(self.model, allowed)
        self._states = list(playback.states_of(self.trace.steps))
        self._playback = playback

    def begin(self) -> bool:
        """False in a deadlock."""
        self._answers, self._execution = [], None
        is_dropped = self._with(lambda execution: execution.stepper.is_dropped(execution.point))
        strategy = self.strategy
        must_stay = strategy and not (strategy.is_environments or "reach" in strategy.goal)
        if must_stay and self._states and self.rank() is None:
            raise stale("the run has left the states that the controller keeps")
        if is_dropped and not self.trace.steps:
            at, remedy = self.model.checked.constructor.syntax.at, "check its assume calls and the parameters"
            raise Refusal(
                "no-initial-state", "the constructor never finishes, so the model has no initial state", at, remedy
            )
        self.trace.ends_in_deadlock = is_dropped
        return not self.trace.ends_in_deadlock

    @property
    def due(self) -> Choose | None:
        """The choice to answer now; None once the step has come to its end."""
        return self._with(lambda execution: None if execution.error() else execution.choice)

    @property
    def answers(self) -> Sequence[Answer]:
        return self._answers or ()

    def options(self) -> Sequence[int]:
        """The values of the due choice, available or not."""
        return self._with(lambda execution: execution.stepper.options(execution.point))

    def described(self, value: Answer) -> Choice:
        return self._with(lambda execution: execution.described(value))

    def objection(self, value: Answer) -> str:
        """Why the due choice cannot take the value; empty if it can."""
        return self._with(lambda execution: _objection(execution, value))

    def refutation(self, value: Answer) -> Refutation:
        """For a value that the supervisor forbids."""

        def play(execution: Execution) -> Refutation:
            self._execution = None  # the one under way is used up, and will be played again
            return refutation(execution, value)

        return self._with(play)

    def rank(self) -> int | None:
        """Of the last state, in the strategy."""
        return self._with(lambda execution: execution.stepper.rank(self._states[-1]))

    def holds(self, condition: Routine, state: State | None = None) -> bool:
        """By default in the last state."""

        def test(_: Execution) -> bool:
            program, here = self.model.condition(condition), self._states[-1] if state is None else state
            while True:
                try:
                    end = Stepper(program).begin(here).node
                    break
                except Outgrown as outgrown:
                    self.model.widen_observers(outgrown)
                    program = self.model.condition(condition)
            if isinstance(end, Fail):
                raise RegionFails(program, here)
            return isinstance(end, Done)

        return self._with(test)

    @property
    def can_fail(self) -> bool:
        """Whether the step has any way to an error that the compiler could not rule out."""
        return self.model.compilation().step.has(Fail)

    def random_answer(self, chance: random.Random) -> Answer:
        before = chance.getstate()

        def draw(execution: Execution) -> Answer:
            chance.setstate(before)  # so that a seed gives the same run however often the model is recompiled
            values = execution.stepper.in_random_order(execution.point, chance)
            answer = next((each for each in values if not _objection(execution, each)), None)
            if answer is None:
                assert execution.choice is not None
                remedy = "choose again in a loop, or clamp the value"
                raise Refusal(
                    "continuous", "an assume drops some of the real numbers drawn here", execution.choice.at, remedy
                )
            return answer

        return self._with(draw)

    def answer(self, value: Answer) -> Choice:
        def take(execution: Execution) -> Choice:
            execution.take(value)
            return execution.step.choices[-1]

        choice = self._with(take)
        self._answers = [*self.answers, choice.value]
        return choice

    def finish(self) -> Step:
        """Adds the step to the trace, as a state or as the error."""

        def end(execution: Execution) -> tuple[State | None, ModelError | None, Step]:
            if (state := execution.finish()) is not None:
                execution.step.watched = self._watches.values(state)
            return state, execution.error(), execution.step

        state, error, step = self._with(end)
        if state is None:
            self.trace.error = error
        else:
            self.trace.steps.append(step)
            self._states.append(state)
        self._answers = self._execution = None
        return step

    def repeat_deadlock(self) -> Step:
        last = self.trace.steps[-1]
        self.trace.steps.append(Step(is_deadlock=True, state=last.state, watched=last.watched))
        self._states.append(self._states[-1])
        return self.trace.steps[-1]

    def go_back(self, steps: int, answers: Sequence[Answer]) -> None:
        """To the point where that many steps were finished, and these answers given in the next."""
        del self.trace.steps[steps:], self._states[steps:]
        self.trace.error, self.trace.ends_in_deadlock = None, False
        self._answers, self._execution = list(answers), None


def _objection(execution: Execution, value: Answer) -> str:
    stepper, point, node = execution.stepper, execution.point, execution.choice
    assert node is not None
    if node.slot.sort is DOUBLE:
        low, high = (stepper.runner.value(each, point.values) for each in (node.low, node.high))
        if not (min(low, high) <= value <= max(low, high) and abs(value) < float("inf")):
            return "it is out of range"
    elif isinstance(value, float) or int(value) not in stepper.options(point):
        return "it is not one of the choice's values"
    after = stepper.take(point, value)
    if stepper.is_dropped(after):
        return "an assume rules it out"
    return FORBIDDEN if stepper.is_forbidden(point, after) else ""
