import os
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice, takewhile

import pytest

from boundkit.parallel.pipeline import in_order


@pytest.mark.slow
def test_new_processes_take_over_from_a_worker_that_dies(tmp_path):
    def square(marker, number):
        import os

        if number == 5 and not marker.exists():
            marker.touch()
            os._exit(9)
        return number**2

    assert [*in_order(square, tmp_path / "died", iter(range(9)), 2, None)] == [each**2 for each in range(9)]
    assert (tmp_path / "died").exists()


def test_the_work_goes_on_here_when_a_users_executor_breaks():
    with ThreadPoolExecutor(1, initializer=lambda: 1 / 0) as broken:
        assert [*in_order(pow, 2, iter(range(6)), 1, broken)] == [1, 2, 4, 8, 16, 32]


def test_a_task_that_breaks_every_pool_ends_the_work():
    def fail(calls, task):
        calls.append(task)
        raise BrokenExecutor

    with pytest.raises(BrokenExecutor, match="lost 4 times"):
        next(in_order(fail, calls := [], iter(range(9)), 1, None))
    assert calls == [0] * 4


def test_a_process_that_joins_begins_at_once_and_then_shares_the_tasks():
    def work(_, task):
        import os
        import time

        time.sleep(0.01)
        return task, os.getpid()

    with closing(in_order(work, None, count(), 2, None, joining=True)) as answers:
        alone = [*takewhile(lambda each: each[1] == os.getpid(), answers)]
        tasks, processes = zip(*islice(answers, 200), strict=True)
    assert alone[0] == (0, os.getpid())
    assert tasks == tuple(range(len(alone) + 1, len(alone) + 201))
    assert len(set(processes)) == 2
    assert os.getpid() in processes
