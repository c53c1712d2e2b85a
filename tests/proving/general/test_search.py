"""The search proves the usual shapes unaided, and nothing false."""

import copy
import json
import random
import shutil
import subprocess
from dataclasses import replace

import pytest

import boundkit as bk
from boundkit.notation import *  # noqa: F403
from boundkit.proving.effort import Effort
from boundkit.proving.general.search import find
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.refusals import OutOfReach, Unproved

# ruff: noqa: F405
CONVEX, SMOOTH, STRONG, LIPSCHITZ = bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu), bk.Lipschitz(G2)
D, MEAN, LAST = dist(w(1), w_S), average(w(k), (k, 1, t)), w(t + 1)
SHORT, GD, SGD = [eta <= 1 / alpha], bk.GD(eta), bk.SGD(eta)


def gap(point):
    return L_S(point) - L_S(w_S)


class Loopless(bk.Method):
    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, anchor=w, full=f.grad(w))

    def advance(self, f, s):
        i = f.draw()
        anchor, full = bk.cond(f.coin(1 / f.n), lambda: (s.w, f.grad(s.w)), lambda: (s.anchor, s.full))
        return bk.State(w=s.w - self.step * (f.grad(s.w, i) - f.grad(s.anchor, i) + s.full), anchor=anchor, full=full)


class Lookahead(bk.Method):
    """Two steps of SGD, and then half the way there."""

    step: bk.Scalar

    def advance(self, f, s):
        fast = s.w - self.step * f.grad(s.w, f.draw())
        return bk.State(w=(s.w + fast - self.step * f.grad(fast, f.draw())) / 2)


class Twice(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        half = s.w - self.step * f.grad(s.w, f.draw())
        return bk.State(w=half - self.step * f.grad(half, f.draw()))


SHAPES = {
    "two draws in a row": (
        Lookahead(eta), [STRONG, SMOOTH], [eta <= 1 / (2 * alpha)],
        E_A(dist(LAST, w_S) ** 2) <= (1 - eta * mu / 2) ** t * D**2 + 4 * eta * noise(w_S) / mu,
    ),
    "two draws, nonconvex": (
        Twice(eta), [SMOOTH, bk.BoundedVariance(sigma)], SHORT,
        Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) <= 2 * (L_S(w(1)) - L_inf) / eta + 2 * alpha * eta * t * sigma**2,
    ),
    "convex": (GD, [CONVEX, SMOOTH], SHORT, gap(LAST) <= D**2 / (2 * eta * t)),
    "convex, with the best constant": (GD, [CONVEX, SMOOTH], SHORT, gap(LAST) <= D**2 / (4 * eta * t)),
    "strongly convex": (GD, [STRONG, SMOOTH], SHORT, dist(LAST, w_S) <= (1 - eta * mu) ** t * D),
    "exponential": (bk.GD(1 / alpha), [STRONG, SMOOTH], [], gap(LAST) <= alpha / 2 * exp(-mu * t / alpha) * D**2),
    "nonconvex": (GD, [SMOOTH], SHORT, least(grad_norm(w(k)) ** 2, (k, 1, t)) <= 2 * (L_S(w(1)) - L_inf) / (eta * t)),
    "Polyak-Łojasiewicz": (
        GD, [SMOOTH, bk.PolyakLojasiewicz(mu)], SHORT, L_S(LAST) - L_inf <= (1 - eta * mu) ** t * (L_S(w(1)) - L_inf),
    ),
    "a step to spare": (
        bk.GD(1 / alpha), [STRONG, SMOOTH], [], gap(LAST) <= (1 - mu / alpha) ** (t - 1) * gap(w(1)),
    ),
    "proximal": (
        bk.methods.ProximalGradient(eta), [bk.Composite(), CONVEX, SMOOTH], SHORT, gap(LAST) <= D**2 / (2 * eta * t),
    ),
    "subgradient": (bk.GD(D / (G2 * sqrt(t))), [CONVEX, LIPSCHITZ], [], gap(MEAN) <= D * G2 / sqrt(t)),
    "two roots": (bk.GD(D / (G2 * sqrt(t))), [CONVEX, LIPSCHITZ], [t >= 2], gap(MEAN) <= D * G2 / sqrt(t - 1)),
    "SGD, convex": (
        SGD, [CONVEX, SMOOTH], [eta <= 1 / (4 * alpha)], E_A(gap(MEAN)) <= D**2 / (eta * t) + 2 * eta * noise(w_S),
    ),
    "SGD, strongly convex": (
        SGD, [STRONG, SMOOTH], [eta <= 1 / (2 * alpha)],
        E_A(dist(LAST, w_S) ** 2) <= (1 - eta * mu) ** t * D**2 + 2 * eta * noise(w_S) / mu,
    ),
    "SGD, nonconvex": (
        SGD, [SMOOTH, bk.BoundedVariance(sigma)], SHORT,
        Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * (L_S(w(1)) - L_inf) / (eta * t) + eta * alpha * sigma**2,
    ),
    "SGD, stability": (
        SGD, [CONVEX, SMOOTH, LIPSCHITZ], [eta[j] <= 2 / alpha],
        E(L(LAST) - L_S(LAST)) <= 2 * G2**2 / n * Sum(eta[j], (j, 1, t)),
    ),
    "a root of the rate": (GD, [STRONG, SMOOTH], SHORT, dist(LAST, w_S) <= (1 - eta * mu) ** (t / 2) * D),
    "a root of the bound": (
        GD, [SMOOTH], SHORT, least(grad_norm(w(k)), (k, 1, t)) <= sqrt(2 * (L_S(w(1)) - L_inf) / (eta * t)),
    ),
    "SGD, not smooth": (
        bk.SGD(1 / (mu * j)), [STRONG, LIPSCHITZ], [], E_A(dist(LAST, w_S) ** 2) <= G2**2 / (mu**2 * t),
    ),
    "SGD, stability without convexity": (
        SGD, [SMOOTH, LIPSCHITZ], [],
        E_A(dist(LAST, neighbour(LAST, i))) <= 2 * G2 / (alpha * n) * ((1 + alpha * eta) ** t - 1),
    ),
    "a chance that may vary": (
        bk.methods.PAGE(eta, p, 1), [SMOOTH], [2 * p >= 1, p <= 1, eta <= 1 / (2 * alpha)],
        Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * (L_S(w(1)) - L_inf) / (eta * t),
    ),
    "a method of one's own": (
        Loopless(eta), [CONVEX, SMOOTH], [eta <= 1 / (4 * alpha)],
        E_A(gap(MEAN)) <= (D**2 + 4 * n * alpha * eta**2 * gap(w(1))) / (2 * eta * t),
    ),
}  # fmt: skip


