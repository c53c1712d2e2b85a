import json
from fractions import Fraction

import pytest

# One example, (w − 1)²/2 from w = 0. A step of 2 swings between 0 and 2, so the gap stays 1/2.
ONE = "--data one.txt --loss least-squares"


def test_a_bound_that_holds(boundkit):
    status, out, err = boundkit(f"check rcd-6b-repaired {ONE} n=1 t=1 eta=1/2 --json")
    result = json.loads(out)
    assert (status, err, result["verdict"], result["exact"]) == (0, "", "holds", True)
    assert (result["lhs"]["value"], result["rhs"]["value"]) == (1 / 8, 1 / 4)


def test_a_violation_of_a_false_statement_names_its_repair(boundkit):
    status, out, err = boundkit(f"check rcd-6b {ONE} n=2 t=1 eta=2 --sample 0,0 --exact")
    assert status == 1
    assert out.startswith("rcd-6b: violated (exact)")
    assert "rcd-6b-repaired" in err


def test_a_failed_condition_is_named_on_both_streams(boundkit):
    status, out, err = boundkit(f"check vr-6.1 {ONE} eta=3")
    assert status == 2
    assert "eta <= 1/(2*alpha)" in out
    assert "eta <= 1/(2*alpha)" in err


def test_too_few_runs_are_inconclusive(boundkit):
    line = "check vr-6.1 --data breast_cancer --loss logistic --normalize n=500 t=1 --sampled --runs 2"
    assert boundkit(line)[0] == 3


@pytest.mark.parametrize("loss", ["draft.py:loss", "huber:100", "'(z - y)^2/2'"])
def test_a_theorem_and_a_loss_of_ones_own(boundkit, loss):
    status, out, _ = boundkit(f"check draft.py:wrong --data one.txt --loss {loss} u=[3] --json")
    assert status == 1
    assert json.loads(out)["lhs"]["value"] == pytest.approx(4)


def test_the_options_reach_the_problem(boundkit, tmp_path):
    (tmp_path / "three.txt").write_text("0 1:2\n1 1:3\n2 1:4\n")
    options = "--data three.txt --loss logistic --normalize --split-classes --ridge 0.5 --box=-1,1"
    result = json.loads(boundkit(f"check vr-3.3 {options} --json")[1])
    assert result["problem"] == "three.txt 3×1, logistic, unit rows, ridge 0.5, box"
    assert result["at"]["alpha"] == "3/4"


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ("--loss least-squares --regulariser l1:0.25", "7/32"),  # (w − 1)²/2 + |w|/4 is least at 3/4
        ("--loss absolute --regulariser box:-1,0.5", "1/2"),
        ("--loss hinge --regulariser r**2", "3/4"),  # 1 − w + w² is least at 1/2
        ("--loss hinge --regulariser composite.py:ball", "2/3"),
    ],
)
def test_kinks_and_regularisers(boundkit, tmp_path, options, least):
    (tmp_path / "composite.py").write_text(
        "import boundkit as bk\nfrom boundkit.notation import L, w_star\nball = bk.regularisers.Ball('1/3')\n"
        "small = bk.Theorem('small', assumes=[bk.Composite()], claim=L(w_star) <= 1)\n"
    )
    status, out, _ = boundkit(f"check composite.py:small --data one.txt {options} --json")
    assert (status, json.loads(out)["lhs"]["value"]) == (0, pytest.approx(float(Fraction(least))))
