"""Threads for long calls into numpy and scipy, during which Python's lock is free."""

import os
import sys
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache
from typing import Any

_MAX_THREADS = 4  # beyond that, memory is what they wait for


def cores() -> int:
    """That this process may use. A worker is one of as many as there are cores."""
    if (multiprocessing := sys.modules.get("multiprocessing")) and multiprocessing.parent_process():
        return 1
    return os.process_cpu_count() or 1


@cache
def _pool(process: int) -> Any:
    """A forked process has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MAX_THREADS - 1)


def side_by_side[T, R](function: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    if len(parts) == 1 or cores() == 1:
        return list(map(function, parts))
    threads = min(cores(), _MAX_THREADS, len(parts))
    shares = [parts[len(parts) * k // threads : len(parts) * (k + 1) // threads] for k in range(threads)]
    others = [_pool(os.getpid()).submit(copy_context().run, list, map(function, each)) for each in shares[1:]]
    return [*map(function, shares[0]), *(result for each in others for result in each.result())]
