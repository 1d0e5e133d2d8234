"""verij monitor."""

from collections.abc import Sequence
from pathlib import Path

from verij.cli.session import FAILS, HOLDS, LIMIT, Output, Request
from verij.errors import Interrupted, Refusal, VerijError
from verij.logs.lines import log_files
from verij.logs.monitoring import LogResult, Monitoring, Outcome, Questions, Reading
from verij.model import Model
from verij.reports.diagnostics import error_lines
from verij.reports.monitoring import log_json, log_lines, many_json, many_lines, outcome_lines


def monitor(
    request: Request, output: Output, logs: Sequence[Path], formulas: Sequence[str], has_model: bool, reading: Reading
) -> int:
    if not has_model and (request.defines or request.main or reading.skips_empty):
        raise Refusal(
            "usage", "-D, --main and --skip-empty are about a model", remedy="give --model, or leave them out"
        )
    files = log_files(logs)
    questions = Questions(formulas, Model(request.model, request.defines, request.main) if has_model else None)
    if files == list(logs[:1]):
        results = [_one(output, Monitoring(files[0], questions, reading), is_live=not files[0].is_file())]
    else:
        results = []
        for path in files:
            list((monitoring := Monitoring(path, questions, reading)).run())
            results.append(monitoring.result())
        output.result(many_lines(results), lambda: many_json(results))
    return (
        FAILS if any(each.fails for each in results) else HOLDS if all(each.is_decided for each in results) else LIMIT
    )


def _one(output: Output, monitoring: Monitoring, is_live: bool) -> LogResult:
    told: list[Outcome] = []
    try:
        for outcome in monitoring.run():
            if is_live:
                output.say(outcome_lines(outcome, monitoring.time_name))
                told.append(outcome)
    except VerijError as error:
        result = monitoring.result()
        if isinstance(error, Refusal):
            result.outcomes = [each for each in result.outcomes if each.finding.holds is not None]
        elif result.fails and not isinstance(error, Interrupted):  # a limit cannot undo a violation
            output.say(error_lines(error), is_aside=True)
            output.result(log_lines(result, told), lambda: log_json(result))
            return result
        output.say(() if output.as_json else log_lines(result, told))
        output.partial = log_json(result)
        raise
    result = monitoring.result()
    output.result(log_lines(result, told), lambda: log_json(result))
    return result
