"""Times whole commands."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_TIMED_OUT = 124


class Timing(NamedTuple):
    seconds: float
    elapsed: float  # by the clock on the wall, even where `seconds` is processor time
    megabytes: float
    output: str


class Unfinished(Exception):
    """Its text is short enough for a cell of the table."""


class TooSlow(Unfinished):
    pass


@dataclass(frozen=True)
class Stopwatch:
    folder: Path
    limit: float
    runs: int = 1
    cpu: bool = False

    def median(self, command, cut_off=None, statuses=(0,)):
        limit = min(self.limit, cut_off or self.limit)
        runs = [self.once(command, limit, statuses)]
        runs += [self.once(command, self.limit, statuses) for _ in range(self.runs - 1)]
        return sorted(runs)[len(runs) // 2]

    def once(self, command, limit, statuses=(0,)):
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                ["timeout", "--kill-after=5", str(limit), *map(str, command)],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except KeyboardInterrupt:
                process.terminate()  # `timeout` has a process group of its own, which Ctrl-C does not reach
                raise
            elapsed = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode == _TIMED_OUT or elapsed > limit:
                raise TooSlow(f"over {limit:.3g} s")
            output.seek(0)
            errors.seek(0)
            if process.returncode not in statuses:
                last_words = (errors.read().strip() or output.read().strip()).rpartition("\n")[2]
                raise Unfinished(f"status {process.returncode}: {last_words[:100]}")
            seconds = usage.ru_utime + usage.ru_stime if self.cpu else elapsed
            return Timing(seconds, elapsed, usage.ru_maxrss / 1024, output.read())
