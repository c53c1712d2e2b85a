import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from boundkit.parallel import isolation
from boundkit.parallel.isolation import Failure, each_isolated


@pytest.mark.slow
def test_a_job_that_raises_dies_spins_or_sleeps_costs_only_itself(monkeypatch):
    def spin():
        while True:
            pass

    monkeypatch.setattr(isolation, "_ASLEEP", 4)
    jobs = {"dies": lambda: os._exit(3), "raises": lambda: 1 / 0, "pid": os.getpid, "sleeps": lambda: time.sleep(1e6)}
    answers = dict(each_isolated({**jobs, "spins": spin, "sound": lambda: 7}, workers=2, patience=2))
    assert answers["sound"] == 7
    assert answers["raises"] == Failure("ZeroDivisionError: division by zero")
    assert [answers[each].reason[:12] for each in ("dies", "sleeps", "spins")] == [
        "Its process ",
        "It hung, and",
        "It did not e",
    ]
    assert not psutil.pid_exists(answers["pid"])


def test_a_job_that_cannot_travel_runs_here():
    lock = threading.Lock()
    assert dict(each_isolated({"job": lambda: lock.locked()}, 1, 60)) == {"job": False}


def test_an_executor_takes_the_jobs_and_what_it_drops_is_run_on_a_process():
    with ThreadPoolExecutor(1) as threads:
        assert dict(each_isolated({1: os.getpid}, 1, 60, threads)) == {1: os.getpid()}
    with ThreadPoolExecutor(1, initializer=lambda: 1 / 0) as broken:
        assert dict(each_isolated({1: os.getppid}, 1, 60, broken)) == {1: os.getpid()}


@pytest.mark.slow
def test_a_process_that_grows_is_kept():
    """Its successor would not be watched, and so would seem to hang."""

    def grow():
        import os
        import time

        os.hoard = b"x" * 400_000_000
        time.sleep(1.5)
        return os.getpid()

    answers = dict(each_isolated({"before": os.getpid, "grows": grow, "after": os.getpid}, workers=1, patience=60))
    assert answers["before"] == answers["grows"] == answers["after"]
