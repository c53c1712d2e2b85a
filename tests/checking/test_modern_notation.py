"""Noise, infima, minima over a run, named state, means over the examples, and assumptions about the sample."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import boundkit as bk
from boundkit.losses import GemanMcClure, Hinge, Huber, LeastSquares, Logistic
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    E,
    Eq,
    L,
    L_inf,
    Sum,
    alpha,
    average,
    dist,
    eta,
    grad,
    grad_norm,
    i,
    inner,
    k,
    least,
    loss,
    mean,
    mu,
    n,
    named,
    neighbour,
    noise,
    norm,
    sigma,
    sqrt,
    state,
    t,
    u,
    w,
    w_S,
)  # fmt: skip
from boundkit.notation.printing import latex, text

# The losses are w²/2 and (2w − 2)²/2, with the gradients w and 4w − 4. Their mean is least at 4/5, and is 1/5 there.
PAIR = bk.Problem([[1], [2]], [0, 2], LeastSquares())
table, y = state("table"), state("y")


class Counting(bk.Method):
    """Descent whose state also holds its last iterate, and the sum of its losses."""

    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, y=w, total=0)

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w), y=s.w, total=s.total + f.value(s.w))


def check(claim, problem=PAIR, at=None, method=None, assumes=(), where=(), **how):
    theorem = bk.Theorem("mine", algorithm=method, assumes=assumes, where=where, claim=claim)
    how = how if claim.has(E) else {"sample": range(problem.size), **how}
    return bk.check(theorem, problem, at, workers=1, **how)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("measured", "method", "expected"),
    [
        (noise(w(1)), None, 4),
        (noise(w_S), None, 0.64),
        (L_inf, None, 0.2),
        (mean(loss(w_S, i) ** 2), None, (0.32**2 + 0.08**2) / 2),
        (mean(inner(grad(w(1) + w_S, i), w_S) ** 2 + L_inf), None, 0.64**2 + 0.2),
        # With the step 1, the iterates are 0, 2, −1 and 7/2, and their risks 1, 2, 17/4 and 149/16.
        (least(L_S(w(k)), (k, 2, 4)), bk.GD(1), 2),
        (least(norm(w(k) + w_S) + k, (k, 2, 4)), bk.GD(1), 3.2),
        (Sum(noise(w(k)), (k, 1, 2)), bk.GD(1), 4 + 1),
        (least(1 / k, (k, 1, 4)) * L_inf, None, 0.05),
        (norm(y(3)) + state("total")(3), Counting(1), 2 + 3),
        (Sum(state("total")(k) * norm(y(k) + w(k)), (k, 2, 3)), Counting(1), 1 * 2 + 3 * 1),
        (norm(average(y(k), (k, 1, 4))), Counting(1), 0.25),
        # SAGA's table starts at (0, −4), and its first step leads to 2 whatever is drawn.
        (E_A(mean(norm(table(1)[i]) ** 2)), bk.SAGA(1), 8),
        (E_A(mean(dist(table(2)[i], grad(w(2), i)) ** 2)), bk.SAGA(1), (2**2 + 8**2) / 2),
        (E_A(Sum(mean(dist(table(k)[i], grad(w(k), i)) ** 2), (k, 1, 2))), bk.SAGA(1), 34),
        # One step of SGD leads to 0 or to 4, where the risks are 1 and 13.
        (least(E_A(L_S(w(k))) / k**3, (k, 1, 2)), bk.SGD(1), 7 / 8),
        (E_A(least(L_S(w(k)) / k**3, (k, 1, 2))), bk.SGD(1), (1 / 8 + 1) / 2),
        # Half of the samples of two hold both rows. The others have no noise, and the infimum 0.
        (E(noise(w(1)) + L_inf), None, 2.1),
        # The second step renews a row at 2: the table is then (2, −4) or (0, 4).
        (E_A(mean(norm(table(3)[i]) ** 2)), bk.SAGA(1), 9),
    ],
    ids=str,
)
def test_values_by_hand(measured, method, expected, exact):
    result = check(measured <= 99, at={"n": 2}, method=method, exact=exact)
    assert result.verdict == "holds"
    assert result.lhs.low - 1e-9 <= expected <= result.lhs.high + 1e-9
    assert result.lhs.value == pytest.approx(expected, rel=1e-12 if exact else 0.1)


@pytest.mark.parametrize("exact", [True, False])
def test_an_infimum_need_not_be_attained(exact):
    result = check(L_S(w(1)) - L_inf <= 1, bk.Problem([[1]], [1], Logistic()), exact=exact)
    assert result.lhs.value == pytest.approx(math.log(2))


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("in_the_step", [True, False])
def test_a_step_may_mention_the_start(in_the_step, exact):
    """The step is 2/5, and leads from 0 to 4/5."""
    step = named("D", dist(w(1), w_S)) / sqrt(t)
    method, where = (bk.GD(step), []) if in_the_step else (bk.GD(eta), [Eq(eta, step)])
    result = check(norm(w(2)) <= t, at={"t": 4}, method=method, where=where, exact=exact)
    assert result.lhs.value == pytest.approx(0.8)


def test_a_drawn_sample_is_the_one_that_the_conditions_measure():
    theorem = bk.Theorem("mine", where=[Eq(eta, noise(w(1))), n >= 9], claim=noise(w(1)) <= eta)
    result = bk.check(theorem, PAIR)
    assert (result.verdict, result.ratio, len(result.sample)) == ("holds", 1, 9)


@pytest.mark.parametrize(
    ("claim", "changes", "words"),
    [
        (lambda: loss(w(1), i) <= 1, {}, "inside mean"),
        (lambda: mean(loss(w(1), k)) <= 1, {}, "always called i"),
        (lambda: mean(i * loss(w(1), i)) <= 1, {}, "i only as in"),
        (lambda: norm(mean(grad(w(1), i))) <= 1, {}, "is a point, and a number"),
        (lambda: mean(Sum(loss(w(k), i), (k, 1, t))) <= 1, {}, "Put the mean inside"),
        (lambda: least(w(k), (k, 1, t)) <= 1, {}, "compares points"),
        (lambda: least(L(w(k))) <= 1, {}, "needs index ranges"),
        (lambda: norm(state("yy")(t)) <= 1, {}, "Did you mean 'y'"),
        (lambda: norm(state("total")(t)) <= 1, {}, "is a number"),
        (lambda: mean(norm(y(t)[i])) <= 1, {}, "Leave out"),
        (lambda: E_A(norm(table(t))) <= 1, {"algorithm": bk.SAGA(eta)}, "Take its rows"),
        (lambda: E(L(w(t))) <= 1, {"where": [eta <= dist(w(1), w_S)]}, "draw afresh"),
        (lambda: L(w(t)) <= 1, {"algorithm": bk.GD(L_S(w(2)))}, "the run"),
        (lambda: E(L(w(t))) <= L_inf, {}, "outside any expectation"),
    ],
)
def test_a_malformed_claim_is_told_what_to_write(claim, changes, words):
    with pytest.raises(bk.InputError, match=words):
        bk.Theorem("mine", **{"algorithm": Counting(eta), "claim": claim(), **changes})


def test_the_least_of_nothing_is_inapplicable():
    for claim in (least(L_S(w(k)), (k, 2, t)) <= 1, least(E_A(L_S(w(k))), (k, 2, t)) <= 1):
        assert "least of no numbers" in check(claim, at={"t": 1}, method=bk.GD(eta)).reason


@pytest.mark.parametrize(
    ("formula", "typed", "typeset"),
    [
        (noise(w_S) - L_inf, "noise(w_S) - L_inf", r"\sigma_S^2(\mathbf{w}_S) - L_S^{\inf}"),
        (least(L(y(k)), (k, 1, t)), 'least(L(state("y")(k)), (k, 1, t))', r"\min_{1 \le k \le t} L(\mathbf{y}_k)"),
        (mean(loss(u, i)), "mean(loss(u, i))", r"\frac{1}{n} \sum_{i=1}^n \ell_i(\mathbf{u})"),
        (table(t)[i] + grad(u, i), None, r"\nabla \ell_i(\mathbf{u}) + \mathrm{table}_t[i]"),
    ],
    ids=str,
)
def test_printing(formula, typed, typeset):
    assert text(formula) == (typed or 'grad(u, i) + state("table")(t)[i]')
    assert latex(formula) == typeset
    assert pickle.loads(pickle.dumps(formula)) == formula


def test_evaluate_names_them_and_takes_them_from_a_problem():
    bound = noise(w_S) + L_inf + least(L_S(w(k)), (k, 1, t)) * least(1 / k, (k, 1, t))
    theorem = bk.Theorem("mine", algorithm=bk.GD(eta), claim=L_S(w(t)) <= bound)
    given = {"least(L_S(w(k)), (k, 1, t))": 8}
    assert bk.evaluate(theorem, t=4, L_inf=1, **given, **{"noise(w_S)": 2}) == 5
    assert bk.evaluate(theorem, PAIR, n=2, t=np.array([2, 4]), **given) == pytest.approx([4.84, 2.84])


class FewZeros(bk.Constant):
    words = "taken on a sample with at most {} copies of row 0"

    def derive_on(self, problem, sample):
        return sample.count(0) + 1


class Mixed(bk.Assumption):
    words = "taken on a sample of several rows"

    def holds_on(self, problem, sample):
        return len(set(sample)) > 1


class TestAssumptions:
    @pytest.mark.parametrize(
        ("assumption", "given", "every"),
        [
            (bk.Smooth(alpha), 4, 4),
            (bk.Smooth(alpha, of="risk"), 2.5, 4),
            (bk.StronglyConvex(mu, of="risk"), 2.5, 1),
            (bk.PolyakLojasiewicz(mu), 2.5, 1),
            (FewZeros(bk.Parameter("B")), 2, 3),
        ],
        ids=str,
    )
    def test_a_constant_is_of_the_given_sample_or_of_every_one(self, assumption, given, every):
        name = assumption.symbol.name
        for measured, expected in ((L_S(w(1)), given), (E(L_S(w(1))), every), (E_A(L_S(neighbour(w_S))), every)):
            result = check(measured <= assumption.symbol, at={"n": 2}, assumes=[assumption])
            assert float(result.at[name]) == pytest.approx(expected)
        theorem = bk.Theorem("mine", assumes=[assumption], claim=L_S(w(1)) <= assumption.symbol)
        assert bk.evaluate(theorem, PAIR, n=2) == pytest.approx(given)

    def test_a_given_constant_must_be_valid_on_the_sample(self):
        verdicts = [check(L_inf <= alpha, at={"alpha": each}, assumes=[bk.Smooth(alpha, of="risk")]) for each in (2, 3)]
        assert [each.verdict for each in verdicts] == ["inapplicable", "holds"]

    @pytest.mark.parametrize(
        ("assumption", "meets", "fails"),
        [
            (bk.Quadratic(), PAIR, bk.Problem([[1]], [0], Huber(1))),
            (bk.Interpolating(), bk.Problem([[1], [2]], [1, 2], LeastSquares()), PAIR),
            (bk.BoundedVariance(sigma), bk.Problem([[1], [1]], [1, 2], LeastSquares()), PAIR),
            (bk.Convex(of="risk"), PAIR, bk.Problem([[1]], [0], GemanMcClure())),
            (Mixed(), PAIR, bk.Problem([[1]], [0], LeastSquares())),
        ],
        ids=str,
    )
    def test_each_tells_problems_apart(self, assumption, meets, fails):
        found = [check(L_S(w(1)) <= 9, each, assumes=[assumption]).verdict for each in (meets, fails)]
        assert found == ["holds", "inapplicable"]

    def test_an_own_assumption_is_tested_on_every_sample_or_not_at_all(self):
        assert "on some sample" in check(E(L_S(w(1))) <= 9, at={"n": 3}, assumes=[Mixed()]).reason
        assert "more than 5,000" in check(E(L_S(w(1))) <= 9, at={"n": 9000}, assumes=[Mixed()]).reason

    def test_a_regulariser_needs_composite(self):
        """With |w|/2, the minimiser is 3/5."""
        lasso = PAIR.replace(regulariser=bk.regularisers.L1(0.5))
        assert "Composite" in check(L_inf <= 1, lasso).reason
        assert check(L_inf <= 1, lasso, assumes=[bk.Composite()]).lhs.fraction == str(Fraction(11, 20))

    def test_of_is_checked(self):
        with pytest.raises(bk.InputError, match='"example" or "risk"'):
            bk.Convex(of="sample")
        assert bk.Smooth(alpha) != bk.Smooth(alpha, of="risk")


D, gap = dist(w(1), w_S), L_S(w(t + 1)) - L_inf
CONVEX, SMOOTH, STRONG = bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu)
RISK_SMOOTH = bk.Smooth(alpha, of="risk")
ROWS, TARGETS = [[1, 0], [0.6, 0.8], [0.5, 0.25]], [1, -1, 1]
RIDGE = bk.Problem(ROWS, TARGETS, LeastSquares(), ridge=0.5, start=[3, -2])


def lyapunov(time):
    return dist(w(time), w_S) ** 2 + 4 * n * eta**2 * mean(dist(table(time)[i], grad(w_S, i)) ** 2)


# Each is true as it stands, and false with its bound divided by the last number.
LITERATURE = {
    "FISTA": (
        bk.methods.FISTA(1 / alpha), [bk.Composite(), bk.Convex(of="risk"), RISK_SMOOTH], [],
        gap <= 2 * alpha * D**2 / (t + 1) ** 2, RIDGE.replace(ridge=0, regulariser=bk.regularisers.L1(0.1)), 10**4,
    ),
    "subgradient": (
        bk.GD(D / (G2 * sqrt(t))), [CONVEX, bk.Lipschitz(G2)], [],
        least(L_S(w(k)), (k, 1, t)) - L_inf <= D * G2 / sqrt(t), bk.Problem(ROWS, TARGETS, Hinge()), 100,
    ),
    "noise at the optimum": (
        bk.SGD(eta), [STRONG, SMOOTH], [eta <= 1 / (2 * alpha)],
        E_A(dist(w(t + 1), w_S) ** 2) <= (1 - eta * mu) ** t * D**2 + 2 * eta * noise(w_S) / mu, RIDGE, 100,
    ),
    "nonconvex": (
        bk.SGD(eta), [RISK_SMOOTH, bk.BoundedVariance(sigma)], [eta <= 1 / alpha],
        least(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) <= 2 * (L_S(w(1)) - L_inf) / (eta * t) + eta * alpha * sigma**2,
        bk.Problem(ROWS, TARGETS, GemanMcClure()), 10**4,
    ),
    "Polyak-Łojasiewicz": (
        bk.GD(1 / alpha), [RISK_SMOOTH, bk.PolyakLojasiewicz(mu)], [],
        gap <= (1 - mu / alpha) ** t * (L_S(w(1)) - L_inf), RIDGE.replace(ridge=0), 10**4,
    ),
    "reshuffling": (
        bk.methods.ReshuffledSGD(eta), [STRONG, SMOOTH], [eta <= 1 / alpha],
        E_A(dist(w(n * t + 1), w_S) ** 2) <= (1 - eta * mu) ** (n * t) * D**2
        + eta**2 * alpha * n * noise(w_S) / (2 * mu),
        RIDGE, 100,
    ),
    "Lyapunov": (
        bk.SAGA(eta), [STRONG, SMOOTH], [eta <= 1 / (6 * alpha)],
        E_A(lyapunov(t + 1)) <= (1 - bk.notation.Min(eta * mu, 1 / (2 * n))) * E_A(lyapunov(t)), RIDGE, 2,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LITERATURE)
def test_a_result_of_the_literature_holds_as_printed_and_a_much_smaller_bound_does_not(name):
    method, assumes, where, claim, problem, factor = LITERATURE[name]
    for bound, verdict in ((claim.rhs, "holds"), (claim.rhs / factor, "violated")):
        result = check(claim.lhs <= bound, problem, {"t": 2}, method, assumes, where, exact=True)
        assert result.verdict == verdict, str(result)
