"""`prove` at one size: what it proves, what it refutes, and where it must do neither."""

import shutil
import subprocess
from fractions import Fraction

import pytest
import sympy as sp
from worst_cases import CASES, GAP, GD, SMOOTH, START

import boundkit as bk
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    E,
    L,
    L_inf,
    Sum,
    alpha,
    dist,
    eta,
    grad,
    grad_norm,
    i,
    inner,
    j,
    k,
    least,
    mean,
    mu,
    sigma,
    sqrt,
    t,
    u,
    w,
    w_ref,
    w_S,
)
from boundkit.proving.effort import Effort
from boundkit.proving.sized.deciding import proof_at, witness_within
from boundkit.trusted.refusals import Unproved
from boundkit.trusted.values import read_at

AT = {"t": 2, "eta": 1, "alpha": 1}


def is_proved(theorem, at):
    try:
        return proof_at(theorem, read_at(theorem, at), Effort(120)).verdict == "proved"
    except Unproved:
        return False


def verdict(theorem, at):
    """At this size alone, without the searches that `prove` goes on to."""
    if is_proved(theorem, at):
        return "proved"
    return "refuted" if witness_within(theorem, read_at(theorem, at), Effort(120)) else "open"


@pytest.mark.parametrize(
    ("name", "at"),
    [
        ("vr-5.1", {"n": 2, "m": 2, "t": 2}),
        ("vr-5.1", {"n": 3, "m": 2, "t": 1, "alpha": "1e6"}),
        ("vr-6.1", {"n": 2, "t": 2, "alpha": "1e-6"}),
        ("vr-6.1", {"n": 3, "t": 2}),
        ("vr-6.2", {"n": 2, "t": 4, "alpha": "1e-6"}),
        ("vr-6.2", {"n": 3, "t": 3}),
        ("vr-6.3", {"n": 2, "t": 2, "gamma": 1}),
    ],
)
def test_the_catalogue_is_proved_at_small_sizes(name, at):
    assert verdict(bk.theorem(name), {"alpha": 1, "eta": "1/(4*alpha)", **at}) == "proved"


@pytest.mark.parametrize("case", [each for each in CASES if each.closed_form][2:24:4], ids=lambda case: case.name)
def test_a_closed_form_is_proved_with_no_slack_and_nothing_below_it_is(case):
    assert verdict(case.times(case.closed_form), case.at) == "proved"
    assert not is_proved(case.times(case.closed_form * (1 - Fraction(1, 10**12))), case.at)


def test_a_false_claim_is_refuted_by_a_file_that_replays(tmp_path):
    false = GD.replace(claim=START / (4 * t + 3) >= GAP)
    proof = bk.prove(false, AT)
    assert (proof.verdict, proof.certificate, proof.witness.problem.d) == ("refuted", None, 1)
    assert bk.replay(proof.witness.save(tmp_path / "witness.json"), false).verdict == "violated"


def test_small_sizes_are_tried_for_what_is_left_open():
    barely = GD.replace(claim=alpha * START / (4 * t + 2 + sp.Rational(1, 10**9)) >= GAP, where=[sp.Eq(eta, 1)])
    assert witness_within(barely, {}, Effort(120)).result.verdict == "violated"


def test_falsify_ends_with_a_table_if_no_problem_refutes(monkeypatch):
    monkeypatch.setattr("boundkit.search.falsify.hunt.in_order", lambda *_, **__: (report for report in ()))
    monkeypatch.setattr("boundkit.search.falsify.hunt.Effort", lambda seconds: Effort(120))
    found = bk.falsify(GD.replace(claim=alpha * START / (5 * t + 2) >= GAP), seconds=60, workers=1)
    assert (found.verdict, found.to_json()["witness"]["version"]) == ("refuted", 3)


@pytest.mark.parametrize("name", ["rcd-6b", "rcd-7", "rcd-A.1", "rcd-A.1b"])
def test_a_false_statement_is_not_proved_where_its_witness_refutes_it(name):
    witness = bk.Witness.load(bk.theorem(name).witness)
    at = {key: value for key, value in witness.result.at.items() if key in witness.theorem.parameters}
    with pytest.raises((Unproved, bk.LimitError)):
        proof_at(witness.theorem, read_at(witness.theorem, {**at, "d": witness.problem.d}), Effort(120))


def test_a_strict_claim_needs_a_constant_to_spare():
    assert verdict(GD.replace(claim=GAP < START), AT) == "refuted"  # at a start that is the minimiser
    assert verdict(GD.replace(claim=GAP < START + 1), AT) == "proved"
    bounded = bk.Theorem("slope", assumes=[bk.Convex(), bk.Lipschitz(G2)], claim=grad_norm(u) <= G2)
    assert verdict(bounded, {"G2": 3}) == "proved"
    assert verdict(bounded.replace(claim=grad_norm(u) < G2), {"G2": 3}) != "proved"


