"""Runs jobs side by side: each in a process of its own, or on a Dask cluster."""

import multiprocessing
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol

from verij import __version__
from verij.cores import cores
from verij.errors import LimitReached, Refusal, VerijError
from verij.limits import Limits, watch, watching

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()  # a Dask worker may have threads, which must not share expressions and diagrams


class Workers(Protocol):
    count: int
    is_remote: bool

    def results[T](self, jobs: Sequence[Callable[[], T]], limits: Limits) -> Iterator[tuple[int, T | Exception]]:
        """Each job's place with its result, as they end. Jobs and results must be picklable."""


def _outcome[T](job: Callable[[], T], limits: Limits, version: str = __version__) -> T | Exception:
    try:
        if version != __version__:
            raise Refusal("cluster", f"a worker has verij {__version__}, not {version}", remedy="install the same one")
        with watching(limits):
            return job()
    except VerijError as error:
        return error
    except Exception as error:
        return RuntimeError(f"{error!r}\n{traceback.format_exc()}")


def _serve[T](job: Callable[[], T], limits: Limits, pipe: Connection) -> None:
    pipe.send(_outcome(job, limits))


def _lost(how: str) -> LimitReached:
    return LimitReached("worker-lost", f"a worker {how}", remedy="if memory ran out, give --memory or fewer --workers")


class Processes:
    """A process for each job, so that one which is killed takes no other with it."""

    is_remote = False

    def __init__(self, count: int | None = None) -> None:
        self.count = count or cores()

    def results[T](self, jobs: Sequence[Callable[[], T]], limits: Limits) -> Iterator[tuple[int, T | Exception]]:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        waiting, running = list(enumerate(jobs))[::-1], dict[Any, tuple[int, Any]]()
        try:
            while waiting or running:
                while waiting and len(running) < self.count:
                    (place, job), (pipe, other_end) = waiting.pop(), context.Pipe(duplex=False)
                    running[pipe] = place, context.Process(target=_serve, args=(job, limits, other_end), daemon=True)
                    running[pipe][1].start()
                    other_end.close()
                ready: list[Any] = wait(running, _POLL_SECONDS)
                watch().poll()
                for pipe in ready:
                    place, process = running.pop(pipe)
                    with pipe:
                        try:
                            outcome = pipe.recv()
                        except EOFError, OSError:
                            outcome = _lost("was killed")
                    process.join()
                    yield place, outcome
        finally:
            for _, process in running.values():
                process.kill()
                process.join()


def _remote_outcome[T](job: Callable[[], T], limits: Limits, version: str) -> T | Exception:
    with _ONE_AT_A_TIME:
        return _outcome(job, limits, version)


class Cluster:
    """The scheduler gives the jobs of a worker that is lost to the others."""

    is_remote = True

    def __init__(self, client: Any) -> None:
        self._client = client
        self.count = max(len(client.nthreads()), 1)

    def results[T](self, jobs: Sequence[Callable[[], T]], limits: Limits) -> Iterator[tuple[int, T | Exception]]:
        from distributed import as_completed

        futures = self._client.map(_remote_outcome, jobs, limits=limits, version=__version__, pure=False)
        places = {future.key: place for place, future in enumerate(futures)}
        ending: Any = as_completed(futures, loop=self._client.loop)  # type: ignore[no-untyped-call]
        try:
            while not ending.is_empty():
                watch().poll()
                if self._client.status == "closed":
                    raise Refusal(
                        "cluster", "the scheduler has gone away", remedy="start it, and run the command again"
                    )
                for future in ending.next_batch(block=False):
                    try:
                        outcome = future.result()
                    except Exception as error:  # Dask has many kinds, and passes on those of unpickling
                        outcome = _lost(f"could not do its job: {error}")
                    yield places[future.key], outcome
                time.sleep(_POLL_SECONDS / 5)
        finally:
            if self._client.status == "running":
                self._client.cancel(futures)


@contextmanager
def workers_at(scheduler: str | None, count: int | None = None) -> Iterator[Workers]:
    if scheduler is None:
        yield Processes(count)
        return
    try:
        from distributed import Client
    except ImportError:
        raise Refusal(
            "cluster", "--scheduler needs Dask", remedy="install verij with its extra: '.[cluster]'"
        ) from None
    try:
        client: Any = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        remedy = "give the address that dask scheduler prints; for a file of --scheduler-out, use --controller"
        raise Refusal("cluster", f"there is no Dask scheduler at {scheduler}: {error}", remedy=remedy) from None
    with client:
        yield Cluster(client)
