"""A seed gives the same result wherever its batches run. The clusters are real, and on loopback."""

import importlib
import itertools
import multiprocessing
import operator
import os
import pickle
import sys
import threading
from concurrent.futures import CancelledError, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import dask
import loky
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import boundkit as bk
from boundkit.parallel.executors import cluster, run_all, stop_if_asked
from boundkit.parallel.shipping import pack

pytestmark = pytest.mark.slow

USERS_FILE = """
from dataclasses import dataclass
import boundkit as bk
from boundkit.notation import E, dist, eta, neighbour, t, w

def damped(velocity):
    return velocity / 2

@dataclass(frozen=True)
class HeavyBall(bk.Algorithm):
    def rows(self, sizes):
        return 2

    def draws(self, sizes, time):
        return [bk.Example()]

    @staticmethod
    def update(f, state, choice, time, step):
        state[1] += bk.gradient(f, state[0], choice[0]) - damped(state[1])
        state[0] -= step * state[1]

class Damped(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * damped(f.grad(s.w, f.draw())))

class Lopsided(bk.losses.Spline):
    def __init__(self):
        super().__init__([0], [1, "1/3"])

    def arguments(self):
        return {}

theorem = bk.Theorem("mine", algorithm=Damped(step=eta), claim=E(dist(w(t), neighbour(w(t)))) <= eta * t)
opaque = theorem.replace(algorithm=HeavyBall(step=eta))
"""


def problem_with(loss):
    random = np.random.default_rng(0)
    return bk.Problem(random.normal(size=(40, 5)), random.normal(size=40), loss=loss, normalize=True)


def checking(theorem="vr-6.1", problem=None, **at):
    problem = problem or problem_with(bk.losses.Huber())
    return partial(bk.check, theorem, problem, {"n": 30, "t": 30, "eta": 0.1, **at}, exact=False, runs=2100, seed=7)


@pytest.fixture(scope="module")
def client():
    ports = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # with a worker that a test has killed
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **ports) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["threads", "processes", "loky", "dask"])
def executor(request):
    start = {
        "threads": lambda: ThreadPoolExecutor(3),
        "processes": lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")),
        "loky": lambda: loky.ProcessPoolExecutor(1),
        "dask": lambda: cluster(request.getfixturevalue("client").scheduler.address),
    }
    with start[request.param]() as executor:
        yield executor


@pytest.fixture(scope="module")
def users_module(tmp_path_factory):
    """No worker can import it."""
    folder = tmp_path_factory.mktemp("user")
    (folder / "my_bounds.py").write_text(USERS_FILE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        module = importlib.import_module("my_bounds")
    yield module
    del sys.modules["my_bounds"]


def test_the_cluster_listens_on_loopback_alone(client):
    processes = [psutil.Process(each) for each in (os.getpid(), *client.run(os.getpid).values())]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_two_workers_give_the_result_of_one():
    check = checking()
    assert check(workers=2) == check(workers=1) != check(workers=1, seed=8)


@pytest.mark.parametrize(("theorem", "at"), [("vr-6.1", {}), ("rcd-2b", {"eta": "1/(j + 3)"})])
def test_an_executor_gives_the_result_of_one_worker(executor, theorem, at):
    check = checking(theorem, **at)
    assert (found := check(executor=executor)) == check(workers=1)
    assert found.verdict == "holds"


def test_a_users_theorem_method_and_loss_travel_with_their_code(executor, users_module):
    check = checking(users_module.theorem, problem_with(users_module.Lopsided()))
    assert (found := check(executor=executor)) == check(workers=1)
    assert found.verdict == "holds"


@pytest.mark.parametrize("executor", ["loky"], indirect=True)
def test_a_users_algorithm_is_compiled_where_it_arrives(executor, users_module):
    problem = bk.Problem([[1], [2]], [1, -1], bk.losses.Huber())
    check = partial(bk.check, users_module.opaque, problem, {"n": 2, "t": 3, "eta": 0.5})
    sampled = check(exact=False, runs=2100, executor=executor).lhs
    assert 0 < sampled.low <= check(exact=True).lhs.value <= sampled.high


def test_tasks_and_results_may_hold_a_users_code(executor, users_module):
    found = run_all(lambda shift, make: (shift, make()), 1, [(users_module.Lopsided,), (list,)], executor=executor)
    assert found == [(1, users_module.Lopsided()), (1, [])]


def test_an_error_in_a_task_reaches_the_caller(executor):
    with pytest.raises(bk.InputError, match="Unknown"):
        run_all(lambda _, name: bk.theorem(name), None, [("vr-6.1",), ("none",)], executor=executor)


@pytest.mark.parametrize(("folder", "record"), [("site-packages", ""), ("target", "far/__init__.py,,\n")])
def test_a_package_installed_outside_the_prefix_travels_by_name(folder, record, tmp_path, monkeypatch):
    files = {"far/__init__.py": "def answer():\n    return 'its code'\n", "far-1.dist-info/RECORD": record}
    for path, text in files.items():
        (tmp_path / folder / path).parent.mkdir(parents=True)
        (tmp_path / folder / path).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / folder)
    try:
        assert b"its code" not in pack(importlib.import_module("far").answer)
    finally:
        del sys.modules["far"]


