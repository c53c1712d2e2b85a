"""Runs a stream of tasks on processes, and outlives those that are lost."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain
from typing import TypeVar

from boundkit.parallel.executors import Answer, Pending, Shared, new_processes, submitting

Task = TypeVar("Task")

_IN_FLIGHT = 4  # tasks at least; with up to this many workers, a stream that depends on the answers is always the same
_POOLS = 4  # that may break, one after another


def in_order(
    function: Callable[[Shared, Task], Answer],
    shared: Shared,
    tasks: Iterator[Task],
    workers: int,
    executor: Executor | None,
    joining: bool = False,
) -> Generator[Answer]:
    """`function(shared, task)` for each task. One is taken when the answer a fixed distance before it has been used.

    If a lost worker breaks the pool, new processes take over the tasks that have no answer yet. With
    `joining`, this process is one of the workers, and so begins while the others spend seconds importing `function`.
    """
    unanswered: deque[Task] = deque()
    for pools_left in reversed(range(_POOLS)):
        again, unanswered, answers = unanswered, deque(), deque[Callable[[], Answer]]()
        try:
            with _submitting(function, shared, workers, executor, joining) as submit:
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
    joining: bool,
) -> Iterator[Callable[[Task], Callable[[], Answer]]]:
    if executor is None and workers == 1:
        yield lambda task: partial(function, shared, task)
        return
    others = workers - joining
    pool = executor or new_processes(others)
    with submitting(function, shared, pool) as submit, ExitStack() as stack:
        if executor is None:  # before `submitting` cancels its tasks: loky fails to kill a task that is cancelled
            stack.callback(partial(pool.shutdown, kill_workers=True))  # type: ignore[call-arg]
        if executor is None and joining:
            imports = [pool.submit(callable, function) for _ in range(others)]
            yield _sharing(partial(function, shared), submit, lambda: sum(each.done() for each in imports))
        else:
            yield lambda task: submit(task).result


def _sharing(
    run: Callable[[Task], Answer], send: Callable[[Task], Pending[Answer]], ready: Callable[[], int]
) -> Callable[[Task], Callable[[], Answer]]:
    """Keeps a task unless the `ready` workers have less to do. It is run when asked for, or instead of waiting."""
    kept: deque[Callable[[], Answer]] = deque()
    sent: list[Pending[Answer]] = []

    def here(own: Callable[[], Answer]) -> Answer:
        if own in kept:
            kept.remove(own)
        return own()

    def there(pending: Pending[Answer]) -> Answer:
        while kept and not pending.done():
            kept.popleft()()
        return pending.result()

    def submit(task: Task) -> Callable[[], Answer]:
        sent[:] = [each for each in sent if not each.done()]
        if len(sent) < ready() * min(len(kept) + 1, 2):
            sent.append(send(task))
            return partial(there, sent[-1])
        kept.append(cache(partial(run, task)))
        return partial(here, kept[-1])

    return submit
