"""Finds logs, and reads their lines as they arrive."""

import codecs
import io
import select
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import cast

from verij.errors import LimitReached, Refusal, did_you_mean
from verij.limits import watch

STANDARD_INPUT = Path("-")
BLOCK = 2**21  # bytes read at once
_MAX_LINE = 2**24
_POLL_SECONDS = 0.1


def log_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the .csv and .tsv files under it."""
    found = []
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            siblings = [each.name for each in path.parent.glob("*")]
            remedy = did_you_mean(path.name, siblings, "give a CSV file, a folder of them, or - for standard input")
            raise Refusal("file", f"{path} does not exist", remedy=remedy)
        if path == STANDARD_INPUT or not path.is_dir():
            found.append(path)
            continue
        inside = [
            each
            for each in sorted(path.rglob("*"))
            if each.suffix.lower() in (".csv", ".tsv") and each.is_file()
            if not any(part.startswith(".") for part in each.relative_to(path).parts)
        ]
        if not inside:
            raise Refusal("file", f"{path} holds no .csv file", remedy="give the folder with the logs")
        found += inside
    return list(dict.fromkeys(found))


def log_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def line_blocks(path: Path) -> Iterator[list[str]]:
    """Never waits for more input while it has a whole line to give."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), translate=True)
    rest = ""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as stream:
            while data := _available(cast(io.BufferedReader, stream)):
                *lines, rest = (rest + decoder.decode(data)).split("\n")
                if len(rest) > _MAX_LINE:
                    message = f"{log_name(path)} has a line of more than {_MAX_LINE // 2**20} MB"
                    raise LimitReached("file-limit", message, remedy="give a CSV file with a row on each line")
                yield lines
        rest += decoder.decode(b"", final=True)
        yield [rest.removesuffix("\n")] if rest else []
    except UnicodeDecodeError:
        raise Refusal("encoding", f"{log_name(path)} is not UTF-8 text", remedy="save it as CSV in UTF-8") from None
    except OSError as error:
        raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy="check the file's permissions") from None


def _available(stream: io.BufferedReader) -> bytes:
    """Ctrl-C and the time limit must work on a silent pipe too."""
    watch().poll()
    with suppress(OSError):  # what cannot be waited for is just read
        while not select.select([stream], [], [], _POLL_SECONDS)[0]:
            watch().poll()
    return stream.read1(BLOCK)
