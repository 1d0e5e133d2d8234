"""verij synth."""

from pathlib import Path

from verij.analyses.synthesis import synthesize
from verij.cli.opening import open_model
from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.reports import results
from verij.reports.synthesis import synthesis_json, synthesis_lines
from verij.synthesis.goals import Goal
from verij.synthesis.storage import save_supervisor


def synth(
    request: Request,
    output: Output,
    engine: str,
    safe: str | None,
    marked: str | None,
    reach: str | None,
    target: Path | None,
) -> int:
    model = open_model(request, target)
    goal = Goal(model, {"safe": safe, "marked": marked, "reach": reach})
    result = synthesize(model, goal, engine, keeps_supervisor=target is not None)
    if error := result.error:
        output.result(
            results.error_lines(error, output.has_colour),
            lambda: results.error_json(error, result.engine) | {"realizable": False},
        )
        return FAILS
    if target and result.supervisor:
        save_supervisor(result.supervisor, target)
    output.result(synthesis_lines(result), lambda: synthesis_json(result))
    if target:
        output.say([f"wrote {target}" if result.supervisor else f"{target} is not written"])
    return HOLDS if result.realizable else FAILS
