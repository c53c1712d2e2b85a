"""Runs tasks on threads, or on any `concurrent.futures.Executor`."""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from threadpoolctl import ThreadpoolController

from boundkit.errors import InputError
from boundkit.parallel.shipping import pack, unpack
from boundkit.problems.problem import Problem

_thread = threading.local()
_libraries = cache(ThreadpoolController)
_sent: WeakKeyDictionary[Problem, WeakKeyDictionary[Executor, Any]] = WeakKeyDictionary()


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
    if executor is not None:
        with submitting(function, shared, executor) as submit:
            return [result() for result in [submit(*task) for task in tasks]]
    count = min(worker_count(workers), len(tasks))
    if count <= 1:
        with _one_blas_thread():
            return [function(shared, *task) for task in tasks]
    pool = ThreadPoolExecutor(count)
    try:
        return run_all(function, shared, tasks, executor=pool)
    finally:
        pool.shutdown(wait=False)


@contextmanager
def submitting(function: Callable[..., Any], shared: Any, executor: Executor) -> Iterator[Callable[..., Any]]:
    """Gives `submit(*task)`, which starts `function(shared, *task)` and returns a function that waits for its result.

    What is unfinished at the end is called off.
    """
    if not isinstance(executor, Executor):
        raise InputError(
            f"`executor` is a concurrent.futures.Executor, not {type(executor).__name__}. "
            "For a Dask client, pass client.get_executor()."
        )
    stop, futures = threading.Event(), set[Future[Any]]()
    if isinstance(executor, ThreadPoolExecutor):
        packed, sent = None, []
    else:
        problems: dict[str, Problem] = {}
        packed = pack((function, shared), problems)
        sent = [part for name, problem in problems.items() for part in (name, _send(problem, executor))]

    def submit(*task: Any) -> Callable[[], Any]:
        if packed is None:
            future = executor.submit(_call_here, stop, function, shared, task)
        else:
            future = executor.submit(_call_there, packed, pack(task), *sent)
        futures.add(future)
        future.add_done_callback(futures.discard)
        return future.result if packed is None else lambda: pickle.loads(future.result())

    try:
        with _one_blas_thread():  # some libraries keep one limit for the process, and others one for each thread
            yield submit
    finally:
        stop.set()
        for future in futures.copy():
            future.cancel()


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


def _send(problem: Problem, executor: Executor) -> Any:
    """The packed problem. On Dask it is a task's result: each worker fetches it once, and none can lose it."""
    if not type(executor).__module__.startswith("distributed."):
        return pack(problem)
    import dask

    on_cluster = _sent.setdefault(problem, WeakKeyDictionary())
    if executor not in on_cluster:
        # Dask would warn of a large task, and advise `scatter`. But scattered data is lost with its worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            on_cluster[executor] = executor._client.submit(bytes, pack(problem), pure=False)  # type: ignore[attr-defined]
    return on_cluster[executor]


def _call_here(stop: threading.Event, function: Callable[..., Any], shared: Any, task: tuple[Any, ...]) -> Any:
    _thread.stop = stop
    try:
        with _one_blas_thread():
            return function(shared, *task)
    finally:
        _thread.stop = None


def _call_there(packed: bytes, task: bytes, *sent: Any) -> bytes:
    function, shared = unpack(packed, dict(zip(sent[::2], sent[1::2], strict=True)))
    with _one_blas_thread():
        return pack(function(shared, *pickle.loads(task)))


def _one_blas_thread() -> AbstractContextManager[Any]:
    """More would fight the workers, and round differently on each machine."""
    return _libraries().limit(limits=1, user_api="blas")