def shape(name):
    method, assumes, where, claim = SHAPES[name]
    return bk.Theorem("mine", algorithm=method, assumes=assumes, where=where, claim=claim)


def searched(theorem, **hints):
    """The general search alone, which leaves out the hunt for a counterexample."""
    return bk.verify(find(theorem, {}, bk.Sketch(**hints), Effort(600)), theorem)


@pytest.mark.parametrize("name", SHAPES)
def test_a_usual_shape_is_proved_in_full_with_no_sketch(name):
    proof = searched(shape(name))
    assert (proof.verdict, proof.at, proof.certificate.kind) == ("proved", {}, "general"), proof.reason


@pytest.mark.slow
@pytest.mark.parametrize("name", ["vr-6.1", "vr-B.5", "vr-B.6-sharpened", "rcd-2b-repaired"])
def test_a_theorem_of_the_papers_is_proved_from_its_bare_statement(name):
    assert searched(bk.theorem(name).replace(id="bare")).verdict == "proved"


def test_a_tight_bound_less_a_part_in_a_billion_is_not_proved():
    tight = shape("strongly convex")
    smaller = tight.replace(claim=tight.lhs <= tight.rhs * (10**9 - 1) / 10**9)
    assert "fails in the conclusion" in bk.verify(searched(tight).certificate, smaller).reason
    with pytest.raises(Unproved):
        searched(smaller)


def test_the_noise_of_a_second_draw_is_counted():
    """On two unit parabolas the noise is 1, and a step from the minimiser goes η²((1 − η)² + 1)/4 away in the mean."""
    claim = E_A(dist(w(2), w_S) ** 2) <= D**2 + eta**2 * noise(w_S) / 4
    first_alone = shape("two draws in a row").replace(claim=claim)
    coin = bk.Problem([[1], [1]], [1, -1], bk.losses.LeastSquares())
    assert bk.check(first_alone, coin, {"eta": 0.5}, [0, 1]).ratio == 1.25
    with pytest.raises(Unproved):
        searched(first_alone)
    assert searched(first_alone.replace(claim=claim.lhs <= D**2 + 2 * eta**2 * noise(w_S))).verdict == "proved"


def test_a_written_proof_leaves_the_theorem_its_letters():
    plain = shape("SGD, strongly convex")
    proof = searched(plain)
    assert "The position $q$" in proof.latex()
    assert "The position $h$" in replace(proof, theorem=plain.replace(letters={"eta": "q"})).latex()


def test_the_proof_of_a_repair_does_not_prove_what_was_printed():
    pairs = [(each, bk.theorem(each.repairs)) for each in bk.theorems("papers") if each.repairs and each.proof]
    assert len(pairs) == 14
    assert [printed.id for repair, printed in pairs if bk.verify(repair.proof, printed).verdict != "open"] == []


def test_open_names_the_obligation_and_the_parameters():
    long_steps = shape("convex").replace(
        where=[eta <= 3 / alpha], claim=L_S(LAST) <= L_S(w(t)) - 0.1 * eta * grad_norm(w(t)) ** 2
    )
    with pytest.raises(Unproved, match=r"the conclusion has no solution at .*eta = "):
        searched(long_steps)


