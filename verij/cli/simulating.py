"""verij simulate."""

import random
import warnings
from collections.abc import Iterator
from pathlib import Path

from verij.cli.charting import check_chart, save_chart
from verij.cli.keyboard import Keyboard
from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.errors import Refusal, VerijError
from verij.files import check_writable
from verij.model import Model
from verij.reports.traces import ending_lines, model_error_json, step_lines, trace_json
from verij.simulation.itf import load_trace, save_trace
from verij.simulation.modes import random_run, replay
from verij.simulation.simulator import Simulator
from verij.simulation.trace import Step
from verij.synthesis.closing import PartialSupervisor
from verij.synthesis.storage import load_supervisor

_RANDOM_STEPS = 20


def simulate(
    request: Request,
    output: Output,
    mode: str | None,
    seed: int | None,
    steps: int | None,
    trace: Path | None,
    controller: Path | None,
    trace_out: Path | None,
    chart: Path | None,
    seat: str | None,
    **goal: str | None,
) -> int:
    check_chart(chart)
    mode = mode or ("trace" if trace else "keyboard" if seat else "random")
    has_opponent = seat == "controller" and controller is None
    if seat and mode != "keyboard":
        raise Refusal("usage", f"--seat has no use in {mode} mode", remedy="leave out --mode and --trace")
    if not has_opponent and (parts := [part for part, text in goal.items() if text is not None]):
        remedy = "give --seat controller, without --controller, to play against that goal's best opponent"
        raise Refusal("usage", f"--{parts[0]} has no use here", remedy=remedy)
    if (mode == "trace") != (trace is not None):
        message = "--mode trace needs a recording" if trace is None else f"--trace has no use in {mode} mode"
        raise Refusal("usage", message, remedy="give --trace FILE to replay a run, or --trace-out FILE to record one")
    if trace_out:
        check_writable(trace_out)
    recording = load_trace(trace) if trace else None
    model = Model(
        request.model,
        (recording.defines if recording else {}) | request.defines,
        request.main or (recording.model if recording else None),
    )
    strategy = load_supervisor(controller) if controller else None
    if has_opponent:
        from verij.analyses.synthesis import opponent
        from verij.synthesis.goals import Goal

        strategy = opponent(model, Goal(model, goal))
    elif strategy and strategy.is_partial:
        warnings.warn(PartialSupervisor(), stacklevel=1)
    simulator = Simulator(model, strategy)
    seed = random.randrange(10**6) if seed is None else seed
    facts = {} if recording else {"seed": seed}
    output.say([f"seed {seed}"] if facts else [])
    try:
        if recording:
            _show(output, simulator, replay(simulator, recording, steps))
        elif mode == "random":
            _show(output, simulator, random_run(simulator, seed, _RANDOM_STEPS if steps is None else steps))
        else:
            Keyboard(simulator, output, random.Random(seed), trace_out, seat).play(steps)
    except (VerijError, BrokenPipeError):
        output.partial = facts | {"trace": trace_json(simulator.trace)} if output.as_json else {}
        if simulator.trace.steps and not recording:  # a replay that fails must not replace a recording
            _save(output, simulator, trace_out)
        raise
    _save(output, simulator, trace_out)
    output.say(save_chart(simulator.trace, chart))
    error = {"error": model_error_json(simulator.trace)} if simulator.trace.error else {}
    output.result(
        (), lambda: facts | {"trace": trace_json(simulator.trace), "deadlock": simulator.trace.ends_in_deadlock} | error
    )
    return FAILS if error else HOLDS


def _show(output: Output, simulator: Simulator, steps: Iterator[Step]) -> None:
    for number, step in enumerate(steps):
        if not output.as_json:
            output.say(step_lines(simulator.trace, step, number, output.has_colour))
    if not output.as_json:
        output.say(ending_lines(simulator.trace))


def _save(output: Output, simulator: Simulator, path: Path | None) -> None:
    if path:
        save_trace(simulator.trace, simulator.model, path)
        output.say([f"wrote {path}"], is_aside=True)
