from fractions import Fraction
from itertools import count

import pytest
from hypothesis import strategies as st

import boundkit as bk
from boundkit.notation import L_S, alpha, grad_norm, n, u
from boundkit.search.property import trial
from boundkit.strategies import instances

SELF_BOUNDING = bk.theorem("vr-3.3")
TOO_TIGHT = SELF_BOUNDING.replace(id="too-tight", claim=grad_norm(u) ** 2 <= alpha * L_S(u))


def run(theorem, examples=100, seed=0, **options):
    return trial(theorem, instances(theorem), examples, seed, **options)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_violation_shrinks_to_the_counterexample_that_one_finds_by_hand(seed):
    """On w²/2, a step of 2 takes the iterate from 1 to −1: the gap stays 1/2, and the bound is (1 − 2)/2."""
    seen = run(bk.theorem("rcd-6b").replace(id="mine"), 400, seed)
    simplest = seen.violations[-1]
    assert simplest.problem.losses == [bk.losses.LeastSquares()]
    assert (simplest.problem.X.tolist(), simplest.problem.y.tolist(), simplest.problem.ridge) == ([[1]], [0], 0)
    assert {name: simplest.at[name] for name in ("n", "t", "eta")} == {"n": 1, "t": 1, "eta": 2}
    assert (simplest.result.lhs.value, simplest.result.rhs.value) == (Fraction(1, 2), Fraction(-1, 2))
    assert str(seen.violations[0]) != str(simplest)


def test_a_missing_assumption_is_found():
    theorem = SELF_BOUNDING.replace(id="any-sign", assumes=[bk.Smooth(alpha)])
    witness = run(theorem, 400, shrinking=0).violations[-1]
    assert not witness.problem.constants.nonnegative
    assert witness.replay().verdict == "violated"


def test_the_largest_violation_is_kept_beside_the_simplest():
    instance = {"problem": bk.Problem([[1]], [0], bk.losses.LeastSquares()), "sample": [0], "ghost": None}
    drawing = st.sampled_from(range(100)).map(lambda point: {**instance, "at": {"u": point}})
    seen = trial(SELF_BOUNDING.replace(id="mine", claim=L_S(u) <= 1), drawing, 100, 0)
    assert seen.largest.result.ratio == max(each.result.ratio for each in seen.violations)
    assert seen.largest.result.ratio > seen.violations[-1].result.ratio == 2  # u²/2 at u = 2


def test_a_true_statement_gets_the_conclusive_instances_that_were_asked_for():
    seen = run(SELF_BOUNDING, 25)
    assert (seen.violations, seen.verdicts["holds"], seen.enough) == ([], 25, True)


def test_conditions_that_cannot_be_met_are_not_a_pass():
    seen = run(SELF_BOUNDING.replace(where=[n >= 10**6]), 5)
    assert not seen.enough
    assert "0 were applicable" in str(seen)


def test_inconclusive_instances_are_not_a_pass():
    """No sample confirms a worst case, and these runs are too long to enumerate."""
    problem = bk.Problem([[1, 0], [1, 2]], [1, -1], loss=bk.losses.Logistic())
    instance = {"problem": problem, "sample": [0, 1], "ghost": [1, 0]}
    drawing = st.integers(40, 42).map(lambda steps: {**instance, "at": {"t": steps, "i": 1, "eta": 0.1}})
    seen = trial(bk.theorem("rcd-5-repaired"), drawing, 2, 0)
    assert not seen.enough
    assert seen.verdicts.keys() == {"inconclusive"}
    assert "worst case" in str(seen)


def test_an_error_in_the_users_code_comes_through_at_once():
    calls = []

    class Broken(bk.Assumption):
        def holds(self, problem):
            calls.append(problem)
            raise KeyError("broken")

    with pytest.raises(KeyError, match="broken"):
        run(SELF_BOUNDING.replace(assumes=[bk.Smooth(alpha), Broken()]))
    assert len(calls) == 1


def test_without_shrinking_it_ends_at_the_first_violation():
    (witness,) = run(TOO_TIGHT, shrinking=0).violations
    assert witness.replay().verdict == "violated"


def test_drawing_stops_when_the_time_is_up():
    ticks = count()
    seen = run(SELF_BOUNDING, 10**6, in_time=lambda: next(ticks) < 7)
    assert (seen.drawn, seen.verdicts["holds"], seen.violations) == (7, 7, [])


def test_the_seed_decides_the_outcome():
    theorem = SELF_BOUNDING.replace(id="mine", claim=L_S(u) <= 30)
    first, again, other = (run(theorem, 400, seed, shrinking=0).violations[0].to_json() for seed in (1, 1, 2))
    assert first == again != other
