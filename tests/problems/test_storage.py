import json
import re
from pathlib import Path

import numpy as np
import pytest
from damage import damaged
from hypothesis import given, settings

import boundkit as bk
from boundkit.losses import Formula, GemanMcClure, Huber, LeastSquares, Logistic, SmoothedHinge, Spline
from boundkit.notation import L_S, eta, t, w
from boundkit.problems.storage import problem_from_json, problem_to_json, summary

LOSSES = [
    *(LeastSquares(), Huber("1/3"), Logistic(), SmoothedHinge(), GemanMcClure()),
    Spline([0, 1], [1, 0, -2], centre=0.5, offset=1, binary=True),
    Formula("max(0, 1 - y*z)**2"),
    Formula("r**2 + sin(r)/e", curvature=(1, 3), slope=(-np.inf, np.inf)),
]


def stored(*losses):
    examples = [[bk.Term([0.1, "1/3"], -1, loss, 2) for loss in losses], [bk.Term([0, 2**60], 1, losses[0])]]
    return bk.Problem.from_terms(examples, ridge=0.5, p=["1/3", "2/3"], start=[1, -0.25], box=(-1, [1, 2]))


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: type(loss).__name__)
def test_a_problem_comes_back_exactly(loss):
    problem = stored(loss, Huber(2))
    again = problem_from_json(json.loads(json.dumps(problem_to_json(problem))))
    assert [again.terms(0), again.terms(1)] == [problem.terms(0), problem.terms(1)]
    assert again.losses[0].profile == loss.profile
    for name in ("ridge", "exact_p", "exact_start", "box"):
        assert getattr(again, name) == getattr(problem, name)


def test_stored_unit_rows_keep_within_their_constants():
    problem = bk.Problem([[1, 2], [3, 4]], [1, -1], Logistic(), normalize=True)
    assert problem_from_json(problem_to_json(problem)).constants.smoothness <= problem.constants.smoothness


def test_a_large_problem_is_summarised_by_its_checksum():
    problem = bk.Problem.from_dataset("diabetes", Huber(1))
    assert (summary(problem)["data"], summary(problem)["sha256"]) == ("diabetes", problem.checksum)


@pytest.mark.parametrize(
    ("loss", "words"),
    [
        ({"name": "huber"}, 'lacks "tau"'),
        ({"name": "huber", "tau": 1, "taus": 2}, "Unknown key 'taus'"),
        ({"name": "hubert"}, "Did you mean 'huber'"),
        ({"name": "formula", "expression": ["eval", "r"]}, "Unknown operation 'eval'"),
        ({"name": "formula", "expression": "__import__('os')"}, "Unknown function"),
        ({"name": "formula", "expression": ["Pow", 9, ["Pow", 9, 9]]}, "at most 1,000 digits"),
        ({"name": "formula", "expression": ["Pow", "r"]}, "wrong arguments"),
        ({"name": "formula", "expression": ["Add", *["r"] * 5000]}, "size of a loss"),
    ],
)
def test_a_bad_loss_is_refused(loss, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        problem_from_json({**problem_to_json(stored(Huber(1))), "losses": [loss]})


@settings(max_examples=150, derandomize=True, deadline=None)
@given(damaged(problem_to_json(stored(Huber(1), Spline([0], [1, 2])))) | damaged(problem_to_json(stored(LOSSES[6]))))
def test_damaged_content_is_refused_or_is_a_whole_problem(content):
    try:
        problem = problem_from_json(content)
    except bk.InputError:
        return
    assert problem_from_json(problem_to_json(problem)).terms(0) == problem.terms(0)
    assert problem.constants.smoothness is None or problem.constants.smoothness >= problem.ridge


def test_a_version_2_witness_with_a_kink_and_a_regulariser_replays():
    # The risk is |w − 3| + |w|/2. One proximal step of length 1 from 0 leads to 1/2.
    claim = L_S(w(t + 1)) <= L_S(w(1)) / 2
    theorem = bk.Theorem(
        "halving", algorithm=bk.methods.ProximalGradient(step=eta), assumes=[bk.Composite()], claim=claim
    )
    witness = bk.Witness.load(Path(__file__).parents[1] / "stored" / "witness-2.json", theorem)
    assert (witness.result.verdict, witness.result.lhs.fraction, witness.to_json()["version"]) == (
        "violated",
        "11/4",
        2,
    )
    assert "for each coordinate r of w, -r/2 for r <= 0" in str(witness)
    assert "infinite unless w is at least -1" in str(witness)
