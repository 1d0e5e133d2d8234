"""Work in a copy of this process, on a core of its own. Threads would wait for each other between numpy's calls."""

import gc
import os
import pickle
import select
import signal
import sys
import warnings
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Generic, TypeVar

from verij.cores import cores
from verij.limits import memory_in_use, watch, watching

T = TypeVar("T")
_POLL_SECONDS = 0.02


def can_fork() -> bool:
    """Whether that is safe, and pays."""
    return sys.platform == "linux" and cores() > 1


class Forked(Generic[T]):
    def __init__(self, work: Callable[[], T], shared: Iterable[object] = ()) -> None:
        """A result may hold the `shared` objects, and they come back as themselves."""
        self._shared = {id(each): each for each in shared}
        self._file = os.fdopen(os.memfd_create("result"), "w+b")
        self._ended, ending = os.pipe()
        parent = os.getpid()
        with warnings.catch_warnings(action="ignore"):  # of other threads: the copy takes none of their locks
            child = os.fork()
        if not child:
            try:
                self._serve(work, parent)
                os.write(ending, b".")
            finally:
                os._exit(0)
        os.close(ending)
        self._child, self._inherited = child, memory_in_use()
        self.close = weakref.finalize(self, _end, parent, child, self._file, self._ended)

    def _serve(self, work: Callable[[], T], parent: int) -> None:
        gc.disable()  # it would copy every page that it looks at
        os.closerange(0, 3)  # whoever reads the command's output must not wait for this process
        try:
            limits = replace(watch().limits, seconds=None, memory=watch().memory)
            with watching(limits, lambda _: None if os.getppid() == parent else os._exit(0)):
                _Writer(self._file, self._shared).dump(work())
        except Exception as error:
            self._file.seek(0)
            _Writer(self._file, self._shared).dump(error)
        self._file.flush()

    @property
    def has_ended(self) -> bool:
        return bool(select.select([self._ended], [], [], 0)[0])

    @property
    def growth(self) -> int:
        """The bytes that it holds, beyond those that it shares."""
        return max(memory_in_use(self._child) - self._inherited, 0) if self.close.alive and not self.has_ended else 0

    def result(self) -> T:
        """Waits for it, or raises what the work has raised."""
        while not select.select([self._ended], [], [], _POLL_SECONDS)[0]:
            watch().poll()
        try:
            if not os.read(self._ended, 1):
                raise watch().out_of_memory()  # for which the system kills a process
            self._file.seek(0)
            outcome: T | Exception = _Reader(self._file, self._shared).load()
        finally:
            self.close()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _end(parent: int, child: int, file: IO[bytes], pipe: int) -> None:
    if os.getpid() == parent:
        with suppress(ProcessLookupError, ChildProcessError):  # a program that hosts verij may reap its children
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    file.close()
    os.close(pipe)


class _Writer(pickle.Pickler):
    def __init__(self, file: IO[bytes], shared: dict[int, object]) -> None:
        super().__init__(file, protocol=5)
        self._shared = shared

    def persistent_id(self, obj: object) -> str | None:
        return str(id(obj)) if id(obj) in self._shared else None


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes], shared: dict[int, object]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, pid: str) -> object:
        return self._shared[int(pid)]
