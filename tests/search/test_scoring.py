"""A score is (lhs − rhs)/(|lhs| + |rhs|), so a ratio r scores (r − 1)/(r + 1)."""

import math

import pytest

import boundkit as bk
from boundkit.notation import E_A, L_S, P_A, Sum, delta, dist, eta, gamma, k, t, w, w_S
from boundkit.search.falsify.margins import BLANK
from boundkit.search.falsify.scoring import HOPELESS, Scorer
from boundkit.search.falsify.starts import Starts
from boundkit.search.falsify.witnessing import confirm
from boundkit.search.space.candidates import Space
from boundkit.search.space.origin import Origin

# From 0, one step of SGD with η = 1 lands on the target: on 1 three times in four, and otherwise on 3.
TARGETS = bk.Problem([[1], [1]], [1, 3], bk.losses.LeastSquares())
MOVE = dist(w(t + 1), w(1))


def lead_of(claim, room=lambda: math.inf, seed=0, **at):
    origin = Origin(TARGETS, {"eta": 1, "t": 1, "n": 4, **at}, [0, 0, 0, 1])
    space = Space(bk.Theorem("mine", algorithm=bk.SGD(step=eta), claim=claim), origin=origin)
    return Scorer(space, (seed,), patience=16, room=room)(Starts(space, (0,)).at_origin())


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


def test_the_noise_of_a_large_bound_does_not_drown_a_small_left_side():
    """The mean move is 3/2, and its mean square 3."""
    lead = lead_of(E_A(MOVE) <= 10_000 * E_A(MOVE**2))
    assert (1 + lead.score) / (1 - lead.score) == pytest.approx(1.5 / 30_000, rel=0.1)


def test_a_left_side_that_is_all_noise_is_no_clear_violation():
    """Its mean is 0. Its noise is many times both sides, and must not pass for a margin."""
    assert max(lead_of(E_A(MOVE - 1.5) <= 1e-9, seed=seed).score for seed in range(20)) < 0.5


def test_each_term_of_a_bound_has_a_regime_of_its_own():
    claim = E_A(MOVE) <= 7 * (t**2 + 1 / delta)
    places = [{"t": 100, "delta": 0.5}, {"t": 1, "delta": 0.001}, {"t": 2, "delta": 0.5}]
    first, second, neither = (lead_of(claim, **at).niche.regime for at in places)
    assert ({first, second}, neither) == ({1, 2}, 0)


def test_a_score_sets_a_free_constant_where_the_bound_is_least():
    """40γ + 10/γ is least at γ = 1/2, where it is 40. The mean move is 3/2."""
    lead = lead_of(E_A(MOVE) <= 40 * gamma + 10 / gamma, gamma=100)
    assert lead.candidate.numbers["at", "gamma"] == 0.5
    assert (1 + lead.score) / (1 - lead.score) == pytest.approx(1.5 / 40, rel=0.05)


def test_a_free_constant_that_the_runs_depend_on_is_left_as_it_is():
    claim = E_A(MOVE) <= Sum((1 + gamma) ** k * E_A(L_S(w(k))), (k, 1, t)) / gamma
    assert lead_of(claim, gamma=3).candidate.numbers["at", "gamma"] == 3


def test_a_bound_with_slack_is_idle_while_its_rate_has_not_acted():
    claim = E_A(dist(w(t + 1), w_S)) <= 4 * (1 - eta / 2) ** t * dist(w(1), w_S)
    assert [lead_of(claim, eta=each, t=30).niche.length for each in (0.001, 0.1)] == [0, 2]


def test_no_score_is_begun_that_there_is_no_time_for():
    assert lead_of(E_A(MOVE) <= 7, room=lambda: 10).score == HOPELESS
