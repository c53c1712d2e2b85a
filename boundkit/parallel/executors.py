"""Runs tasks on threads, or on any `concurrent.futures.Executor`."""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Generic, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from threadpoolctl import ThreadpoolController

from boundkit.errors import InputError
from boundkit.parallel.lifeline import follow
from boundkit.parallel.shipping import pack, unpack
from boundkit.problems.problem import Problem

if TYPE_CHECKING:
    import loky

Shared = TypeVar("Shared")
Answer = TypeVar("Answer")
Task = TypeVarTuple("Task")

_thread = threading.local()
_libraries = cache(ThreadpoolController)
_sent: WeakKeyDictionary[Problem, WeakKeyDictionary[Executor, Future[bytes]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Pending(Generic[Answer]):
    done: Callable[[], bool]
    result: Callable[[], Answer]  # waits for it


def worker_count(workers: int | None) -> int:
    """All the cores that this process may use, unless a number is given."""
    if workers is None:
        import loky

        return int(loky.cpu_count())
    if isinstance(workers, bool) or not isinstance(workers, int) or workers < 1:
        raise InputError(f"`workers` is a whole number from 1, not {workers!r}.")
    return min(workers, 8 * (os.cpu_count() or 1))


def new_processes(count: int) -> loky.ProcessPoolExecutor:
    """They end with this one. They keep compiled kernels, which loky would take for a leak and restart them for."""
    import loky

    unlimited = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
    return loky.ProcessPoolExecutor(count, initializer=follow, initargs=(os.getpid(),), env=unlimited)


def run_all(
    function: Callable[[Shared, *Task], Answer],
    shared: Shared,
    tasks: Sequence[tuple[*Task]],
    workers: int | None = None,
    executor: Executor | None = None,
) -> list[Answer]:
    """`function(shared, *task)` for every task, in order. Compiled code frees the GIL, so threads use every core."""
    if executor is not None:
        with submitting(function, shared, executor) as submit:
            return [each.result() for each in [submit(*task) for task in tasks]]
    count = min(worker_count(workers), len(tasks))
    if count <= 1:
        with one_blas_thread():
            return [function(shared, *task) for task in tasks]
    pool = ThreadPoolExecutor(count)
    try:
        return run_all(function, shared, tasks, executor=pool)
    finally:
        pool.shutdown(wait=False)


@contextmanager
def submitting(
    function: Callable[..., Answer], shared: object, executor: Executor
) -> Iterator[Callable[..., Pending[Answer]]]:
    """Gives `submit(*task)`, which starts `function(shared, *task)`. What is unfinished at the end is called off."""
    require_executor(executor)
    stop, futures, problems = threading.Event(), set[Future[Answer] | Future[bytes]](), dict[str, Problem]()
    packed = None if isinstance(executor, ThreadPoolExecutor) else pack(partial(function, shared), problems)

    def submit(*task: object) -> Pending[Answer]:
        if packed is None:
            futures.add(here := executor.submit(_call_here, stop, partial(function, shared, *task)))
            here.add_done_callback(futures.discard)
            return Pending(here.done, here.result)
        futures.add(there := executor.submit(_call_there, packed, pack(task), tuple(problems), *sent))
        there.add_done_callback(futures.discard)
        return Pending(there.done, lambda: pickle.loads(there.result()))

    try:
        # Some libraries keep one limit on threads for the process, and others one for each thread.
        with one_blas_thread(), naming_a_lost_cluster(executor):
            sent = [_send(problem, executor) for problem in problems.values()]
            yield submit
    finally:
        stop.set()
        for future in futures.copy():
            future.cancel()


def require_executor(executor: Executor) -> None:
    if not isinstance(executor, Executor):
        raise InputError(
            f"`executor` is a concurrent.futures.Executor, not {type(executor).__name__}. "
            "For a Dask client, pass client.get_executor()."
        )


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


@contextmanager
def naming_a_lost_cluster(executor: Executor) -> Iterator[None]:
    """Dask has many errors for that, and some are a bare `Exception`."""
    try:
        yield
    except Exception as error:
        if _is_dask(executor) and (
            isinstance(error, CancelledError) or _is_dask(error) or executor._client.status != "running"  # type: ignore[attr-defined]
        ):
            raise ConnectionError(f"The Dask cluster lost the work ({type(error).__name__}).") from error
        raise


def _is_dask(value: object) -> bool:
    return type(value).__module__.startswith("distributed.")


def _send(problem: Problem, executor: Executor) -> bytes | Future[bytes]:
    """The packed problem. On Dask it is a task's result: each worker fetches it once, and none can lose it."""
    if not _is_dask(executor):
        return pack(problem)
    import dask

    on_cluster = _sent.setdefault(problem, WeakKeyDictionary())
    if executor not in on_cluster or on_cluster[executor].cancelled():  # as every task is by a restart
        # Dask would warn of a large task, and advise `scatter`. But scattered data is lost with its worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            on_cluster[executor] = executor._client.submit(bytes, pack(problem), pure=False)  # type: ignore[attr-defined]
    return on_cluster[executor]


def _call_here(stop: threading.Event, call: Callable[[], Answer]) -> Answer:
    _thread.stop = stop
    try:
        with one_blas_thread():
            return call()
    finally:
        _thread.stop = None


def _call_there(packed: bytes, task: bytes, names: Sequence[str], *problems: bytes | Future[bytes]) -> bytes:
    function = unpack(packed, dict(zip(names, problems, strict=True)))  # type: ignore[arg-type]  # Dask resolves futures
    with one_blas_thread():
        return pack(function(*pickle.loads(task)))


def one_blas_thread() -> AbstractContextManager[object]:
    """More would fight the workers, and round differently on each machine."""
    return _libraries().limit(limits=1, user_api="blas")
