"""verij synth."""

import re
from pathlib import Path
from typing import Any

from javalang.tokenizer import Keyword

from verij.analyses.synthesis import SynthesisResult, Wishes, synthesize
from verij.cli.opening import open_model
from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.errors import Refusal
from verij.files import check_writable, write_text
from verij.model import Model
from verij.reports import results
from verij.reports.style import faint, plain
from verij.reports.synthesis import synthesis_json, synthesis_lines, verification_lines
from verij.simulation.itf import save_trace
from verij.synthesis.goals import Goal
from verij.synthesis.storage import save_supervisor

_TAKEN_NAMES = {"Data", "Double", "Long", "Math", "String", "IllegalArgumentException", "java", "true", "false", "null"}


def synth(
    request: Request,
    output: Output,
    engine: str,
    target: Path | None,
    emit: str | None,
    guards: bool | None,
    partial: bool,
    verify: bool,
    trace_out: Path | None,
    **goal: str | None,
) -> int:
    is_for_java = bool(emit and target and (target.suffix == ".java" or target.is_dir()))
    saved = None if is_for_java else target
    model = open_model(request, saved, trace_out)
    java = _java_file(model, target if is_for_java else target.parent if target else None) if emit else None
    wishes = Wishes(bool(saved or verify), partial, java_class=java.stem if java else "")
    if guards or (guards is None and not output.as_json):
        from verij.synthesis.guards import BRIEF, THOROUGH

        wishes.guards = THOROUGH if guards else BRIEF
    result = synthesize(model, Goal(model, goal), engine, wishes)
    lines, content = _report(result, output, guards)
    if verify and result.supervisor:
        from verij.synthesis.verification import verify as verified

        verification = verified(model, result.supervisor, engine)
        if not verification.holds:
            refuted = "; ".join(claim for claim, holds in verification.claims.items() if not holds)
            raise AssertionError(f"the supervisor fails its verification, and is not written: {refuted}")
        lines += verification_lines(verification)
        content["verified"] = list(verification.claims)
    remarks = _save(model, result, saved, java, trace_out)
    output.result(lines, lambda: content)
    output.say(remarks)
    return HOLDS if result.realizable else FAILS


def _report(result: SynthesisResult, output: Output, guards: bool | None) -> tuple[list[str], dict[str, Any]]:
    if error := result.error:
        content = results.error_json(error, result.engine) | {"realizable": False}
        return list(results.error_lines(error, output.has_colour)), content
    if output.as_json:
        return [], synthesis_json(result)
    lines = list(synthesis_lines(result, output.has_colour))
    if result.is_supervised and guards is not False and "forbids_nothing" not in result.remarks:
        if guards and not result.guards:
            lines.append("note: a step has too many executions to list for guards")
        elif not guards and (not result.guards or any(each.unexplained for each in result.guards.choices)):
            lines.append(faint(f"--guards shows {'more of ' if result.guards else ''}what it forbids"))
    if result.defeat and result.has_controller:
        lines.append(faint("verij simulate --seat controller lets you try for yourself"))
    return lines, {}


def _save(
    model: Model, result: SynthesisResult, saved: Path | None, java: Path | None, trace: Path | None
) -> list[str]:
    """Before anything is printed, so that a closed pipe cannot lose a file. Returns what to say of it."""
    play = result.defeat.trace if result.defeat else result.error
    if saved and result.supervisor:
        save_supervisor(result.supervisor, saved)
    if java and result.java:
        write_text(java, result.java)
    if trace and play:
        save_trace(play, model, trace)
    files = (saved, result.supervisor), (java, result.java), (trace, play)
    return [plain(f"wrote {path}" if made else f"{path} is not written") for path, made in files if path]


def _java_file(model: Model, place: Path | None) -> Path:
    """`place` is the file or its folder."""
    from verij.synthesis.java import HEADER

    default = re.sub(r"\W", "_", model.name, flags=re.ASCII) + "Supervisor.java"
    path = place if place and not place.is_dir() else (place or Path()) / default
    remedy = "give another file with -o, such as -o ../Supervisor.java"
    if not re.fullmatch(r"[A-Za-z]\w*", path.stem, re.ASCII) or path.stem in _TAKEN_NAMES | Keyword.VALUES:
        raise Refusal("file", f"{path.stem} cannot be the name of the supervisor's class", remedy=remedy)
    check_writable(path.with_suffix(".class"))  # its own name would be refused as one that is not for JSON
    if model.path.resolve() in (path.resolve(), *path.resolve().parents):
        raise Refusal("file", f"{path} would become part of the model", remedy=remedy)
    try:
        is_replaceable = not path.exists() or (path.is_file() and path.read_bytes().startswith(HEADER.encode()))
    except OSError:
        is_replaceable = False
    if not is_replaceable:
        raise Refusal("file", f"{path} exists, and is not a supervisor that verij wrote", remedy=remedy)
    return path