def test_every_statement_arrives_unchanged():
    assert [each.id for each in bk.theorems() if pickle.loads(pack(each)) != each] == []


def test_a_problem_goes_to_a_dask_worker_once(client, monkeypatch):
    problem = bk.Problem(np.random.default_rng(0).random((20_000, 50)), np.ones(20_000), loss=bk.losses.Huber())
    size, executor, submit, made = len(pack(problem)), client.get_executor(), client.submit, []

    def watched(function, *arguments, **options):
        made.extend(each for each in arguments if isinstance(each, bytes) and len(each) >= size)
        return submit(function, *arguments, **options)

    monkeypatch.setattr(client, "submit", watched)

    def large_values_held(dask_worker):
        return sum(isinstance(each, bytes) and len(each) == size for each in dask_worker.data.values())

    def mark(shared, _):
        return os.getpid(), vars(shared[0]).setdefault("mark", os.urandom(8))

    tasks = [(at,) for at in range(12)]
    seen = {each for other in range(3) for each in run_all(mark, (problem, other), tasks, executor=executor)}
    assert len(seen) == len({process for process, _ in seen})
    assert max(client.run(large_values_held).values()) == 1
    assert len(made) == 1


def test_the_result_is_the_same_when_a_dask_worker_is_killed_midway(client, tmp_path):
    def dies_once(function, *arguments):
        if not marker.exists():
            marker.touch()
            os._exit(9)
        return function(*arguments)

    check, executor, marker, numbers = checking(), client.get_executor(), tmp_path / "died", itertools.count()
    submit = executor.submit
    executor.submit = lambda *task: submit(dies_once, *task) if next(numbers) == 2 else submit(*task)
    assert check(executor=executor) == check(workers=1)
    assert marker.exists()


def test_a_problem_is_sent_again_after_a_restart(client):
    problem, executor = problem_with(bk.losses.Huber()), client.get_executor()
    sizes = partial(run_all, lambda shared: shared.size, problem, [()], executor=executor)
    assert sizes() == [40]
    client.restart()
    assert sizes() == [40]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_task_has_one_blas_thread_and_the_caller_keeps_its_own(workers):
    def threads(*_):
        return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}

    with threadpool_limits(2):
        before = threads()
        assert max(set.union({1}, *run_all(threads, None, [(), (), ()], workers))) == 1
        assert threads() == before


def test_running_tasks_stop_when_the_caller_has_gone():
    started, stopped = threading.Event(), threading.Event()

    def task(_, fails):
        if fails:
            started.wait()
            raise ArithmeticError
        started.set()
        try:
            while not stopped.wait(0.01):
                stop_if_asked()
        except CancelledError:
            stopped.set()

    with pytest.raises(ArithmeticError):
        run_all(task, None, [(True,), (False,)], workers=2)
    assert stopped.wait(60)


def test_what_is_no_executor_is_refused(client):
    with pytest.raises(bk.InputError, match=r"client\.get_executor"):
        run_all(operator.add, 1, [(2,)], executor=client)
