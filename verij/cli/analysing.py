"""verij states, check and synth."""

from pathlib import Path

from verij.analyses import checking
from verij.analyses.counting import count_states
from verij.analyses.synthesis import synthesize
from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.files import check_writable
from verij.model import Model
from verij.reports import results
from verij.simulation.itf import save_trace
from verij.simulation.trace import Trace
from verij.synthesis.storage import load_supervisor, save_supervisor


def _model(request: Request, target: Path | None) -> Model:
    if target:
        check_writable(target)
    return Model(request.model, request.defines, request.main)


def _save(model: Model, trace: Trace | None, path: Path | None) -> list[str]:
    """Before anything is printed, so that a closed pipe cannot lose the file. Returns what to say of it."""
    if path and trace:
        save_trace(trace, model, path)
    return [] if not path else [f"wrote {path}" if trace else f"there is no trace, so {path} is not written"]


def _report_error(output: Output, model: Model, trace: Trace, engine: str, path: Path | None) -> int:
    remarks = _save(model, trace, path)
    output.result(results.error_lines(trace, output.has_colour), lambda: results.error_json(trace, engine))
    output.say(remarks)
    return FAILS


def states(request: Request, output: Output, engine: str, fields: bool, trace_out: Path | None) -> int:
    model = _model(request, trace_out)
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
    controller: Path | None,
    trace_out: Path | None,
) -> int:
    model = _model(request, trace_out)
    result = checking.check(model, formulas, engine, load_supervisor(controller) if controller else None, fairness)
    if result.error:
        return _report_error(output, model, result.error, result.engine, trace_out)
    traces = [verdict.trace for verdict in sorted(result.verdicts, key=lambda each: each.holds) if verdict.trace]
    remarks = _save(model, traces[0] if traces else None, trace_out)
    output.result(results.check_lines(result, output.has_colour), lambda: results.check_json(result))
    output.say(remarks)
    return HOLDS if all(verdict.holds for verdict in result.verdicts) else FAILS


def synth(
    request: Request,
    output: Output,
    engine: str,
    safe: str | None,
    marked: str | None,
    reach: str | None,
    target: Path | None,
) -> int:
    model = _model(request, target)
    result = synthesize(model, safe, marked, reach, engine, keeps_supervisor=target is not None)
    if error := result.error:
        output.result(
            results.error_lines(error, output.has_colour),
            lambda: results.error_json(error, result.engine) | {"realizable": False},
        )
        return FAILS
    if target and result.supervisor:
        save_supervisor(result.supervisor, target)
    output.result(results.synthesis_lines(result), lambda: results.synthesis_json(result))
    if target:
        output.say([f"wrote {target}" if result.supervisor else f"{target} is not written"])
    return HOLDS if result.realizable else FAILS
