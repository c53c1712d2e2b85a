"""A method that is typed into an interpreter has no source file, as in a notebook. It must reach other processes."""

import subprocess
import sys

import pytest

CELL = """
import pickle, cloudpickle
from distributed import Client, LocalCluster
import boundkit as bk
from boundkit.notation import E, L, eta, t, w

HALF = 2

class Mine(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step / HALF * f.grad(s.w, f.draw()))

class Extended(bk.SAGA):
    def advance(self, f, s):
        return super().advance(f, s)

class Matrix(bk.SAGA):
    def rows(self, sizes):
        return 9

problem = bk.Problem([[1], [2]], [1, -1], loss=bk.losses.LeastSquares())
options = {"at": {"n": 3, "t": 4, "eta": 0.1}, "workers": 1}
local = {"host": "127.0.0.1", "dashboard_address": None}
with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
    theorem = bk.Theorem("mine", algorithm=Mine(eta), claim=E(L(w(t))) <= 1)
    here = bk.check(theorem, problem, **options, exact=False, runs=64)
    there = bk.check(theorem, problem, **options, exact=False, runs=64, executor=client.get_executor())
    assert (here.verdict, here) == ("holds", there), (here, there)
    for kind in (Extended, Matrix):
        theorem = theorem.replace(algorithm=kind(eta))
        packed = cloudpickle.dumps(theorem)
        there = client.submit(lambda packed: bk.check(pickle.loads(packed), problem, **options).lhs, packed)
        assert there.result() == bk.check(theorem, problem, **options).lhs
"""


@pytest.mark.slow
def test_a_method_with_no_file_is_checked_on_dask(tmp_path):
    done = subprocess.run([sys.executable, "-c", CELL], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
