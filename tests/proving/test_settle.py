"""`prove` takes turns between a proof and a counterexample, and says how tight an open statement is."""

import json
import pickle

import pytest

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, grad_norm, t, u, w, w_S
from boundkit.search import settle

DESCENT = bk.Theorem(
    "descent",
    algorithm=bk.GD(1 / alpha),
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    claim=L_S(w(t + 1)) - L_S(w_S) <= alpha * dist(w(1), w_S) ** 2 / (20 * t),
)


def test_a_false_claim_is_refuted_for_all_sizes_at_a_small_one():
    proof = bk.prove(DESCENT, seconds=600)
    assert (proof.verdict, proof.at, proof.witness.result.verdict, proof.ratio) == ("refuted", {}, "violated", None)


def test_a_search_for_a_proof_that_goes_on_and_on_waits_for_the_counterexample(monkeypatch):
    def endless(theorem, at, sketch, effort):
        for _ in range(1_000):
            effort.tick("going on")
        pytest.fail("Nothing else took a turn.")

    monkeypatch.setattr(settle, "find", endless)
    monkeypatch.setattr(settle, "_PATIENCE", 0)
    assert bk.prove(DESCENT, seconds=600).verdict == "refuted"


@pytest.mark.slow
def test_an_open_statement_says_what_was_tried_and_how_tight_it_is():
    """A square attains ‖∇L_S‖² = 2α·L_S, so the ratio is at most 1/4. The product is out of the provers' reach."""
    claim = grad_norm(u) ** 4 <= 16 * alpha**2 * L_S(u) ** 2
    proof = bk.prove(bk.Theorem("fourth", assumes=[bk.Nonnegative(), bk.Smooth(alpha)], claim=claim), seconds=3)
    assert proof.verdict == "open"
    assert "is out of reach" in proof.reason
    assert "No counterexample was found" in proof.reason
    if proof.nearest is not None:  # a loaded machine may leave no time to look
        assert 0 <= proof.ratio <= 0.25 + 1e-9
        assert proof.nearest.result.verdict == "holds"
    assert json.loads(json.dumps(proof.to_json()))["ratio"] == pickle.loads(pickle.dumps(proof)).ratio == proof.ratio
