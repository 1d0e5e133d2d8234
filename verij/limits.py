"""Limits on a run, and the watch that long loops poll to honour them."""

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from verij.errors import Interrupted, LimitReached, Overtaken

_UNITS = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40, "": 2**20}
_LOOK_INTERVAL = 0.02  # seconds between two readings of the memory in use
_RECURSION_LIMIT = 60_000  # inlining recurses about ten Python frames for each Java call


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    memory: int | None = None  # bytes; by default three quarters of the machine's
    depth: int = 300_000  # steps from an initial state
    iterations: int = 100_000  # turns of data-dependent loops in one step
    capacity: int = 256  # elements of a growing list, or objects in a growing structure
    code: int = 1_000_000  # statements compiled, after inlining and unrolling


class Watch:
    """Knows how far a run has got, and whether it must stop."""

    def __init__(self, limits: Limits, show: Callable[[Watch], None] | None = None) -> None:
        self.limits = limits
        self.memory = limits.memory or _physical_memory() * 3 // 4
        self.activity = "reading the model"
        self.progress: Callable[[], str] = str
        self.interrupted = False
        self._show = show
        self._is_overtaken: Callable[[], bool] = bool
        self._elsewhere: Callable[[], int] = int
        self._start = self._next_look = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def begin(self, activity: str, progress: Callable[[], str] = str) -> None:
        """`progress` may be called from inside a diagram operation, so it must only format what is known."""
        self.activity, self.progress = activity, progress

    @contextmanager
    def meanwhile(self, activity: str, progress: Callable[[], str] = str) -> Iterator[None]:
        """For a part of the present activity, which then goes on."""
        before = self.activity, self.progress
        self.begin(activity, progress)
        yield
        self.begin(*before)

    @contextmanager
    def beside(self, is_overtaken: Callable[[], bool], memory: Callable[[], int] = int) -> Iterator[None]:
        """While other work races this, in so many bytes. Once that is ready, a poll raises `Overtaken`."""
        self._is_overtaken, self._elsewhere = is_overtaken, memory
        try:
            yield
        finally:
            self._is_overtaken, self._elsewhere = bool, int

    def status(self) -> str:
        progress = self.progress()
        return f"{self.activity} ({progress})" if progress else self.activity

    def poll(self) -> None:
        if self.interrupted:
            raise Interrupted("interrupted", f"interrupted after {self.elapsed:.1f} s while {self.status()}")
        now = time.monotonic()
        if now < self._next_look:
            return
        seconds = self.limits.seconds
        if seconds is not None and now - self._start > seconds:
            message = f"the time limit of {seconds:g} s was reached while {self.status()}"
            raise LimitReached("time-limit", message, remedy="raise --timeout, or make the work smaller, as with -D")
        if self._is_overtaken():
            raise Overtaken
        self.reserve(0)
        self._next_look = now + _LOOK_INTERVAL
        if self._show:
            self._show(self)

    def reserve(self, size: int) -> None:
        """Stops the run unless this many more bytes fit."""
        if memory_in_use() + self._elsewhere() + size > self.memory:
            raise self.out_of_memory()

    def out_of_memory(self) -> LimitReached:
        message = f"the memory limit of {self.memory / 2**20:,.0f} MB was reached while {self.status()}"
        return LimitReached("memory-limit", message, remedy="raise --memory, or make the work smaller, as with -D")


def size_in_bytes(text: str) -> int | None:
    """Of 500M, 4G or a number of megabytes."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt]?)(?:(?<=[kmgt])i?b)?", text.strip().lower())
    size = float(found[1]) * _UNITS[found[2]] if found else 0
    return int(size) if 1 <= size < 2**60 else None


def memory_in_use(process: int | str = "self") -> int:
    """Resident bytes, or 0 on a system that does not tell."""
    if sys.platform == "linux":
        with open(f"/proc/{process}/statm") as figures:
            return int(figures.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return 0


def _physical_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 2**40


_current: ContextVar[Watch] = ContextVar("watch")


def watch() -> Watch:
    """The watch of the enclosing `watching` block."""
    return _current.get()


@contextmanager
def watching(limits: Limits, show: Callable[[Watch], None] | None = None) -> Iterator[Watch]:
    """Runs a block under limits. Ctrl-C only sets a flag: an exception cannot pass through CUDD."""
    current = Watch(limits, show)
    token = _current.set(current)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    try:
        with on_interrupt(lambda *_: setattr(current, "interrupted", True)):
            yield current
    except MemoryError:
        raise current.out_of_memory() from None
    except RecursionError:
        message = f"the model nests too deeply; stopped while {current.status()}"
        raise LimitReached("nesting-limit", message, remedy="split long expressions and chains of calls") from None
    finally:
        _current.reset(token)


@contextmanager
def on_interrupt(handler: Callable[..., object]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