def test_what_is_out_of_reach_is_named():
    with pytest.raises(OutOfReach, match="the number 'c1'"):
        searched(shape("convex").replace(algorithm=bk.methods.Adam(eta), claim=E_A(gap(LAST)) <= D**2 / (eta * t)))
    with pytest.raises(OutOfReach, match="probabilities"):
        searched(bk.theorem("rcd-F.3"))


def test_a_sketch_gives_a_potential_lemmas_and_cases():
    theorem, a = shape("convex"), bk.unknown("a")
    potential = dist(w(k), w_S) ** 2 + a * (k - 1) * gap(w(k))
    proof = searched(theorem, potential=potential, uses=[L_S(w(j + 1)) <= L_S(w(j))], cases=[eta <= 1 / (2 * alpha)])
    assert proof.verdict == "proved"
    assert len(proof.certificate.body["negative"]["lemmas"]) == 2


def test_a_condition_on_a_sum_is_used_wherever_it_stands():
    total = Sum(eta[j] ** 2, (j, 1, t))
    claim = total * dist(LAST, w(1)) ** 2 <= dist(LAST, w(1)) ** 2
    assert searched(bk.Theorem("mine", algorithm=GD, where=[total <= 1, t >= 2], claim=claim)).verdict == "proved"


def test_a_lemma_of_a_sketch_is_proved_and_not_believed():
    with pytest.raises(Unproved, match="of the lemma"):
        searched(shape("convex"), uses=[L_S(w(1)) <= L_S(w_S)])


def test_a_lemma_that_was_proved_before_is_checked_under_the_new_conditions():
    falls = L_S(w(j + 1)) <= L_S(w(j))
    theorem = shape("convex").replace(claim=L_S(LAST) <= L_S(w(t)))
    assert searched(theorem, uses=[falls]).verdict == "proved"
    with pytest.raises(Unproved, match="of the lemma"):
        searched(theorem.replace(where=[eta <= 3 / alpha]), uses=[falls])


@pytest.mark.parametrize(
    "hints", [{"potential": "w"}, {"uses": [1]}, {"cases": eta <= 1}, {"potential": bk.unknown("a") ** 2 * D}]
)
def test_a_malformed_sketch_is_refused(hints):
    with pytest.raises(bk.InputError):
        bk.Sketch(**hints)


def _places(content):
    for key in content if isinstance(content, dict) else range(len(content)):
        yield content, key
        if isinstance(content[key], dict | list):
            yield from _places(content[key])


def test_a_damaged_certificate_is_refused_or_still_a_proof_and_never_crashes():
    theorem, rng = bk.theorem("rcd-2a-repaired"), random.Random(0)
    false = theorem.replace(claim=theorem.lhs <= 0)
    stored = Certificate.load(theorem.proof)
    junk = [
        None,
        7,
        [],
        {},
        "",
        "'word'",
        "w(1)",
        "1/0",
        "9**9**9",
        "(n + d + t)**9999",
        "__import__('os')",
        "Sum(1, 2)",
    ]
    junk += [
        "part('w', 'w')",
        "L_S(3)",
        "eta[eta]",
        "over(1, 2)",
        "(1, 2)",
        "sqrt(-1)",
        "x(1, 1)",
        "known(2)",
        "state('w')",
    ]
    for replacement in junk * 2:
        body = copy.deepcopy(stored.body)
        holder, key = rng.choice(list(_places(body)))
        holder[key] = replacement
        try:
            assert bk.verify(replace(stored, body=body), false).verdict == "open"
        except bk.InputError:
            continue


def test_forty_two_statements_have_a_stored_proof():
    """`pytest --boundkit` verifies each."""
    unproved = {each.id for each in bk.theorems("papers") if not each.witness and not each.proof}
    assert unproved == {"rcd-11", "rcd-F.3", "rcd-F.4", "rcd-F.4-repaired"}
    assert all(json.loads(each.proof.read_text())["at"] == {} for each in bk.theorems("papers") if each.proof)


@pytest.mark.slow
def test_an_audit_verifies_the_stored_proof_afresh():
    lemma = bk.theorem("vr-3.3")
    stale = lemma.replace(proof=bk.theorem("vr-3.4").proof)
    good, bad, none = bk.audit([lemma, stale, lemma.replace(id="copy")])
    assert [(each.proof and each.proof.verdict, each.expected) for each in (good, bad, none)] == [
        ("proved", True),
        ("open", False),
        (None, True),
    ]
    assert good.status == "no counterexample found"


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_a_proof_is_written_out_in_latex_that_compiles(tmp_path):
    proofs = [bk.verify(bk.theorem(each).proof) for each in ("vr-6.1", "vr-B.5", "rcd-2a-repaired")]
    texts = [each.latex() for each in (*proofs, searched(shape("proximal")))]
    assert all(r"\textbf{Lemma 1.}" in each and "smoothness: $" in each and "What remains" in each for each in texts)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}\raggedright "
    (tmp_path / "proof.tex").write_text(preamble + r"\newpage ".join(texts) + r"\end{document}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "proof.tex"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-1500:]