def test_where_a_condition_fails_nothing_is_proved():
    proof = bk.prove(GD.replace(where=[eta <= sp.Rational(1, 2)]), AT)
    assert proof.verdict == "open"
    assert "eta <= 1/2 fails" in proof.reason


def test_a_condition_on_each_step_is_tested_at_each():
    decreasing = GD.replace(claim=GAP <= START / 100, where=[eta[j + 1] <= eta[j]])
    assert bk.prove(decreasing, {**AT, "t": 3, "eta": [1, 1, "1/2"]}).verdict == "refuted"
    assert "j = 2" in bk.prove(decreasing, {**AT, "t": 3, "eta": [1, "1/2", 1]}).reason


class Flat(bk.Convex):
    """Neither implies convexity nor follows from it."""

    words = "flat or concave"

    def holds(self, problem):
        return problem.constants.smoothness == 0 or not problem.constants.convex


def test_a_subclass_of_an_assumption_neither_helps_a_proof_nor_lets_a_table_refute():
    assert verdict(GD.replace(assumes=[Flat(), bk.Smooth(alpha)], claim=GAP <= START / 10), AT) == "open"
    assert verdict(GD.replace(assumes=[Flat(), *SMOOTH], claim=GAP <= START / 10), AT) == "proved"
    assert verdict(GD.replace(assumes=[Flat(), *SMOOTH], claim=GAP <= START / 100), AT) == "open"


def test_a_contraction_in_norm_is_proved_through_its_square():
    strong = GD.replace(assumes=[bk.StronglyConvex(mu), bk.Smooth(alpha)], algorithm=bk.GD(step=1 / alpha))
    at, start = {"t": 3, "alpha": 4, "mu": 1}, dist(w(1), w_S)
    assert verdict(strong.replace(claim=dist(w(t + 1), w_S) <= (1 - mu / alpha) ** t * start), at) == "proved"
    assert verdict(strong.replace(claim=dist(w(t + 1), w_S) <= (1 - mu / alpha) ** (t + 1) * start), at) == "refuted"


def test_a_minimiser_that_may_be_far_away_does_not_stop_a_proof():
    # Kim and Fessler: ‖∇f‖² ≤ 2α(f(w_1) − f*)/(2t + 1) after t steps, and that is tight.
    theorem = GD.replace(claim=grad_norm(w(t + 1)) ** 2 <= 2 * (L_S(w(1)) - L_S(w_S)) / (2 * t + 1))
    assert verdict(theorem, AT) == "proved"


def test_at_a_kink_the_gradient_of_a_minimiser_need_not_vanish():
    # With |w| and w/2, the mean of the gradients that a run takes at the minimiser 0 is 1/4.
    vanishes = bk.Theorem("kink", assumes=[bk.Convex()], claim=grad_norm(w_S) ** 2 <= 0)
    assert verdict(vanishes, {}) == "open"
    assert verdict(vanishes.replace(assumes=SMOOTH), {"alpha": 1}) == "proved"


def test_a_lipschitz_constant_says_nothing_where_only_a_condition_looks():
    # The box holds what the claim looks at. Outside it the slope may be 2, so the condition is no contradiction.
    steep = [grad_norm(3 * w(1)) ** 2 >= 4]
    absurd = bk.Theorem("box", assumes=[*SMOOTH, bk.Lipschitz(G2)], where=steep, claim=grad_norm(w(1)) ** 2 <= -1)
    assert not is_proved(absurd, {"G2": 1, "alpha": 1})


PROXIMAL = GD.replace(algorithm=bk.methods.ProximalGradient(eta), claim=START / (4 * t + 2) >= GAP)


class AnyRegulariser(bk.Composite):
    pass


def test_a_regulariser_costs_something_whichever_class_allows_it():
    # The worst case is 1/(4t + 2) without one, and 1/(4t) with one.
    assert verdict(PROXIMAL, AT) == "proved"
    assert verdict(PROXIMAL.replace(assumes=[*SMOOTH, bk.Composite()]), AT) == "refuted"
    assert verdict(PROXIMAL.replace(assumes=[*SMOOTH, AnyRegulariser()]), AT) == "open"


