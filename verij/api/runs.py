"""Traces, and the result of simulating."""

import random
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from verij.api.arguments import File, limited, require, writable
from verij.api.result import Origin, Result
from verij.files import write_text
from verij.program.values import Primitive, Value, leaves
from verij.reports import traces
from verij.reports.columns import log_text, watch_lines
from verij.simulation import trace as recorded
from verij.simulation.itf import Recording, save_trace, step_json
from verij.simulation.modes import random_run, replay
from verij.simulation.simulator import Simulator
from verij.simulation.watches import add_pictures

if TYPE_CHECKING:
    from verij.reports.findings import Findings

RANDOM_STEPS = 20


def _python_value(value: Value | recorded.Thrown) -> Any:
    if isinstance(value, Primitive):
        return value.value
    return value if isinstance(value, recorded.Thrown) else traces.value_json(value)


class Trace:
    """A run of a model, as a sequence of states. Each maps field paths, such as "cars[0].speed", to values."""

    def __init__(self, origin: Origin, recording: recorded.Trace) -> None:
        self._origin, self.recorded = origin, recording
        self.loop = recording.loop  # the index of the state that follows the last
        self.ends_in_deadlock = recording.ends_in_deadlock
        error = recording.error
        # What the step after the last state throws, if it fails.
        self.exception = error.exception if error else None
        self.message = error.message if error else None
        self.file = error.at.source.name if error else None
        self.line = error.at.line if error else None

    @staticmethod
    def of(origin: Origin, recording: recorded.Trace | None) -> Trace | None:
        return Trace(origin, recording) if recording else None

    @cached_property
    def states(self) -> list[dict[str, Any]]:
        return [{path: _python_value(value) for path, value in leaves(step.state)} for step in self.recorded.steps]

    @cached_property
    def steps(self) -> list[dict[str, Any]]:
        """The choices, events and rewards that lead to each state, then those of a closing or failing step."""
        return [step_json(each) for each in self.recorded.all_steps]

    @cached_property
    def watches(self) -> dict[str, list[Any]]:
        """A column of values for each watch."""
        steps = self.recorded.steps
        return {name: [_python_value(step.watched[name]) for step in steps] for name in self.recorded.watches}

    def __len__(self) -> int:
        return len(self.recorded.steps)

    def __bool__(self) -> bool:
        """Even if the constructor fails, and there is no state."""
        return True

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.states[index]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.states)

    def json(self) -> dict[str, Any]:
        return traces.trace_json(self.recorded)

    def save(self, file: File) -> None:
        """As ITF JSON, for replaying."""
        save_trace(self.recorded, self._origin.model, writable(file))

    def save_log(self, file: File) -> None:
        """As CSV, a row for each state: the watches, or without any, all fields."""
        write_text(writable(file), log_text(self.recorded))

    def save_picture(self, file: File) -> None:
        """As SVG: what the model's `draw` paints, state by state."""
        from verij.reports.scenes import check_picture, strip_svg

        check_picture(self._origin.model, path := writable(file))
        with limited(self._origin.limits):
            add_pictures(self._origin.model, self.recorded)
        write_text(path, strip_svg(self.recorded))

    def __str__(self) -> str:
        return click.unstyle("\n".join(traces.trace_lines(self.recorded, False)))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from verij.reports.notebooks import trace_html

        return trace_html(self.recorded)


class Simulation(Result):
    """One run. It is true unless it ends in an error of the model."""

    def __init__(self, origin: Origin, simulator: Simulator, seed: int | None) -> None:
        super().__init__(origin)
        self.simulator = simulator
        self.seed: int | None = random.randrange(10**6) if seed is None else int(seed)  # None after a replay
        self._is_typed = False

    @property
    def trace(self) -> Trace:
        return Trace(self._origin, self.simulator.trace)

    @property
    def deadlock(self) -> bool:
        return self.simulator.trace.ends_in_deadlock

    @property
    def error(self) -> Trace | None:
        return self.trace if self.simulator.trace.error else None

    def __bool__(self) -> bool:
        return self.error is None

    def run_at_random(self, steps: int, on_step: Callable[[recorded.Step, int], None] | None = None) -> None:
        assert self.seed is not None
        require(steps >= 0, f"a run cannot have {steps} steps")
        self._origin.words.extend(["--seed", str(self.seed), "--steps", str(steps)])
        self._run(random_run(self.simulator, self.seed, steps), on_step)

    def run_as_recorded(
        self,
        recording: Recording,
        steps: int | None = None,
        on_step: Callable[[recorded.Step, int], None] | None = None,
    ) -> None:
        require(steps is None or steps >= 0, f"a run cannot have {steps} steps")
        self.seed = None
        self._origin.words.extend(["--trace", str(recording.path), *([] if steps is None else ["--steps", str(steps)])])
        self._run(replay(self.simulator, recording, steps), on_step)

    def run_by(self, player: Callable[[Simulator], None]) -> None:
        """No seed repeats such a run, so its report holds the recording."""
        self._is_typed = True
        self._origin.words.extend(["--trace", f"{self._origin.model.name}.itf.json"])
        with limited(self._origin.limits):
            player(self.simulator)

    def _run(self, steps: Iterator[recorded.Step], on_step: Callable[[recorded.Step, int], None] | None) -> None:
        with limited(self._origin.limits):
            for number, step in enumerate(steps):
                if on_step:
                    on_step(step, number)

    def lines(self, has_colour: bool = False) -> Iterator[str]:
        trace = self.simulator.trace
        yield from [] if self.seed is None else [f"seed {self.seed}"]
        for number, step in enumerate(trace.all_steps):
            yield from traces.step_lines(trace, step, number, has_colour)
        yield from watch_lines(trace)
        yield from traces.ending_lines(trace)

    def json(self) -> dict[str, Any]:
        trace = self.simulator.trace
        found = {} if self.seed is None else {"seed": self.seed}
        error = {"error": traces.model_error_json(trace)} if trace.error else {}
        return found | {"trace": traces.trace_json(trace), "deadlock": trace.ends_in_deadlock} | error

    def _findings(self) -> Findings:
        from verij.reports.findings import of_run

        return of_run(self.simulator.trace, self.seed, self._origin.words[-1] if self._is_typed else "")
