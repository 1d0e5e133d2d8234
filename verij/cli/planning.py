"""What a sweep has to do: its points, their files, and the jobs that compute them."""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from verij.checker import types
from verij.cli.points import READ, Job
from verij.cli.session import Output, Request
from verij.errors import Refusal
from verij.files import check_writable
from verij.model import Model
from verij.sweeps.journal import digest
from verij.sweeps.ranges import MAX_POINTS, is_range, too_many_points, values_of
from verij.sweeps.table import setting
from verij.sweeps.templates import Templates

Defines = dict[str, str]


class Plan:
    def __init__(self, command: str, request: Request, options: dict[str, Any], output: Output) -> None:
        self.command, self._request, self.options = command, request, options
        self.axes = {name: values_of(name, text) for name, text in request.defines.items() if is_range(text)}
        if (count := math.prod(map(len, self.axes.values()))) > MAX_POINTS:
            raise too_many_points(count)
        self.points = [dict(zip(self.axes, each, strict=True)) for each in product(*self.axes.values())]
        bare = Model(request.model, {}, request.main)
        self.templates = Templates(bare.checked, options.get("formulas", ()), request.defines)
        self._fixed = {name: text for name, text in request.defines.items() if name not in self.axes}
        self.model = Model(request.model, self._of_model(self._fixed), request.main, bare.checked.sources)
        for name, values in self._of_model(self.axes).items():
            is_real = self.model.checked.parameter(name).type in (types.DOUBLE, types.FLOAT)
            if is_real and re.fullmatch(r"-?\d+,\d+", request.defines[name].strip()):
                output.note(f"{name} takes the values {' and '.join(values)}; a fraction is written with a point")
        self._inputs: dict[Path, bytes] = {}
        self._check_options()

    def _of_model(self, defines: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in defines.items() if name not in self.templates.names}

    def _check_options(self) -> None:
        options = self.options
        if options.get("mode") == "keyboard" or options.get("seat"):
            raise Refusal("usage", "a sweep cannot be played at the keyboard", remedy="give each -D one value")
        if options.get("emit") and Path(options["target"] or "").suffix != ".java":
            raise Refusal("usage", "each point needs its own class", remedy="name it, as in -o 'Supervisor{N}.java'")
        seen: set[Path] = set()
        for point in self.points if self.written({}) else ():
            for name, path in self.written(point).items():
                if path.resolve() in seen:
                    given, marks = options[name], "-".join(f"{{{each}}}" for each in self.axes)
                    example = given.with_name(f"{given.stem}-{marks}{given.suffix}")
                    remedy = f"put the values into its name, as in '{example}'"
                    raise Refusal("file", f"several points would write {path}", remedy=remedy)
                seen.add(path.resolve())
                check_writable(path.with_suffix(".class") if name == "target" and options.get("emit") else path)
        if seen and self._request.scheduler:
            message = "on a cluster, points cannot write files of their own"
            raise Refusal("usage", message, remedy="leave out --scheduler, or keep to --csv, --plot and --report")

    def _files(self, point: Defines) -> dict[str, Path]:
        """{NAME} in a file's name stands for the value."""
        known = self._fixed | point

        def filled(found: re.Match[str]) -> str:
            return re.sub(r"[^\w.+-]", "_", known[found[1]]) if found[1] in known else found[0]

        paths = {name: each for name, each in self.options.items() if isinstance(each, Path)}
        return {name: Path(re.sub(r"\{([\w.$]+)\}", filled, str(each))) for name, each in paths.items()}

    def written(self, point: Defines) -> dict[str, Path]:
        return {name: path for name, path in self._files(point).items() if name not in READ}

    def read(self, point: Defines) -> dict[str, Path]:
        return {name: path for name, path in self._files(point).items() if name in READ}

    def _read_bytes(self, point: Defines) -> dict[str, bytes]:
        """A file that is missing is left to the command, which says so."""
        paths = {name: path for name, path in self.read(point).items() if path.is_file()}
        for path in paths.values() - self._inputs.keys():
            try:
                self._inputs[path] = path.read_bytes()
            except OSError as error:
                raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy="check its permissions") from None
        return {name: self._inputs[path] for name, path in paths.items()}

    def work(self) -> str:
        """Stands for all that the results depend on, apart from what `key` does."""
        options = {
            name: each for name, each in self.options.items() if name != "seed" and not isinstance(each, Path | None)
        }
        sources = [(each.name, each.text) for each in self.model.checked.sources]
        return digest([self.command, sources, self._request.main, options])

    def key(self, point: Defines) -> str:
        inputs = {name: hashlib.sha256(each).hexdigest() for name, each in self._read_bytes(point).items()}
        written = {name: str(path) for name, path in self.written(point).items()}
        return digest([self._fixed | point, self.options.get("seed"), inputs, written])

    def jobs(self, points: Iterable[Defines], is_remote: bool) -> list[Job]:
        builds: dict[object, list[Defines]] = {}
        for point in points:
            builds.setdefault((*self._of_model(point).values(), *self._files(point).values()), []).append(point)
        return [self._job(sorted(each, key=_ascending), is_remote) for each in builds.values()]

    def _job(self, points: Sequence[Defines], is_remote: bool) -> Job:
        first, sources = points[0], self.model.checked.sources
        request = replace(self._request, defines=self._of_model(self._fixed | first), workers=1, scheduler=None)
        options, templates = self.options | self._files(first), self.templates.formulas
        return Job(
            self.command, request, options, templates, self._fixed, points, sources, self._read_bytes(first), is_remote
        )


def _ascending(point: Defines) -> list[float]:
    """The last name changes fastest."""
    return [0 if isinstance(value := setting(each), str) else value for each in point.values()]
