"""Writes a folder of generated files. Each ends in a checksum, so that one that its user has edited is kept."""

import hashlib
from pathlib import Path

from verij.errors import Refusal
from verij.files import write_text


def _stamped(name: str, text: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:16]
    stamp = f"Written by verij site, which replaces this file unless it has been edited. {checksum}"
    return f"{text}// {stamp}\n" if name.endswith(".java") else f"{text}<!-- {stamp} -->\n"


def _is_untouched(path: Path) -> bool:
    if not path.is_file():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")
    return text == _stamped(path.name, text[: text.rfind("\n", 0, -1) + 1])


def save_folder(folder: Path, texts: dict[str, str]) -> list[Path]:
    """Writes nothing if any file is in the way."""
    paths = [folder / name for name in texts]
    try:
        for path in paths:
            if (path.exists() or path.is_symlink()) and not _is_untouched(path):
                message = f"{path} has been edited, or was not written by verij site"
                raise Refusal("file", message, remedy="move or delete it, or give another folder")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal("file", f"cannot write into {folder}: {error.strerror}", remedy="give another folder") from None
    for path in paths:
        write_text(path, _stamped(path.name, texts[path.name]))
    return paths
