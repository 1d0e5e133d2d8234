"""verij states and check."""

from pathlib import Path

from verij.analyses import checking
from verij.analyses.counting import count_states
from verij.cli.charting import check_chart, save_chart
from verij.cli.opening import open_model
from verij.cli.session import FAILS, HOLDS, LIMIT, Output, Request
from verij.model import Model
from verij.reports import results
from verij.simulation.itf import save_trace
from verij.simulation.trace import Trace
from verij.synthesis.storage import load_supervisor, save_supervisor


def _save(model: Model, trace: Trace | None, path: Path | None, chart: Path | None) -> list[str]:
    """Before anything is printed, so that a closed pipe cannot lose the file. Returns what to say of it."""
    if path and trace:
        save_trace(trace, model, path)
    remarks = [] if not path else [f"wrote {path}" if trace else f"there is no trace, so {path} is not written"]
    return [*save_chart(trace, chart), *remarks]


def _report_error(
    output: Output, model: Model, trace: Trace, engine: str, path: Path | None, chart: Path | None = None
) -> int:
    remarks = _save(model, trace, path, chart)
    output.result(results.error_lines(trace, output.has_colour), lambda: results.error_json(trace, engine))
    output.say(remarks)
    return FAILS


def states(request: Request, output: Output, engine: str, fields: bool, trace_out: Path | None) -> int:
    model = open_model(request, trace_out)
    result = count_states(model, engine, fields)
    if result.error:
        return _report_error(output, model, result.error, result.engine, trace_out)
    output.result(results.count_lines(result), lambda: results.count_json(result))
    return HOLDS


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
    trace_out: Path | None,
    chart: Path | None,
) -> int:
    check_chart(chart)
    model = open_model(request, trace_out, scheduler_out)
    supervisor = load_supervisor(controller) if controller else None
    result = checking.check(model, formulas, engine, supervisor, fairness, precision, explain, bool(scheduler_out))
    if result.error:
        return _report_error(output, model, result.error, result.engine, trace_out, chart)
    traces = [
        verdict.trace for verdict in sorted(result.verdicts, key=lambda each: each.holds is not False) if verdict.trace
    ]
    remarks = _save(model, traces[0] if traces else None, trace_out, chart)
    if scheduler_out and result.scheduler:
        save_supervisor(result.scheduler, scheduler_out)
        remarks.append(f"wrote {scheduler_out}, a scheduler that has been checked to give this value")
    output.result(results.check_lines(result, output.has_colour), lambda: results.check_json(result))
    output.say(remarks)
    if any(verdict.holds is False for verdict in result.verdicts):
        return FAILS
    return LIMIT if any(verdict.undecided for verdict in result.verdicts) else HOLDS
