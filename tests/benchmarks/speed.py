"""Times in a warm process. Each benchmark yields rows of the table."""

import time
import warnings
from functools import partial

import numpy as np
import scipy.sparse
from threadpoolctl import threadpool_limits
from workloads import SHAPES, check, generated

import boundkit as bk
from boundkit.binding.instance import Instance
from boundkit.engines.sampled.observing import observe
from boundkit.notation import L_S, E, Sum, eta, j, k, t, w

EPOCHS = 10
LANES = 2  # a run of a stability bound is two trajectories


def side_by_side(workloads, *jobs, clock=time.process_time):
    """The median time of each job on one BLAS thread. They take turns, after a round to warm up."""

    def seconds(job):
        start = clock()
        job()
        return clock() - start

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # the peers warn that they are cut short
        rounds = [[*map(seconds, jobs)] for _ in range(2 if workloads.quick else 6)]
    return np.median(rounds[1:], axis=0)


def against(times):
    """From our time for a step and the peer's, on each set of data."""
    ratios = ", ".join(f"{theirs / ours:.1f}×" for ours, theirs in times)
    return f"{ratios} ({', '.join(f'{ours * 1e9:,.0f}' for ours, _ in times)} ns)"


def saga(workloads):
    from sklearn.linear_model import LogisticRegression

    found, sets = [], {"mushrooms": 32, "a9a": 16, "mnist_5k": 16}
    for name, runs in sets.items():
        problem = workloads.problem(name)
        steps, rows = EPOCHS * problem.size, problem.rows
        X = scipy.sparse.csr_matrix((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)))
        peer = LogisticRegression(solver="saga", C=np.inf, tol=0, max_iter=EPOCHS, fit_intercept=False, random_state=0)
        ours = partial(check, "vr-6.1", problem, runs, n=problem.size, t=steps)
        times = side_by_side(workloads, ours, partial(peer.fit, X, problem.y))
        found.append(times / [LANES * runs * steps, peer.n_iter_[0] * problem.size])
    yield f"SAGA against scikit-learn: {', '.join(sets)}", against(found), "≥ 6×"


def svrg_in_numpy(X, y, eta, epochs):
    random, x = np.random.default_rng(0), np.zeros(X.shape[1])

    def gradient(point, i):
        return -y[i] / (1 + np.exp(y[i] * (X[i] @ point))) * X[i]

    for _ in range(epochs):
        reference = x
        mean = -y / (1 + np.exp(y * (X @ reference))) @ X / len(y)
        for i in random.integers(len(y), size=len(y)):
            x = x - eta * (gradient(x, i) - gradient(reference, i) + mean)
    return x


def svrg(workloads):
    problem, runs, epochs = workloads.problem("mushrooms"), 32, 3
    ours = partial(check, "vr-4.1", problem, runs, n=problem.size, m=problem.size, t=EPOCHS)
    times = side_by_side(workloads, ours, partial(svrg_in_numpy, problem.rows.toarray(), problem.y, 0.1, epochs))
    found = times / [LANES * runs * EPOCHS, epochs] / problem.size
    yield "SVRG against a numpy loop: mushrooms", against([found]), "≥ 100×"


def rcd(workloads):
    from sklearn.linear_model import ElasticNet

    found, sets = [], ("mushrooms", "a9a")
    for name in sets:
        problem, runs = workloads.problem(name, bk.losses.LeastSquares()), 4
        X, sweeps = problem.rows.toarray(order="F"), 100 if workloads.quick else 10_000
        options = {"tol": 0, "max_iter": sweeps, "selection": "random", "random_state": 0, "fit_intercept": False}
        peer = ElasticNet(1e-9, l1_ratio=1e-6, precompute=X.T @ X, copy_X=False, **options)
        ours = partial(check, "rcd-1b", problem, runs, n=problem.size, t=sweeps * problem.d)
        times = side_by_side(workloads, ours, partial(peer.fit, X, problem.y, check_input=False))
        found.append(times / [LANES * runs * sweeps, peer.n_iter_] / problem.d)
    yield f"RCD against scikit-learn: {', '.join(sets)}", against(found), "≥ 1×"


class OwnSGD(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw()))


def own_method(workloads):
    """A stability bound, for it has two lanes and a loss at every step, where the sparse kernel gains the most."""
    problem, steps = generated(2000, 30, 30), 2_000 if workloads.quick else 50_000
    theorems = (bk.theorem("vr-6.1").replace(algorithm=kind(eta)) for kind in (OwnSGD, bk.SGD))
    own, built_in = side_by_side(workloads, *(partial(check, each, problem, 32, n=2000, t=steps) for each in theorems))
    yield "Time of a user's SGD over `bk.SGD`'s, dense, d=30", f"{own / built_in:.1f}×", "≤ 2.5×"


def two_workers(workloads):
    problem = workloads.problem("mushrooms")
    job = partial(check, "vr-6.1", problem, 64, n=problem.size, t=EPOCHS * problem.size)
    two, one = side_by_side(workloads, partial(job, workers=2), job, clock=time.perf_counter)
    yield "Two workers against one", f"{one / two:.2f}×", "≥ 1.7×"


def scaling(workloads):
    rows, *shape = SHAPES["mushrooms"]
    rows //= 20 if workloads.quick else 1
    job = partial(check, "vr-6.1", problem=generated(rows, *shape), runs=8, n=rows, t=EPOCHS * rows)
    larger = {
        "rows": partial(job, problem=generated(10 * rows, *shape), n=10 * rows),
        "steps": partial(job, t=10 * EPOCHS * rows),
        "runs": partial(job, runs=80),
    }
    before, *times = side_by_side(workloads, job, *larger.values())
    yield f"Time at ten times the {', '.join(larger)}", ", ".join(f"{each / before:.1f}×" for each in times), "≤ 10×"


def batches(theorem, runs, t, calls):
    """What the search does: one batch on each of some new problems."""
    random = np.random.default_rng(0)
    for seed in range(calls):
        loss = bk.losses.Spline([-1, 0.5], [0.1, 1, 0.3])
        problem = bk.Problem(random.random((3, 2)), random.random(3), loss=loss, ridge=0.1)
        instance = Instance(theorem, problem, {"n": 5.0, "t": t, "eta": 0.1, "mu": 0.1})
        observe(instance, instance.plan.scopes[0], runs, (seed,))


def tiny_problems(workloads):
    names, calls = ("vr-B.6", "rcd-2a"), 50
    times = side_by_side(workloads, *(partial(batches, bk.theorem(each), 16, 2.0, calls) for each in names)) / calls
    found = ", ".join(f"{each * 1e3:.1f}" for each in times)
    yield f"A new 3×2 problem and a batch: {', '.join(names)}", f"{found} ms", "< 0.3"


def long_run(workloads):
    claim, steps = E(Sum(L_S(w(k)), (k, 1, t))) <= 1, 100_000
    theorem = bk.Theorem("long", algorithm=bk.GD(step=eta / j), claim=claim)
    (seconds,) = side_by_side(workloads, partial(batches, theorem, 1, float(steps), 1))
    yield f"There, the risks of {steps:,} steps of GD", f"{seconds * 1e3:.0f} ms", "–"


BENCHMARKS = [saga, svrg, rcd, own_method, two_workers, scaling, tiny_problems, long_run]
