"""Searches here are given ample time and stop when they succeed, so a slow machine changes no outcome."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count

import pytest
from benchmarks.pitfalls.tuned import PITFALLS
from known import FALSE
from numba.core.event import trigger_event

import boundkit as bk
from boundkit import limits
from boundkit.notation import G2, L_S, E, Eq, L, alpha, d, dist, eta, floor, grad_norm, n, t, u, w, w_S, w_star
from boundkit.search.falsify.scoring import Scorer

AMPLE = 900
SMOOTH = [bk.Nonnegative(), bk.Smooth(alpha)]
# ‖∇ℓ‖² ≤ 2αℓ holds, with equality for least squares.
SELF_BOUNDING = bk.Theorem("self-bounding", assumes=SMOOTH, claim=grad_norm(u) ** 2 <= 2 * alpha * L_S(u))
TOO_SMALL = SELF_BOUNDING.replace(id="too-small", claim=grad_norm(u) ** 2 <= 1.98 * alpha * L_S(u))


def stop_after(reports):
    """A progress callback that presses Ctrl-C."""
    seen = []

    def progress(*update):
        seen.append(update)
        if len(seen) == reports:
            raise KeyboardInterrupt

    return progress


@pytest.mark.slow
@pytest.mark.parametrize("theorem", FALSE, ids=lambda theorem: theorem.id)
def test_a_false_variant_falls_and_its_witness_replays(theorem, tmp_path):
    found = bk.falsify(theorem, AMPLE, workers=1)
    assert found.verdict == "refuted"
    assert found.ratio >= found.witness.result.ratio > 1
    assert bk.replay(found.witness.save(tmp_path / "witness.json"), theorem).verdict == "violated"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rcd-6a", "rcd-6b", "rcd-8", "rcd-A.1"])
def test_a_printed_statement_falls_without_its_id_or_witness(name):
    found = bk.falsify(bk.theorem(name).replace(id="anonymous"), AMPLE, workers=1)
    assert found.verdict == "refuted"
    assert found.witness.result.exact


def test_a_constant_one_percent_too_small_falls_to_a_simple_witness():
    found = bk.falsify(TOO_SMALL, AMPLE, workers=1)
    assert found.ratio == pytest.approx(2 / 1.98, rel=1e-3)
    assert (found.witness.problem.size, found.witness.problem.d, found.witness.at["n"]) == (1, 1, 1)
    assert json.loads(json.dumps(found.to_json(), allow_nan=False))["verdict"] == "refuted"


def test_ctrl_c_keeps_the_best_and_is_no_survival():
    found = bk.falsify(SELF_BOUNDING, AMPLE, workers=1, progress=stop_after(2))
    assert (found.verdict, found.witness, found.interrupted) == ("inconclusive", None, True)
    assert found.ratio == pytest.approx(1)
    assert found.largest.result.verdict == "holds"
    assert "was interrupted" in str(found)


def test_a_true_claim_survives_only_a_search_that_tried_something(monkeypatch):
    assert "Too few instances" in bk.falsify(SELF_BOUNDING, 1e-9, workers=1).reason
    monkeypatch.setattr(time, "time", count().__next__)  # a second for each look at the clock, whatever the load
    found = bk.falsify(SELF_BOUNDING, 150, workers=1)
    assert (found.verdict, found.reason, found.ratio) == ("survived", "", pytest.approx(1))
    assert "not a proof" in str(found)


@pytest.mark.parametrize(("claim", "least"), [(t <= 100, 101), (t < 1500, 1500), (n * t <= 0, 1)])
def test_the_simplest_violation_has_the_least_whole_number(claim, least, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0)
    assert bk.falsify(bk.Theorem("cap", claim=claim), workers=1).witness.at["t"] == least


@pytest.mark.slow
def test_a_seed_finds_the_same_witness_on_any_workers():
    with ThreadPoolExecutor(2) as threads:
        ways = [{"workers": 1}, {"workers": 2}, {"executor": threads, "workers": 2}]
        first, *others = (bk.falsify(TOO_SMALL, AMPLE, seed=3, **way).witness.to_json() for way in ways)
    assert others == [first, first]


def test_the_search_keeps_to_a_given_loss():
    loss = bk.losses.Formula("log(cosh(r))")
    halved = SELF_BOUNDING.replace(id="halved", claim=grad_norm(u) ** 2 <= alpha * L_S(u))
    assert bk.falsify(halved, AMPLE, workers=1, loss=loss).witness.problem.losses == [loss]


def test_a_violation_that_lies_only_on_the_boundary_is_found():
    # At η = 2/α gradient descent on w²/2 oscillates, and for any shorter step it descends strictly.
    descends = bk.Theorem(
        "descends",
        algorithm=bk.GD(step=eta),
        assumes=[bk.Smooth(alpha, of="risk"), bk.Convex(), bk.Quadratic()],
        where=[eta <= 2 / alpha, eta >= 1 / alpha, Eq(d, 1), n <= 1],
        claim=L_S(w(t + 1)) - L_S(w_S) <= 0.999999 * (L_S(w(t)) - L_S(w_S)),
    )
    at = bk.falsify(descends, AMPLE, workers=1).witness.at
    assert Fraction(at["eta"]) * Fraction(at["alpha"]) > Fraction("1.99")


def test_a_violation_that_only_floats_show_is_kept_and_is_no_survival(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_STATES", 0)
    theorem = bk.Theorem("creeps", algorithm=bk.GD(step=eta), claim=dist(w(t + 1), w(1)) <= eta / 1000)
    found = bk.falsify(theorem, AMPLE, workers=1, progress=stop_after(1))
    assert (found.verdict, found.witness) == ("inconclusive", None)
    assert "Unconfirmed violation" in str(found)
    monkeypatch.undo()
    assert bk.check(theorem, found.unconfirmed.problem, found.unconfirmed.at, found.unconfirmed.sample).ratio > 1


def test_a_box_is_fitted_to_the_minimisers_too(monkeypatch):
    """This is true of every Lipschitz loss, and false on a box that leaves out a minimiser."""
    theorem = bk.Theorem("mine", assumes=[bk.Lipschitz(G2)], claim=L(w_S) - L(w_star) <= G2 * dist(w_S, w_star))
    monkeypatch.setattr(time, "time", count().__next__)
    found = bk.falsify(theorem, 150, workers=1, loss=bk.losses.LeastSquares())
    assert found.verdict == "survived"
    assert found.largest.problem.box is not None


def test_conditions_on_the_dimension_are_met():
    assert bk.falsify(TOO_SMALL.replace(where=[d >= 10]), AMPLE, workers=1).witness.problem.d >= 10


def test_conditions_that_nothing_meets_are_an_error_not_a_survival():
    impossible = SELF_BOUNDING.replace(where=[n >= 3, n <= 2])
    with pytest.raises(bk.InputError, match="nothing was searched"):
        bk.falsify(impossible, 0.01, workers=1)


@pytest.mark.parametrize("arguments", [{"seconds": 0}, {"seconds": float("nan")}, {"seed": -1}, {"loss": "huber"}])
def test_bad_arguments_are_named(arguments):
    with pytest.raises(bk.InputError, match=next(iter(arguments))):
        bk.falsify(SELF_BOUNDING, **arguments)


def test_a_run_too_long_for_exact_arithmetic_refutes_if_check_says_so(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_STATES", 0)
    theorem = bk.Theorem("creeps", algorithm=bk.GD(step=eta), claim=dist(w(t + 1), w(1)) <= eta / 1000)
    witness = bk.falsify(theorem, AMPLE, workers=1, ranges={"t": (50, 60)}).witness
    assert (witness.runs, witness.replay(workers=1).verdict) == (1, "violated")


def test_the_least_size_is_found_where_the_claim_fails_only_now_and_then():
    assert bk.falsify(bk.Theorem("sevens", claim=floor(t / 7) * 7 <= t - 0.5), AMPLE, workers=1).witness.at["t"] == 7


@pytest.mark.slow
def test_a_bias_that_needs_a_long_run_and_short_steps_is_found():
    """Two local steps on unlike clients settle O(η) from the minimiser."""
    theorem = next(each.theorem for each in PITFALLS if each.theorem.id == "fedavg-has-no-drift")
    assert bk.falsify(theorem, AMPLE, workers=1).witness.at["t"] > 100


@pytest.mark.slow
def test_a_missing_sampling_error_is_found_behind_a_tight_term():
    """Least squares from the minimiser ends L*/n above it. The first term is tight for any long run from far away."""
    bound = E(dist(w(1), w_S) ** 2) / (4 * eta * t) + L(w_star) * (1 / (4 * n) + 1 / t + 10**6 / n**3)
    claim, convex = E(L(w(t + 1))) - L(w_star) <= bound, [*SMOOTH, bk.Convex()]
    theorem = bk.Theorem("mine", algorithm=bk.GD(step=eta), assumes=convex, where=[eta <= 1 / (alpha * n)], claim=claim)
    assert bk.falsify(theorem, AMPLE, workers=1).verdict == "refuted"


def test_compiling_is_reported_apart_and_takes_none_of_the_seconds(monkeypatch):
    now, score = [0.0], Scorer.__call__

    def slow_score(scorer, candidate):
        if not now[0]:
            with trigger_event("numba:compile"):
                now[0] += 500
        now[0] += 1
        return score(scorer, candidate)

    monkeypatch.setattr(Scorer, "__call__", slow_score)
    for clock in ("time", "monotonic"):
        monkeypatch.setattr(time, clock, lambda: now[0])
    found = bk.falsify(SELF_BOUNDING, 100, workers=1, loss=bk.losses.LeastSquares())
    assert (found.compiling, found.seconds) == (500, pytest.approx(100, rel=0.1))
    assert "500 s of compiling" in str(found)


@pytest.mark.slow
def test_a_violation_that_only_rare_runs_carry_is_confirmed_exactly():
    """With so long a step the runs diverge, each at its own rate. A sample then misses those that carry the mean."""
    stable = bk.theorem("sgd-on-average-stability")
    found = bk.falsify(stable.replace(id="long-steps", where=[eta <= 16 / alpha]), AMPLE, workers=1)
    assert (found.verdict, found.witness.result.exact) == ("refuted", True)


@pytest.mark.slow
def test_the_loss_is_scaled_where_a_condition_ties_its_curvature_to_n():
    """It fails for μ = α = 4/n, n = 400 and t = 2, and t ≥ log₂(μn) forbids so short a run at μ near 1."""
    corollary = bk.theorem("vr-B.4")
    found = bk.falsify(corollary.replace(id="a-tenth", claim=corollary.lhs <= corollary.rhs / 10), AMPLE, workers=1)
    assert found.verdict == "refuted"
