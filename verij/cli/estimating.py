"""verij estimate."""

from pathlib import Path
from typing import Any

from verij.cli.session import FAILS, HOLDS, LIMIT, Output, Request
from verij.cli.showing import Views


def estimate(
    request: Request,
    output: Output,
    formulas: tuple[str, ...],
    trace_out: Path | None,
    report: Path | None,
    **options: Any,
) -> int:
    views = Views(trace_out, report=report)
    model = views.open(request, read=[options["controller"]])
    result = model.estimate(*formulas, workers=request.workers, scheduler=request.scheduler, **options)
    remarks = views.save(result, result.error)
    output.result(result.lines(output.has_colour), result.json)
    output.say(remarks)
    return FAILS if result.holds is False else LIMIT if result.undecided else HOLDS
