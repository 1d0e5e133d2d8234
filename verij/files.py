"""Reading and writing the files that users keep."""

import json
import os
from pathlib import Path
from typing import Any

from verij.errors import Refusal


def check_writable(path: Path) -> None:
    """Before long work, so that its result is not lost."""
    folder = path.resolve().parent
    if path.suffix.lower() == ".java":
        raise Refusal("file", f"{path} would be overwritten", remedy="give a name that does not end in .java")
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        reason = "it is a folder" if path.is_dir() else f"{folder} is not a folder that you can write to"
        raise Refusal("file", f"cannot write {path}: {reason}", remedy="give another file name")


def write_json(path: Path, content: object, indent: int | None = None) -> None:
    separators = None if indent else (",", ":")
    write_text(path, json.dumps(content, indent=indent, separators=separators, allow_nan=False) + "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    """The file is either complete or as it was."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():  # a pipe or device must not be replaced
            path.write_bytes(content)
            return
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise Refusal("file", f"cannot write {path}: {error.strerror}", remedy="give another file name") from None
    finally:
        draft.unlink(missing_ok=True)


def read_json(path: Path, what: str) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy=f"give the file of a {what}") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(
            "file", f"{path} is not a {what}: it is not valid JSON ({error})", remedy="write it again"
        ) from None


def require_version(path: Path, what: str, found: object, newest: int) -> None:
    if type(found) is not int or found < 1:
        raise Refusal("file", f"{path} is not a {what} written by verij", remedy=f"give the file of a {what}")
    if found > newest:
        raise Refusal(
            "file", f"{path} has format version {found}, and this verij reads up to {newest}", remedy="upgrade verij"
        )
