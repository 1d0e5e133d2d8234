"""Times whole commands."""

import compileall
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
VERIJ = [sys.executable, "-m", "verij"]


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def prepare():
    """An installed verij has its bytecode; a checkout may not."""
    compileall.compile_dir(ROOT / "verij", quiet=1)
    names = [
        line.partition(":")[2].strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines()
        if "model name" in line
    ]
    print(f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")


def timed(command, limit, folder=ROOT, may_fail=False):
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["timeout", str(limit), *map(str, command)], cwd=folder, stdout=output, stderr=subprocess.STDOUT
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if may_fail and process.returncode:
            return None
        if process.returncode not in (0, 1):
            sys.exit(f"{command} ended with status {process.returncode}:\n{output.read()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / 1024, output.read())


def median(command, limit, folder=ROOT):
    """Of up to five runs, as many as fit into half a minute."""
    runs = [timed(command, limit, folder)]
    runs += [timed(command, limit, folder) for _ in range(min(4, int(30 / runs[0].seconds) - 1))]
    return sorted(runs)[len(runs) // 2]


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))
