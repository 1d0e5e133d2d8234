"""The finished points of sweeps, a line each. Lines are only ever added, so nothing that was saved can be lost."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verij import __version__
from verij.errors import Refusal
from verij.files import require_version

FORMAT = 1


@dataclass
class Point:
    defines: dict[str, str]  # those that vary
    status: int
    result: dict[str, Any]  # the command's JSON, without its traces


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


class Journal:
    def __init__(self, path: Path, work: str) -> None:
        """`work` stands for the sources, the command and the options that a result depends on."""
        self.path, self._work = path, work
        self.seed: int | None = None  # the last that verij chose for this work
        self._points: dict[str, Point] = {}
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
        except OSError as error:
            raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy="move it away") from None
        self._is_torn = bool(text) and not text.endswith("\n")
        for line in text.splitlines():
            self._read(line)

    def _read(self, line: str) -> None:
        """A line that was cut short or edited is passed over, and its point computed again."""
        try:
            record = json.loads(line)
        except ValueError, RecursionError:
            return
        if not (isinstance(record, dict) and "format" in record):
            return
        require_version(self.path, "list of finished points", record["format"], FORMAT)
        if record.pop("check", None) == digest(record) and record["work"] == self._work:
            self._points[record["key"]] = Point(record["defines"], record["status"], record["result"])
            self.seed = self.seed if record["drawn_seed"] is None else record["drawn_seed"]

    def point(self, key: str) -> Point | None:
        return self._points.get(key)

    def add(self, points: dict[str, Point], drawn_seed: int | None) -> None:
        common = {"format": FORMAT, "verij": __version__, "work": self._work, "drawn_seed": drawn_seed}
        records = [common | {"key": key} | vars(point) for key, point in points.items()]
        text = "".join(json.dumps(each | {"check": digest(each)}) + "\n" for each in records)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write("\n" * self._is_torn + text)
        self._is_torn = False
