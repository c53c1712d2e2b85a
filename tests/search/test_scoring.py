"""A score is (lhs − rhs)/(|lhs| + |rhs|), so a ratio r scores (r − 1)/(r + 1)."""

import pytest

import boundkit as bk
from boundkit.notation import E_A, P_A, delta, dist, eta, t, w
from boundkit.search.falsify.margins import BLANK
from boundkit.search.falsify.scoring import Scorer
from boundkit.search.falsify.starts import Starts
from boundkit.search.falsify.witnessing import confirm
from boundkit.search.space.candidates import Space
from boundkit.search.space.origin import Origin

# From 0, one step of SGD with η = 1 lands on the target: on 1 three times in four, and otherwise on 3.
TARGETS = bk.Problem([[1], [1]], [1, 3], bk.losses.LeastSquares())
MOVE = dist(w(t + 1), w(1))


def lead_of(claim, **at):
    origin = Origin(TARGETS, {"eta": 1, "t": 1, "n": 4, **at}, [0, 0, 0, 1])
    space = Space(bk.Theorem("mine", algorithm=bk.SGD(step=eta), claim=claim), origin=origin)
    return Scorer(space, (0,), patience=16)(Starts(space, (0,)).at_origin())


@pytest.mark.parametrize("name", ["vr-5.1", "rcd-2b-repaired", "rcd-3-repaired", "rcd-A.1b-repaired"])
def test_a_score_is_the_ratio_that_a_check_confirms(name):
    space = Space(bk.theorem(name))
    scorer, moves, errors = Scorer(space, (0,), patience=64), Starts(space, (0,)), []  # so about 1% of noise
    while len(errors) < 3:
        candidate = moves.drawn(space.families.draw(moves.pick).having(symmetric=False))
        candidate = candidate.having({key: 2 for key in candidate.numbers if key in (("at", "t"), ("at", "n"))})
        if (score := scorer(candidate).score) > BLANK:
            witness = confirm(space, candidate, 2_000, None)
            if witness and witness.result.exact and (ratio := witness.result.ratio):
                errors.append(abs(score - (ratio - 1) / (abs(ratio) + 1)))
    assert max(errors) < 0.02


@pytest.mark.parametrize(
    ("claim", "chance", "ratio"),
    [
        (P_A(MOVE > 6) <= delta, 0.1, 3 / 6),
        (P_A(MOVE > 12) <= delta, 0.1, 3 / 12),
        (P_A(MOVE > 6) <= delta, 0.5, 1 / 6),
        (P_A(MOVE <= 6) >= 1 - delta, 0.1, 3 / 6),
        (P_A(MOVE > 2) <= delta, 0.1, 3 / 2),
    ],
)
def test_a_probability_scores_by_the_quantile_that_would_break_it(claim, chance, ratio):
    assert lead_of(claim, delta=chance).score == pytest.approx((ratio - 1) / (ratio + 1))


def test_each_term_of_a_bound_has_a_regime_of_its_own():
    claim = E_A(MOVE) <= 7 * (t**2 + 1 / delta)
    places = [{"t": 100, "delta": 0.5}, {"t": 1, "delta": 0.001}, {"t": 2, "delta": 0.5}]
    first, second, neither = (lead_of(claim, **at).niche.regime for at in places)
    assert ({first, second}, neither) == ({1, 2}, 0)
