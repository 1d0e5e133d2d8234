"""verij states and check."""

from pathlib import Path

from verij.cli.opening import check_apart
from verij.cli.session import FAILS, HOLDS, LIMIT, Output, Request
from verij.cli.showing import Views
from verij.errors import VerijError
from verij.files import check_writable, write_text


def states(request: Request, output: Output, engine: str, fields: bool, trace_out: Path | None) -> int:
    views = Views(trace_out)
    result = views.open(request, read=[]).states(fields=fields, engine=engine)
    remarks = views.save(result, result.error) if result.error else []
    output.result(result.lines(output.has_colour), result.json)
    output.say(remarks)
    return HOLDS if result else FAILS


def check(
    request: Request,
    output: Output,
    engine: str,
    formulas: tuple[str, ...],
    fairness: tuple[str, ...],
    precision: float,
    explain: bool,
    scheduler_out: Path | None,
    controller: Path | None,
    watch: tuple[str, ...],
    junit: Path | None,
    **files: Path | None,
) -> int:
    views = Views(**files)
    if junit:
        check_writable(junit)
        check_apart([junit], [controller, scheduler_out, *files.values()])
    try:
        result = views.open(request, scheduler_out, read=[controller]).check(
            *formulas,
            controller=controller,
            fairness=fairness,
            precision=precision,
            explain=explain,
            scheduler=bool(scheduler_out),
            watch=watch,
            engine=engine,
        )
    except VerijError as error:
        if junit:
            from verij.reports.junit import unfinished_xml

            write_text(junit, unfinished_xml(request.model.resolve().stem, request.defines, error))
        raise
    if junit:
        result.save_junit(junit)
    if scheduler_out and not result.error:
        result.scheduler.save(scheduler_out)
    remarks = views.save(result, result.trace) + [f"wrote {junit}"] * bool(junit)
    if scheduler_out and not result.error:
        remarks.append(f"wrote {scheduler_out}, a scheduler that has been checked to give this value")
    output.result(result.lines(output.has_colour), result.json)
    output.say(remarks)
    return FAILS if result.holds is False else LIMIT if result.undecided else HOLDS
