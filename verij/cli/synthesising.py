"""verij synth."""

import re
from pathlib import Path

from javalang.tokenizer import Keyword

from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.cli.showing import Views
from verij.errors import Refusal
from verij.files import check_writable, write_text
from verij.model import Model
from verij.reports.style import plain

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
    safe: str | None,
    marked: str | None,
    reach: str | None,
    watch: tuple[str, ...],
    **files: Path | None,
) -> int:
    is_for_java = bool(emit and target and (target.suffix == ".java" or target.is_dir()))
    saved, views = None if is_for_java else target, Views(**files)
    model = views.open(request, saved, read=[])
    java = _java_file(model.compiled, target if is_for_java else target.parent if target else None) if emit else None
    result = model.synthesize(
        safe=safe,
        marked=marked,
        reach=reach,
        partial=partial,
        verify=verify,
        guards=False if guards is None and output.as_json and not views.report else guards,
        java_class=java.stem if java else "",
        keep_supervisor=bool(saved),
        watch=watch,
        engine=engine,
    )
    if saved and result.is_supervised:
        result.supervisor.save(saved)
    if java and result.is_supervised:
        write_text(java, result.java)
    remarks = [f"wrote {path}" if result.is_supervised else f"{path} is not written" for path in (saved, java) if path]
    remarks = [*map(plain, remarks), *views.save(result, result.trace)]
    output.result(result.lines(output.has_colour), result.json)
    output.say(remarks)
    return HOLDS if result.realizable else FAILS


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
