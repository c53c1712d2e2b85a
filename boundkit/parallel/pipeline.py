"""Runs a stream of tasks on processes, and outlives those that are lost."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import TypeVar

from boundkit.parallel.executors import Answer, Shared, submitting
from boundkit.parallel.lifeline import follow

Task = TypeVar("Task")

_IN_FLIGHT = 4  # tasks at least; with up to this many workers, a stream that depends on the answers is always the same
_POOLS = 4  # that may break, one after another


def in_order(
    function: Callable[[Shared, Task], Answer],
    shared: Shared,
    tasks: Iterator[Task],
    workers: int,
    executor: Executor | None,
    head_start: bool = False,
) -> Generator[Answer]:
    """`function(shared, task)` for each task. One is taken when the answer a fixed distance before it has been used.

    If a lost worker breaks the pool, new processes take over the tasks that have no answer yet. With a
    `head_start`, this process runs the tasks until a new one has imported `function`, which takes seconds.
    """
    unanswered: deque[Task] = deque()
    for pools_left in reversed(range(_POOLS)):
        again, unanswered, answers = unanswered, deque(), deque[Callable[[], Answer]]()
        try:
            with _submitting(function, shared, workers, executor, head_start) as submit:
                for task in chain((again.popleft() for _ in range(len(again))), tasks):
                    unanswered.append(task)
                    answers.append(submit(task))
                    if len(answers) >= max(workers, _IN_FLIGHT):
                        yield answers.popleft()()
                        unanswered.popleft()
                while answers:
                    yield answers.popleft()()
                    unanswered.popleft()
                return
        except BrokenExecutor:
            if not pools_left:
                raise BrokenExecutor(f"Workers were lost {_POOLS} times, perhaps for lack of memory.") from None
            unanswered, executor = unanswered + again, None


@contextmanager
def _submitting(
    function: Callable[[Shared, Task], Answer],
    shared: Shared,
    workers: int,
    executor: Executor | None,
    head_start: bool,
) -> Iterator[Callable[[Task], Callable[[], Answer]]]:
    if executor is None and workers == 1:
        yield lambda task: partial(function, shared, task)
        return
    import loky

    pool = executor or loky.ProcessPoolExecutor(workers, initializer=follow, initargs=(os.getpid(),))
    with submitting(function, shared, pool) as submit, ExitStack() as stack:
        if executor is None:  # before `submitting` cancels its tasks: loky fails to kill a task that is cancelled
            stack.callback(partial(pool.shutdown, kill_workers=True))  # type: ignore[call-arg]
        if executor is None and head_start:
            ready = [pool.submit(callable, function) for _ in range(workers)]
            yield lambda task: submit(task) if any(each.done() for each in ready) else partial(function, shared, task)
        else:
            yield submit
