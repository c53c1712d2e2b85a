import os
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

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


def test_with_a_head_start_the_first_answers_come_from_this_process():
    assert next(in_order(lambda *_: os.getpid(), None, iter(range(9)), 2, None, head_start=True)) == os.getpid()
