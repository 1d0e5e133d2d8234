"""Times verij's features through the command line and the Python API, beside the fastest peer. Prints Markdown."""

import argparse
import compileall
import json
import multiprocessing
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from row import PYTHON, ROOT
from rows import ROWS
from timing import Stopwatch, TooSlow, Unfinished

# Without --slow, what takes longer than this many seconds is timed in one way only, and a peer gets so many ways.
_LONG = 15
_WAYS = 2
_VERDICTS = (0, 1)
_ENGINES = ("symbolic", "explicit")
_DIFFERS = "**ANSWERS DIFFER**"
_FAILED = "**FAILED**"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", help="pick the rows that have all of these in their feature, model, size or peer")
    add("--list", action="store_true", help="name the rows, and run nothing")
    add("--engines", action="store_true", help="also time both engines, each for as long as auto took")
    add("--no-peers", action="store_true", help="leave out SPIN, Storm and libFAUDES")
    add("--no-api", action="store_true", help="leave out the Python API")
    add(
        "--slow",
        action="store_true",
        help=f"also run peers that need a minute or more, Storm's third engine, and the API or a peer's other ways "
        f"after a run of over {_LONG} s",
    )
    add("--runs", type=int, default=1, metavar="N", help="give the median of N runs (default: 1)")
    add("--limit", type=float, metavar="SECONDS", help="stop any command after this long (default: 90; --slow: 3600)")
    add("--memory", metavar="SIZE", help="the --memory of verij's commands")
    add("--cpu", action="store_true", help="give processor time, which suffers less on a busy machine")
    add("--checkout", type=Path, default=ROOT, metavar="FOLDER", help="time the verij of another checkout")
    options = parser.parse_intermixed_args()
    if not (options.checkout / "verij" / "__main__.py").is_file():
        parser.error(f"{options.checkout} is not a checkout of verij")
    options.rows = [row for row in ROWS if all(_has(row, word) for word in options.words)]
    if not options.rows:
        parser.error("no row has all of these words; --list alone names the rows")
    return options


def _has(row, word):
    """Whole words only, so that LENGTH=1 does not pick LENGTH=12."""
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", str(row), re.IGNORECASE)


class Measurement:
    """The cells of one row. Each method gives those of some columns."""

    def __init__(self, row, watch, options):
        self.row, self.watch, self.options = row, watch, options
        self.path = row.model.path(watch.folder)
        self.timing = self.answer = None

    def command_line(self):
        try:
            if self.row.after:
                self.watch.once(self.row.after.command_line(self.path), self.watch.limit)
            self.timing, self.answer = self._verij()
        except Unfinished as reason:
            return ["", _describe(reason)]
        return [f"{self.answer.states:,}" if self.answer.states else "", _figures(self.timing, self.answer)]

    def engine(self, name):
        if not (self.timing and self.row.has_engines):
            return [""]
        try:
            timing, answer = self._verij(self.timing.elapsed, engine=name)
        except Unfinished as reason:
            return [_describe(reason)]
        return [self._checked(f"{timing.seconds:.2f} s", answer)]

    def api(self):
        if not (self.timing and self.row.has_api) or self._is_long(self.timing):
            return [""]
        request = [self.row.command, str(self.path), self.row.model.parameters, self.row.formulas, self.row.options]
        command = [*PYTHON, Path(__file__).resolve().with_name("api.py"), json.dumps(request)]
        try:
            runs = [json.loads(self.watch.once(command, self.watch.limit).output) for _ in range(self.watch.runs)]
        except Unfinished as reason:
            return [_describe(reason)]
        seconds = sorted(each["cpu" if self.watch.cpu else "elapsed"] for each in runs)[len(runs) // 2]
        return [self._checked(f"{seconds:.2f} s", self.row.answer(json.dumps(runs[0]["result"])))]

    def peer(self):
        peer = self.row.peer
        if not peer:
            return ["", "", ""]
        if self.row.peer_is_slow and not self.options.slow:
            return [peer.name, "only with --slow", ""]
        try:
            timing, answer, way = self._fastest(peer)
        except Unfinished as reason:
            return [peer.name, _describe(reason), ""]
        cells = [f"{peer.name}, {way}", _figures(timing, answer)]
        if not self.timing:
            return [*cells, ""]
        ratio = _cost(timing, answer) / _cost(self.timing, self.answer)
        return [*cells, self._checked(f"{ratio:.{1 if ratio >= 1 else 2}f}x", answer)]

    def _verij(self, cut_off=None, **more):
        command = self.row.command_line(self.path, memory=self.options.memory, **more)
        timing = self.watch.median(command, cut_off, _VERDICTS)
        return timing, self.row.answer(timing.output)

    def _fastest(self, peer):
        """A later way is stopped once it has taken as long as the best before it."""
        best, reasons = None, []
        ways = list(peer.commands(self.row.model.parameters).items())
        for way, command in ways if self.options.slow else ways[:_WAYS]:
            try:
                timing = self.watch.median(command, best and best[0].elapsed)
                answer = peer.answer(timing.output)
            except Unfinished as reason:
                reasons.append(reason)
                continue
            if not best or timing.seconds < best[0].seconds:
                best = timing, answer, way
            if self._is_long(best[0]):
                break
        if not best:
            raise reasons[0]
        return best

    def _is_long(self, timing):
        return timing.seconds > _LONG and not self.options.slow

    def _checked(self, cell, answer):
        if self.answer.agrees_with(answer):
            return cell
        return f"{_DIFFERS}: {self.answer.intervals} and {answer.intervals}"


def _cost(timing, answer):
    return timing.seconds / (answer.steps or 1)


def _figures(timing, answer):
    rate = f", {answer.steps / timing.seconds:,.0f} steps/s" if answer.steps else ""
    return f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB{rate}"


def _describe(reason):
    return str(reason) if isinstance(reason, TooSlow) else f"{_FAILED}, {reason}"


def _line(cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _machine():
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def main():
    options = parse_options()
    if options.list:
        print(*options.rows, sep="\n")
        return 0
    os.environ["PYTHONPATH"] = str(options.checkout.resolve())
    compileall.compile_dir(options.checkout / "verij", quiet=1)  # an installed verij has its bytecode

    columns = {("states", "verij"): Measurement.command_line}
    if options.engines:
        columns |= {(name,): lambda each, name=name: each.engine(name) for name in _ENGINES}
    if not options.no_api:
        columns["API",] = Measurement.api
    if not options.no_peers:
        columns["peer", "its time", "ratio"] = Measurement.peer
    titles = ["feature", "model", "size", *(title for group in columns for title in group)]
    print(f"{_machine()}; {'processor' if options.cpu else 'elapsed'} time\n")
    print(_line(titles), _line(["---"] * len(titles)), sep="\n", flush=True)

    status = 0
    for row in options.rows:
        # A command's peak memory counts that of its parent, so what one row's output took must not stay behind.
        process = multiprocessing.get_context("fork").Process(target=_print_row, args=(row, columns, options))
        process.start()
        process.join()
        status |= process.exitcode != 0
    return status


def _print_row(row, columns, options):
    with tempfile.TemporaryDirectory() as folder:
        limit = options.limit or (3600 if options.slow else 90)
        measurement = Measurement(row, Stopwatch(Path(folder), limit, options.runs, options.cpu), options)
        cells = [cell for measure in columns.values() for cell in measure(measurement)]
    line = _line([row.feature, str(row.model), row.model.size, *cells])
    print(line, flush=True)
    sys.exit(_DIFFERS in line or _FAILED in line)


if __name__ == "__main__":
    sys.exit(main())
