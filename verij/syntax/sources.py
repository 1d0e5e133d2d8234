"""Finds and reads the Java files of a model and of the libraries."""

import re
from functools import cache
from pathlib import Path

from verij.errors import LimitReached, Refusal, Source, did_you_mean

MAX_FILE_SIZE = 2 * 2**20
_PACKAGE = Path(__file__).parent.parent
# A wheel carries stdlib inside the package; a checkout has it beside it.
STDLIB = _PACKAGE / "stdlib" if (_PACKAGE / "stdlib").is_dir() else _PACKAGE.parent / "stdlib"
_JDK = _PACKAGE / "jdk"
_NOT_CLASSES = ("module-info.java", "package-info.java")


def model_sources(model: Path) -> list[Source]:
    """The model's files, in an order that does not depend on the file system."""
    if model.is_file() and model.suffix.lower() == ".java":
        return [_read(model)]
    if not model.is_dir():
        siblings = [path.name for path in model.parent.glob("*")]
        remedy = "give a folder of .java files, or one .java file"
        if model.exists():
            raise Refusal("no-model", f"{model} is not a .java file", remedy=remedy)
        raise Refusal("no-model", f"{model} does not exist", remedy=did_you_mean(model.name, siblings, remedy))
    maven = model / "src" / "main" / "java"
    root = maven if maven.is_dir() else model
    files = [
        path
        for path in sorted(root.rglob("*.java"))
        if path.name not in _NOT_CLASSES and not any(part.startswith(".") for part in path.relative_to(root).parts)
    ]
    if not files:
        raise Refusal("no-model", f"{model} holds no .java file", remedy="give the folder with the model's sources")
    return [_read(path) for path in files]


@cache
def library_classes() -> dict[str, Source]:
    """The library's sources by qualified class name. A JDK file is cut up, so that only the classes used are parsed."""
    found = {}
    for path in _JDK.glob("*.java"):
        header, *classes = re.split(r"^(?=public |final |abstract )", path.read_text(encoding="utf-8"), flags=re.M)
        package = re.findall(r"^package (.*);", header, flags=re.M)[0]
        for text in classes:
            name = re.findall(r"(?:class|interface) (\w+)", text)[0]
            found[f"{package}.{name}"] = Source(f"{name}.java", header + text, is_library=True)
    for path in STDLIB.rglob("*.java"):
        parts = path.relative_to(STDLIB).with_suffix("").parts
        if path.name not in _NOT_CLASSES and "runtime" not in parts:  # that package is for the JVM alone
            found[".".join(parts)] = Source(str(path), path.read_text(encoding="utf-8"), is_library=True)
    return found


def _read(path: Path) -> Source:
    try:
        if path.stat().st_size > MAX_FILE_SIZE:
            message = f"{path} is larger than {MAX_FILE_SIZE // 2**20} MB"
            raise LimitReached("file-limit", message, remedy="split it into several classes")
        return Source(str(path), path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal("encoding", f"{path}:{line} is not UTF-8 text", remedy="save the file as UTF-8") from None
    except OSError as error:
        raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy="check the file's permissions") from None
