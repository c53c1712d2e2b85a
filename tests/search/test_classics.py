"""Some standard results hold on real data of the kind that each is about, and their wrong variants fall."""

import pytest
from variants import WRONG

import boundkit as bk
from boundkit.losses import GemanMcClure, Hinge, LeastSquares, Logistic

REAL = {
    "fista-convex": ("diabetes", LeastSquares(), {"regulariser": bk.regularisers.L1(1)}, {"t": 1000}),
    "subgradient-tuned": ("breast_cancer", Hinge(), {}, {"t": 1000}),
    "sgd-strongly-convex": ("breast_cancer", Logistic(), {"ridge": 0.01}, {"t": 1000, "eta": 0.5}),
    "sgd-nonconvex": ("breast_cancer", GemanMcClure(), {}, {"t": 300, "eta": 0.1}),
    "gd-polyak-lojasiewicz": ("digits", LeastSquares(), {}, {"t": 100}),  # blank pixels: it is not strongly convex
    "reshuffling-strongly-convex": ("breast_cancer", Logistic(), {"ridge": 0.1}, {"t": 5, "eta": 0.02}),
    "saga-contraction": ("breast_cancer", Logistic(), {"ridge": 0.01}, {"t": 100, "eta": 0.5}),
}

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", REAL)
def test_it_holds_on_real_data(name):
    data, loss, options, at = REAL[name]
    problem = bk.Problem.from_dataset(data, loss, normalize=True, **options)
    assert bk.check(name, problem, at, sample=range(problem.size), workers=1).verdict == "holds"


@pytest.mark.parametrize("name", WRONG)
def test_its_wrong_variant_falls_and_the_witness_replays(name, tmp_path):
    witness = bk.falsify(WRONG[name], 900, workers=1).witness
    assert bk.replay(witness.save(tmp_path / "witness.json"), WRONG[name]).verdict == "violated"
    assert bk.check(name, witness.problem, witness.at, witness.sample, workers=1).verdict == "holds"
