"""verij simulate."""

import random
from dataclasses import replace
from pathlib import Path

from verij.api.runs import RANDOM_STEPS
from verij.cli.keyboard import Keyboard
from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.cli.showing import Views
from verij.errors import Refusal, VerijError
from verij.reports.columns import watch_lines
from verij.reports.style import counted
from verij.reports.traces import ending_lines, step_lines
from verij.simulation.itf import load_trace
from verij.simulation.trace import Step


def simulate(
    request: Request,
    output: Output,
    mode: str | None,
    seed: int | None,
    steps: int | None,
    trace: Path | None,
    controller: Path | None,
    seat: str | None,
    watch: tuple[str, ...],
    quiet: bool,
    safe: str | None,
    marked: str | None,
    reach: str | None,
    **files: Path | None,
) -> int:
    goal, has_opponent = {"safe": safe, "marked": marked, "reach": reach}, seat == "controller" and controller is None
    mode = mode or ("trace" if trace else "keyboard" if seat else "random")
    _check_usage(mode, seat, trace, quiet, {} if has_opponent else goal)
    views, recording = Views(**files), load_trace(trace) if trace else None
    model = views.open(request, read=[trace, controller], recording=recording)
    run = model.begin_run(seed=seed, controller=controller, opponent=goal if has_opponent else None, watch=watch)
    made = run.simulator.trace

    def show(step: Step, number: int) -> None:
        if not (output.as_json or quiet):
            output.say(step_lines(made, step, number, output.has_colour))

    output.say([] if recording else [f"seed {run.seed}"])
    try:
        if recording:
            run.run_as_recorded(recording, steps, show)
        elif mode == "random":
            run.run_at_random(RANDOM_STEPS if steps is None else steps, show)
        else:
            chance = random.Random(run.seed)
            run.run_by(lambda simulator: Keyboard(simulator, output, chance, views.trace_out, seat).play(steps))
        if mode != "keyboard" and not output.as_json:
            output.say([counted(max(len(made.steps) - 1, 0), "step")] if quiet else watch_lines(made))
            output.say(ending_lines(made))
    except VerijError, BrokenPipeError:
        output.partial = run.json() if output.as_json else {}
        if made.steps and not recording:  # a replay that fails must not replace a recording
            output.say(Views(views.trace_out, log=views.log).save(run, run.trace), is_aside=True)
        raise
    output.say(Views(views.trace_out).save(run, run.trace), is_aside=True)
    output.say(replace(views, trace_out=None).save(run, run.trace))
    output.result((), run.json)
    return HOLDS if run else FAILS


def _check_usage(
    mode: str, seat: str | None, trace: Path | None, quiet: bool, unused_goal: dict[str, str | None]
) -> None:
    if seat and mode != "keyboard":
        raise Refusal("usage", f"--seat has no use in {mode} mode", remedy="leave out --mode and --trace")
    if quiet and mode == "keyboard":
        raise Refusal("usage", "--quiet has no use in keyboard mode", remedy="leave it out")
    if parts := [part for part, text in unused_goal.items() if text is not None]:
        remedy = "give --seat controller, without --controller, to play against that goal's best opponent"
        raise Refusal("usage", f"--{parts[0]} has no use here", remedy=remedy)
    if (mode == "trace") != (trace is not None):
        message = "--mode trace needs a recording" if trace is None else f"--trace has no use in {mode} mode"
        raise Refusal("usage", message, remedy="give --trace FILE to replay a run, or --trace-out FILE to record one")
