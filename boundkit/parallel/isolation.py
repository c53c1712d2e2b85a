"""Runs unrelated jobs on processes, so that one that raises, hangs or kills its worker costs only itself."""

from __future__ import annotations

import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import loky
import psutil

from boundkit.errors import InputError
from boundkit.parallel.executors import Answer, naming_a_lost_cluster, new_processes, one_blas_thread, require_executor
from boundkit.parallel.shipping import pack

Key = TypeVar("Key")

_POLL = 1.0  # seconds
_ASLEEP = 20  # polls in a row without any work. Polls are counted, since the whole machine may have slept.


@dataclass(frozen=True)
class Failure:
    """Why a job gave no answer."""

    reason: str


def attempt(job: Callable[[], Answer]) -> Answer | Failure:
    """The job's answer, in this process."""
    try:
        with one_blas_thread():
            return job()
    except (Exception, SystemExit) as error:
        words = " ".join(str(error).split())[:600]
        return Failure(words if isinstance(error, InputError) else f"{type(error).__name__}: {words}")


def each_isolated(
    jobs: Mapping[Key, Callable[[], Answer]], workers: int, patience: float, executor: Executor | None = None
) -> Generator[tuple[Key, Answer | Failure]]:
    """Each job's answer as it comes. A job is stopped after `patience` seconds of processor time, or when it sleeps.

    The second worker takes the jobs from the end, so those listed last share a process, and what it has compiled.
    An executor cannot stop a job or say which one broke it. So what it leaves unanswered is run again here.
    """
    packed: dict[Key, bytes] = {}
    for key, job in jobs.items():
        if isinstance(sent := attempt(lambda job=job: pack(job)), bytes):  # type: ignore[misc]
            packed[key] = sent
        else:  # it holds something that cannot travel, such as a lock
            yield key, attempt(job)
    if executor is not None:
        yield from _elsewhere(packed, patience, executor)
    waiting = deque(packed)
    with ExitStack() as stack:
        pool = [_Worker[Key]() for _ in range(min(workers, len(waiting)))]
        for worker in pool:
            stack.callback(worker.stop)
        while waiting or any(worker.job for worker in pool):
            for place, worker in enumerate(pool):
                if waiting and not worker.job:
                    key = waiting.pop() if place == 1 else waiting.popleft()
                    worker.start(key, packed[key])
            wait([worker.job[1] for worker in pool if worker.job], _POLL, FIRST_COMPLETED)
            for worker in pool:
                yield from worker.finished(patience)


def _elsewhere(packed: dict[Key, bytes], patience: float, executor: Executor) -> Iterator[tuple[Key, Answer | Failure]]:
    """Takes out of `packed` what the executor answers, until it has been silent for `patience` seconds."""
    require_executor(executor)
    running: dict[Future[bytes], Key] = {}
    try:
        with naming_a_lost_cluster(executor):
            with suppress(BrokenExecutor):
                for key, job in packed.items():
                    running[executor.submit(_run_packed, job)] = key
            while done := wait(running, patience, FIRST_COMPLETED).done:
                for future in done:
                    key, error = running.pop(future), future.exception()
                    if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
                        del packed[key]
                        yield key, pickle.loads(future.result())
    finally:
        for future in running:
            future.cancel()


class _Worker(Generic[Key]):
    """One process with one job at a time. A new one is started after it is lost or stopped."""

    def __init__(self) -> None:
        self.job: tuple[Key, Future[bytes]] | None = None
        self._pool: loky.ProcessPoolExecutor | None = None

    def start(self, key: Key, packed: bytes) -> None:
        if self._pool is None:
            self._pool = new_processes(1)
            self._pid = self._pool.submit(_ready)
        self._used = self._processor_time()
        self._began = self._used if self._pid.done() else None  # a new process first imports
        self._polled, self._asleep = time.monotonic(), 0
        try:
            self.job = key, self._pool.submit(_run_packed, packed)
        except BrokenExecutor:  # it died between two jobs
            self.stop()
            self.start(key, packed)

    def finished(self, patience: float) -> Iterator[tuple[Key, Answer | Failure]]:
        """The job with its answer, once it has one."""
        if self.job is None:
            return
        key, future = self.job
        if future.done() and future.exception() is None:
            self.job = None
            yield key, attempt(lambda: pickle.loads(future.result()))
        elif reason := "Its process died." if future.done() else self._overdue(patience):
            self.stop()
            yield key, Failure(reason)

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        self.job = self._pool = None

    def _overdue(self, patience: float) -> str:
        """Processor time is counted, so that a busy machine stops no sound job."""
        if time.monotonic() - self._polled < _POLL or not self._pid.done():
            return ""
        used = self._processor_time()
        self._began = used if self._began is None else self._began
        self._asleep = self._asleep + 1 if used - self._used < 0.015 else 0
        self._polled, self._used = time.monotonic(), used
        if self._asleep >= _ASLEEP:
            return f"It hung, and was stopped after {_ASLEEP * _POLL:g} idle seconds."
        return f"It did not end, and was stopped after {patience:g} seconds." * (used - self._began > patience)

    def _processor_time(self) -> float:
        with suppress(psutil.Error, BrokenExecutor):
            return sum(psutil.Process(self._pid.result()).cpu_times()[:2]) if self._pid.done() else 0
        return 0


def _ready() -> int:
    os.dup2(2, 1)  # standard output is for the parent's result
    return os.getpid()


def _run_packed(packed: bytes) -> bytes:
    answer = attempt(lambda: pack(pickle.loads(packed)()))
    return answer if isinstance(answer, bytes) else pack(answer)
