"""Runs tasks on threads, or on any `concurrent.futures.Executor`."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import cloudpickle

from boundkit.errors import InputError

_thread = threading.local()


def worker_count(workers: int | None) -> int:
    """All the cores that this process may use, unless a number is given."""
    if workers is None:
        import loky

        return int(loky.cpu_count())
    if isinstance(workers, bool) or not isinstance(workers, int) or workers < 1:
        raise InputError(f"`workers` is a whole number from 1, not {workers!r}.")
    return min(workers, 8 * (os.cpu_count() or 1))


def run_all(
    function: Callable[..., Any],
    shared: Any,
    tasks: Sequence[tuple[Any, ...]],
    workers: int | None = None,
    executor: Executor | None = None,
) -> list[Any]:
    """`function(shared, *task)` for every task, in order. Compiled code frees the GIL, so threads use every core."""
    count = min(worker_count(workers), len(tasks))
    if executor is not None:
        packed = cloudpickle.dumps((function, shared))
        futures = [executor.submit(_unpack_and_call, packed, *task) for task in tasks]
        try:
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()
    if count <= 1:
        return [function(shared, *task) for task in tasks]
    stop = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=lambda: setattr(_thread, "stop", stop))
    try:
        return list(pool.map(lambda task: function(shared, *task), tasks))
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def stop_if_asked() -> None:
    """Ends a thread's task once its caller has gone, as after Ctrl-C."""
    if getattr(_thread, "stop", None) is not None and _thread.stop.is_set():
        raise CancelledError


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """An executor on the Dask cluster whose scheduler has this address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: install boundkit with the extra [dask].") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)


def _unpack_and_call(packed: bytes, *task: Any) -> Any:
    function, shared = cloudpickle.loads(packed)
    return function(shared, *task)
