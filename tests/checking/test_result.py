"""A result prints, survives JSON, and repeats from what it records."""

import json

import pytest
from known import TWO_TARGETS

import boundkit as bk
from boundkit.notation import E, L, eta, t, w

PLANE = bk.Problem([[1, 0], [0.6, 0.8]], [1, -0.5], bk.losses.Huber(0.5), ridge=0, start=[0.5, -1])
RIDGED = bk.Problem([[1], [0.9]], [1, -1], bk.losses.LeastSquares(), start=[2])
DIVERGING = bk.Theorem("diverging", algorithm=bk.SGD(eta), claim=E(L(w(t))) <= 1)
CHECKS = {
    "exact": ("vr-6.1", PLANE, {"n": 2, "t": 3, "eta": "1/3"}, {}),
    "sampled": ("vr-4.1", PLANE, {}, {"exact": False, "seed": 7}),
    "drawn samples": ("rcd-2b-repaired", PLANE, {"n": 6, "t": 30}, {"exact": False, "runs": 100, "seed": 3}),
    "a list": ("rcd-6a", PLANE, {"eta": [1, 0.5, "1/3"], "w_ref": [1, 0.5]}, {}),
    "a formula": ("rcd-2a", PLANE, {"eta": "1/sqrt(j + n)", "n": 3, "t": 3}, {}),
    "a defined parameter": ("vr-B.9", RIDGED, {"n": 3}, {"exact": False, "runs": 64}),
    "free points": ("vr-3.4", PLANE, {}, {}),
    "inapplicable": ("vr-6.1", PLANE, {"eta": 3}, {}),
    "overflow": (DIVERGING, TWO_TARGETS, {"n": 2, "t": 400, "eta": 50}, {"exact": False, "runs": 32}),
}


@pytest.mark.parametrize("case", CHECKS)
def test_a_saved_result_loads_and_repeats(case, tmp_path):
    theorem, problem, at, options = CHECKS[case]
    result = bk.check(theorem, problem, at, workers=1, **options)
    loaded = bk.Result.load(result.save(tmp_path / "result.json"))
    assert json.dumps(loaded.to_json()) == json.dumps(result.to_json())
    assert str(loaded) == str(result)
    again = bk.check(theorem, problem, loaded.at, loaded.sample, loaded.ghost, loaded.exact, loaded.runs, loaded.seed)
    nothing_left_open = {"chosen": (), "notes": ()}
    assert again.to_json() | nothing_left_open == result.to_json() | nothing_left_open


def test_another_seed_gives_other_runs():
    first, second = (bk.check("vr-6.1", PLANE, exact=False, runs=64, seed=seed, workers=1) for seed in (0, 1))
    assert first.lhs.value != second.lhs.value


def test_it_prints_its_numbers():
    """w oscillates between 1 and −1."""
    problem = bk.Problem([[1]], [0], bk.losses.Huber(1), start=[1])
    assert str(bk.check("rcd-6a", problem, {"t": 2, "eta": 2}, sample=[0])).splitlines() == [
        "rcd-6a: violated (exact)",
        "  problem examples 1×1, huber",
        "  at      n=1 d=1 eta=2 t=2 alpha=1 alpha_coord=1",
        "  lhs     0.5",
        "  rhs     0.375",
        "  ratio   1.33333",
    ]


def test_there_is_no_ratio_to_a_bound_below_zero():
    problem = bk.Problem([[1]], [0], bk.losses.LeastSquares(), start=[1])
    result = bk.check("rcd-6b", problem, {"t": 1, "eta": 2}, sample=[0])
    assert (result.verdict, result.rhs.fraction, result.ratio) == ("violated", "-1/2", None)


def test_a_result_with_a_part_missing_is_refused():
    content = bk.check("vr-3.4", PLANE).to_json()
    del content["lhs"]["low"]
    with pytest.raises(bk.InputError, match="not a whole result"):
        bk.Result.from_json(content)