def test_an_assumption_about_the_risk_says_nothing_of_one_example():
    lipschitz = bk.Theorem(
        "each", assumes=SMOOTH, claim=mean(dist(grad(u, i), grad(w(1), i)) ** 2) <= dist(u, w(1)) ** 2
    )
    on_risk, at = [bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")], {"n": 2, "alpha": 1}
    assert verdict(lipschitz, at) == "proved"
    assert verdict(lipschitz.replace(assumes=on_risk), at) == "open"
    assert (
        verdict(
            GD.replace(assumes=on_risk, algorithm=bk.SGD(eta), claim=E_A(L_S(w_S) - L_S(w(2))) <= 0), {**at, "eta": 1}
        )
        == "proved"
    )


def test_polyak_lojasiewicz_proves_its_rate_and_refutes_only_by_a_strongly_convex_loss():
    def rate(factor):
        claim = L_S(w(2)) - L_inf <= factor * (L_S(w(1)) - L_inf)
        return verdict(GD.replace(assumes=[bk.Smooth(alpha), bk.PolyakLojasiewicz(mu)], claim=claim), at)

    at = {"alpha": 1, "mu": "1/2", "eta": 1}  # a strongly convex loss has at most (1 − μ/α)² = 1/4
    assert [rate(Fraction(1, each)) for each in (2, 3, 5)] == ["proved", "open", "refuted"]


def test_bounded_variance_gives_the_usual_bound_for_nonconvex_sgd():
    slopes = Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t))
    descent = 2 * (L_S(w(1)) - L_inf) / eta
    assumes, at = [bk.Smooth(alpha, of="risk"), bk.BoundedVariance(sigma)], {**AT, "n": 2, "sigma": 1}
    theorem = bk.Theorem("sgd", algorithm=bk.SGD(eta), assumes=assumes, claim=slopes <= descent + t * eta * sigma**2)
    assert verdict(theorem, at) == "proved"
    assert verdict(theorem.replace(claim=slopes <= descent), at) == "open"  # false, but one example has no noise


def test_a_step_that_is_tuned_to_the_start():
    start = dist(w(1), w_S)
    claim = least(L_S(w(k)), (k, 1, t)) - L_S(w_S) <= G2 * start / sqrt(t)
    tuned = bk.Theorem(
        "tuned", algorithm=bk.GD(start / (G2 * sqrt(t))), assumes=[bk.Convex(), bk.Lipschitz(G2)], claim=claim
    )
    at = {"t": 4, "G2": 2}
    assert verdict(tuned.replace(where=[sp.Eq(start, 3)]), at) == "proved"
    with pytest.raises(bk.InputError, match="Fix it by a condition"):
        bk.worst_case(tuned, at)
    assert witness_within(tuned.replace(claim=tuned.lhs <= tuned.rhs * 0.99), read_at(tuned, at), Effort(120))


def test_the_sample_is_not_independent_of_what_was_made_from_it():
    fitted = bk.Theorem("fit", algorithm=bk.GD(step=eta), assumes=SMOOTH, claim=E(L(w(2))) <= E(L_S(w(2))))
    at = {"n": 2, "eta": 1, "alpha": 1}
    assert verdict(fitted, at) == "refuted"
    assert verdict(fitted.replace(claim=E(L_S(w(2))) <= L(w(1))), at) == "proved"
    assert not is_proved(fitted.replace(claim=E(L(w_ref) - L_S(w_ref)) <= 0), at)  # w_ref may be w_S


class AtTheStart(bk.Method):
    reshuffle: bool

    def start(self, f, w):
        return bk.State(w=w, first=w)

    def advance(self, f, s):
        return bk.State(w=s.w - f.grad(s.first, f.draw(reshuffle=bool(self.reshuffle))), first=s.first)


def test_an_epoch_without_replacement_takes_each_example_once():
    claim, at = E_A(dist(w(3), w(1) - 2 * grad(w(1))) ** 2) <= 0, {"n": 2, "alpha": 1}
    assert verdict(bk.Theorem("epoch", algorithm=AtTheStart(True), assumes=SMOOTH, claim=claim), at) == "proved"
    assert verdict(bk.Theorem("epoch", algorithm=AtTheStart(False), assumes=SMOOTH, claim=claim), at) == "refuted"


def test_the_argument_is_written_out_and_compiles(tmp_path):
    descent = bk.Theorem("a_b", assumes=SMOOTH, claim=inner(grad(u), w(1) - u) <= L_S(w(1)) - L_S(u))
    written = [bk.prove(descent, {"alpha": 2}).latex(), bk.prove(GD, {**AT, "t": 20}).latex(), bk.prove(GD, AT).latex()]
    assert ["What remains is" in each for each in written] == [True, False, True]
    assert r"\item $1$ times" in written[0]
    if shutil.which("pdflatex"):
        document = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}" + "\n".join(written)
        (tmp_path / "proof.tex").write_text(document + r"\end{document}", encoding="utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "proof.tex"], cwd=tmp_path, check=True, capture_output=True)
