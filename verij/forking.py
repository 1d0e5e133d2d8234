"""Work in a copy of this process, on a core of its own. Threads would wait for each other between numpy's calls."""

import gc
import os
import pickle
import select
import signal
import sys
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import IO

from verij.cores import cores
from verij.errors import Refusal
from verij.limits import memory_in_use, watch, watching

_POLL_SECONDS = 0.02


def can_fork() -> bool:
    """Whether that is safe, and pays."""
    return sys.platform == "linux" and cores() > 1


class Forked[T]:
    def __init__(self, work: Callable[[], T], shared: Iterable[object] = ()) -> None:
        """A result may hold the `shared` objects, and they come back as themselves."""
        self._shared = {id(each): each for each in shared}
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `close` does
        self._ended, ending = os.pipe()
        parent = os.getpid()
        with warnings.catch_warnings(action="ignore"):  # of other threads: the copy takes none of their locks
            child = os.fork()
        if not child:
            try:
                with open(ending, "wb") as pipe:  # a full disk must not keep the error from arriving
                    _Writer(pipe, self._shared).dump(self._serve(work, parent))
            finally:
                os._exit(0)
        os.close(ending)
        self._child, self._inherited = child, memory_in_use()
        self.close = weakref.finalize(self, _end, parent, child, self._file, self._ended)

    def _serve(self, work: Callable[[], T], parent: int) -> Exception | None:
        gc.disable()  # it would copy every page that it looks at
        os.closerange(0, 3)  # whoever reads the command's output must not wait for this process
        try:
            limits = replace(watch().limits, seconds=None, memory=watch().memory)
            with watching(limits, lambda _: None if os.getppid() == parent else os._exit(0)):
                _Writer(self._file, self._shared).dump(work())
            self._file.flush()
        except OSError as error:
            problem = f"cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}"
            return Refusal("file", problem, remedy="make room there, or name another folder in TMPDIR")
        except Exception as error:
            return error
        return None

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
            with open(self._ended, "rb", closefd=False) as pipe:
                if not pipe.peek():
                    raise watch().out_of_memory()  # for which the system kills a process
                if error := _Reader(pipe, self._shared).load():
                    raise error
            self._file.seek(0)
            result: T = _Reader(self._file, self._shared).load()
            return result
        finally:
            self.close()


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
