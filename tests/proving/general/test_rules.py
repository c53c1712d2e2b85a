"""Each side condition is all that stands between the checker and a false claim.

A case builds a theorem and a certificate twice. With `ok` the condition holds, and the certificate is accepted. Without
it nothing else changes: the checker refuses for that reason, and the exact engine shows that the claim is false.
"""

from dataclasses import replace
from functools import cache

import pytest

import boundkit as bk
from boundkit.notation import *  # noqa: F403
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.general.language import write
from boundkit.trusted.general.rules import RULES

# ruff: noqa: F405
CONVEX, SMOOTH, SIGN = bk.Convex(), bk.Smooth(alpha), bk.Nonnegative()
TANGENT = L_S(u) - L_S(v) - inner(grad(v), u - v)
SLOPES, APART = dist(grad(u), grad(v)) ** 2, dist(u, v) ** 2
CASES = {}


def case(reason):
    def register(build):
        CASES[build.__name__] = build, reason
        return build

    return register


def use(rule, *of, times="1", **more):
    return {"rule": rule, "of": list(of), **({} if times is None else {"times": times}), **more}


def derivation(*uses, origins=(), coupled=False):
    return {"origins": list(origins), "coupled": coupled, "uses": list(uses)}


def lemma(small, large, by, *derivations, ranges=()):
    return {"for": list(ranges), "small": small, "large": large, "by": by, "derivations": list(derivations)}


def proof(*uses, lemmas=(), origins=(), coupled=False, **arrangement):
    conclusion = [derivation(*uses, origins=origins, coupled=coupled)]
    return {
        "order": [],
        "ignored": [],
        "derived": [],
        "roots": [],
        "lemmas": list(lemmas),
        "conclusion": conclusion,
    } | arrangement


def theorem(claim, *assumes, method=None, where=()):
    return bk.Theorem("case", algorithm=method, assumes=[each for each in assumes if each], where=where, claim=claim)


@cache
def problem(name):
    squares, huber = bk.losses.LeastSquares(), bk.losses.Huber(1)
    return {
        "bowl": lambda: bk.Problem([[1]], [0], squares, start=[1]),
        "boxed": lambda: bk.Problem([[1]], [0], squares, start=[1], box=(-1, 1)),
        "valley": lambda: bk.Problem([[1, 1]], [0], squares, start=[1, 1], box=(-1, 1)),
        "narrow": lambda: bk.Problem([[1, 1], [1, 0.9]], [0, 0], squares),
        "ramp": lambda: bk.Problem([[1, 1]], [0], huber),
        "dome": lambda: bk.Problem([[1, 1]], [0], bk.losses.Formula("-r**2/2"), start=[1, 1]),
        "kink": lambda: bk.Problem([[1], [2]], [1, 0], bk.losses.Absolute()),
        "three": lambda: bk.Problem([[1], [1], [1]], [2, 0, -2], squares),
        "mild": lambda: bk.Problem([[1], [1], [1]], [2, 0, -2], huber),
    }[name]()


def on(name, sample=(0,), ghost=None, **at):
    return {"problem": problem(name), "at": at, "sample": sample, "ghost": ghost}


DIAGONAL = {"u": [1, 1], "v": [0, 0]}


@case("a nonnegative loss")
def nonnegative(ok):
    return theorem(L_S(u) >= 0, ok and SIGN), proof(use("nonnegative", "'sample'", "u")), on("dome", u=[1, 1])


@case("a convex loss")
def convex(ok):
    return theorem(TANGENT >= 0, ok and CONVEX), proof(use("convex", "'sample'", "u", "v")), on("dome", **DIAGONAL)


@case("StronglyConvex")
def strongly_convex(ok):
    curved = bk.StronglyConvex(mu) if ok else bk.CoordinateStronglyConvex(mu)
    steps = proof(use("strongly_convex", "'sample'", "u", "v", "mu"))
    return theorem(mu / 2 * APART <= TANGENT, curved), steps, on("valley", u=[1, -1], v=[0, 0])


@case("StronglyConvex")
def quadratic_growth(ok):
    curved = bk.StronglyConvex(mu) if ok else bk.CoordinateStronglyConvex(mu)
    claim = mu / 2 * dist(u, w_S) ** 2 <= L_S(u) - L_S(w_S)
    return theorem(claim, curved), proof(use("quadratic_growth", "u", "mu")), on("valley", u=[1, -1])


def _smooth(ok, rule, claim, name):
    smooth = SMOOTH if ok else bk.CoordinateSmooth(alpha)
    return theorem(claim, smooth), proof(use(rule, "'sample'", "u", "v", "alpha")), on(name, **DIAGONAL)


@case("Smooth")
def smooth_above(ok):
    return _smooth(ok, "smooth_above", alpha / 2 * APART >= TANGENT, "valley")


@case("Smooth")
def smooth_below(ok):
    return _smooth(ok, "smooth_below", alpha / 2 * APART >= -TANGENT, "dome")


@case("Smooth")
def smooth_gradient(ok):
    return _smooth(ok, "smooth_gradient", alpha**2 * APART >= SLOPES, "valley")


@case("Smooth")
def what_the_risk_has_an_example_need_not(ok):
    claim = mean(dist(grad(u, i), grad(v, i)) ** 2) <= alpha**2 * APART
    steps = proof(use("smooth_gradient", "'all'", "u", "v", "alpha"))
    uneven = {
        "problem": bk.Problem([[1], [0]], [0, 0], bk.losses.LeastSquares()),
        "at": {"u": [1], "v": [0]},
        "sample": [0, 1],
    }
    return theorem(claim, bk.Smooth(alpha, of="example" if ok else "risk")), steps, uneven


@case("a move along one coordinate")
def smooth_coordinate(ok):
    claim = E_A(L_S(w(2)) - L_S(w(1)) - inner(grad(w(1)), w(2) - w(1)) - alpha_coord / 2 * dist(w(2), w(1)) ** 2) <= 0
    steps = proof(use("smooth_coordinate", "'sample'", "w(2)", "w(1)", "alpha_coord"))
    return theorem(claim, bk.CoordinateSmooth(alpha_coord), method=(bk.RCD if ok else bk.GD)(1)), steps, on("valley")


@case("a convex loss")
def convex_smooth(ok):
    steps = proof(use("convex_smooth", "'sample'", "u", "v", "alpha"))
    return theorem(SLOPES / (2 * alpha) <= TANGENT, SMOOTH, ok and CONVEX), steps, on("dome", **DIAGONAL)


@case("StronglyConvex")
def strongly_convex_smooth(ok):
    claim = dist(grad(u) - grad(v), mu * (u - v)) ** 2 / 2 <= (alpha - mu) * (TANGENT - mu / 2 * APART)
    curved = bk.StronglyConvex(mu) if ok else bk.CoordinateStronglyConvex(mu)
    steps = proof(use("strongly_convex_smooth", "'sample'", "u", "v", "alpha", "mu"))
    return theorem(claim, SMOOTH, curved), steps, on("valley", u=[1, -1], v=[0, 0])


@case("sum of squares")
def the_gradient_vanishes_at_a_smooth_minimum(ok):
    return theorem(grad_norm(w_S) ** 2 <= 0, ok and SMOOTH), proof(), on("kink", (0, 1))


@case("No subgradient")
def proximal(ok):
    claim = L_S(w_S) - mean(loss(w_S, i)) <= L_S(u) - mean(loss(u, i)) + inner(grad(w_S), u - w_S)
    return theorem(claim, bk.Composite(), ok and SMOOTH), proof(use("proximal", "u", "w_S")), on("kink", (0, 1), u=[1])


@case("a point of the run")
def gradient_square(ok):
    """On a box, strong convexity and a bound on the gradient go together, but not far outside it."""
    c = 1 if ok else 10
    curved = [use("strongly_convex", "'sample'", f"{c}*{a}", f"{c}*{b}", "mu", times="2*mu") for a, b in ("uv", "vu")]
    bounded = [use("gradient_square", "'sample'", f"{c}*{a}", "G2", times="2") for a in "uv"]
    statement = theorem((c * mu) ** 2 * APART <= 4 * G2**2, bk.StronglyConvex(mu), bk.Lipschitz(G2))
    return statement, proof(*curved, *bounded), on("boxed", None, u=[1], v=[-1])


@case("a point of the run")
def the_box_holds_the_run_only_as_far_as_the_claim_looks(ok):
    """The same between w_1 and w_2, which is a step of 10 away."""
    first, second = "w(1)", "w(2)"
    curved = [
        use("strongly_convex", "'sample'", *each, "mu", times="2*mu") for each in ((first, second), (second, first))
    ]
    bounded = [use("gradient_square", "'sample'", each, "G2", times="2") for each in (first, second)]
    move = dist(w(2), w(1)) ** 2 if ok else 100 * grad_norm(w(1)) ** 2
    statement = theorem(mu**2 * move <= 4 * G2**2, bk.StronglyConvex(mu), bk.Lipschitz(G2), method=bk.GD(10))
    return statement, proof(*curved, *bounded), on("boxed")


@case("Lipschitz")
def gradient_length(ok):
    bound = (bk.Lipschitz if ok else bk.CoordinateLipschitz)(G2)
    return (
        theorem(grad_norm(u) <= G2, bound),
        proof(use("gradient_length", "'sample'", "u", "G2")),
        on("ramp", u=[5, 5]),
    )


@case("Lipschitz")
def value_change(ok):
    statement = theorem(L_S(u) - L_S(v) <= G2 * dist(u, v), (bk.Lipschitz if ok else bk.CoordinateLipschitz)(G2))
    return statement, proof(use("value_change", "'sample'", "u", "v", "G2")), on("ramp", u=[9, 9], v=[1, 1])


PARTIALS = Sum(norm(along(grad(u), j)), (j, 1, d))


@case("CoordinateLipschitz")
def coordinate_length(ok):
    statement = theorem(d * G2 >= PARTIALS, (bk.CoordinateLipschitz if ok else bk.Smooth)(G2))
    return statement, proof(use("coordinate_length", "'sample'", "u", "G2", times="d")), on("bowl", u=[5])


@case("LipschitzL1")
def mean_coordinate_length(ok):
    statement = theorem(PARTIALS <= G1, (bk.LipschitzL1 if ok else bk.Lipschitz)(G1))
    return statement, proof(use("mean_coordinate_length", "'sample'", "u", "G1", times="d")), on("ramp", u=[5, 5])


@case("Bounded")
def bounded(ok):
    statement = theorem(norm(w(1)) ** 2 <= R**2, (bk.Bounded if ok else bk.CoordinateBounded)(R), method=bk.GD(1))
    return statement, proof(use("bounded", "w(1)", "R")), on("valley")


@case("BoundedVariance")
def variance(ok):
    statement = theorem(noise(u) <= sigma**2, (bk.BoundedVariance if ok else bk.Smooth)(sigma))
    return statement, proof(use("variance", "u", "sigma")), on("three", (0, 2), u=[0])


@case("PolyakLojasiewicz")
def polyak_lojasiewicz(ok):
    dominated = (bk.PolyakLojasiewicz if ok else bk.CoordinateStronglyConvex)(mu)
    statement = theorem(2 * mu * (L_S(u) - L_inf) <= grad_norm(u) ** 2, dominated)
    return statement, proof(use("polyak_lojasiewicz", "u", "mu")), on("narrow", (0, 1), u=[1, -1.05])


@case("μ − α")
def constant_risk(ok):
    statement = theorem(L_S(u) <= L_inf, SMOOTH, bk.PolyakLojasiewicz(mu), where=[mu > alpha if ok else mu >= alpha])
    return statement, proof(use("constant_risk", "u", "alpha", "mu", times="-1")), on("bowl", u=[1])


RISKS = Sum(L_S(w(k)), (k, 1, t))


@case("a convex loss")
def jensen(ok):
    statement = theorem(L_S(average(w(k), (k, 1, t))) <= RISKS / t, ok and CONVEX, method=bk.GD(1))
    return statement, proof(use("jensen", "L_S(average(w(k), (k, 1, t)))")), on("dome", t=2)


@case("add up to 1")
def jensen_needs_a_mean(ok):
    c = 1 if ok else 2
    statement = theorem(L_S(c * Sum(w(k), (k, 1, t)) / t) <= c * RISKS / t, CONVEX, method=bk.GD(1))
    return statement, proof(use("jensen", f"L_S({c}*Sum(w(k), (k, 1, t))/t)")), on("bowl", t=1)


@case("a weight")
def least_below_mean(ok):
    sign, smallest = 1 if ok else -1, least(L_S(w(k)), (k, 1, t))
    steps = proof(use("least_below_mean", "least(L_S(w(k)), (k, 1, t))", str(sign)))
    return theorem(sign * t * smallest <= sign * RISKS, method=bk.GD(1)), steps, on("bowl", t=2)


def _own_gradients(times):
    """‖∇ℓ‖² ≤ 2αℓ at the start, for z_i and for z_i′."""
    for name, function in (("'replaced'", "'example'"), ("'twin'", "'twin'")):
        trial = f"w(1) - slope({function}, w(1))/alpha"
        yield use("smooth_above", name, trial, "w(1)", "alpha", times=times)
        yield use("nonnegative", name, trial, times=times)


def _one_index(ok, *rules):
    other = neighbour(w(2)) if ok else neighbour(w(2), i)
    claim = E_A(dist(w(2), other) ** 2) * n**2 <= 4 * alpha * (L_S(w(1)) + L_ghost(w(1)))
    steps = proof(*(use(each, "w(1)", times="-4*alpha") for each in rules), *_own_gradients("4*alpha"), coupled=True)
    return theorem(claim, SIGN, SMOOTH, method=bk.GD(1)), steps, on("three", (0, 1), (2, 1), **({} if ok else {"i": 1}))


@case("uniform_index")
def uniform_index(ok):
    return _one_index(ok, "uniform_index", "uniform_replacement")


@case("uniform_replacement")
def uniform_replacement(ok):
    return _one_index(ok, "uniform_replacement", "uniform_index")


def _drawn_sample(ok, order):
    mean_of = E if ok else E_A
    claim = mean_of(dist(w(2), neighbour(w(2))) ** 2) * n**2 <= 4 * alpha * mean_of(L_S(w(1)))
    uses = [use("exchange", "w(1)", times="-2*alpha"), use("alike_gradients", "w(1)", times="2")][::order]
    steps = proof(*uses, use("uniform_index", "w(1)", times="-4*alpha"), *_own_gradients("2*alpha"), coupled=True)
    return theorem(claim, SIGN, SMOOTH, method=bk.GD(1)), steps, on("three", (0,), (2,))


@case("exchange")
def exchange(ok):
    return _drawn_sample(ok, 1)


@case("alike_gradients")
def alike_gradients(ok):
    return _drawn_sample(ok, -1)


@case("an expectation over the sample")
def fresh_ghost(ok):
    statement = theorem((E if ok else E_A)(L(w(2)) - L_ghost(w(2))) <= 0, method=bk.GD(1))
    return statement, proof(use("fresh_ghost", "w(2)")), on("three", (0,), (0,))


@case("an expectation over the sample")
def fresh_example(ok):
    claim = (E if ok else E_A)(L(w(2)) - L_S(w(2)) - G2 * dist(w(2), neighbour(w(2)))) <= 0
    change = use("value_change", "'replaced'", "neighbour(w(2))", "w(2)", "G2")
    steps = proof(use("fresh_example", "w(2)"), use("uniform_index", "w(2)", times="-1"), change, coupled=True)
    return theorem(claim, bk.Lipschitz(G2), method=bk.GD(1)), steps, on("mild", (0,), (0,))


@case("w(1) or w_star")
def fixed_point(ok):
    at = 1 if ok else 2
    statement = theorem(E(L(w(at)) - L_S(w(at))) <= 0, method=bk.GD(1))
    return statement, proof(use("fixed_point", f"w({at})")), on("three", None, n=1)


@case("a point of the run on S")
def a_neighbour_is_not_independent_of_the_ghost(ok):
    point = w(2) if ok else neighbour(w(2))
    statement = theorem(E(L(point) - L_ghost(point)) <= 0, method=bk.GD(1))
    return (
        statement,
        proof(use("fresh_ghost", "w(2)" if ok else "neighbour(w(2))"), coupled=True),
        on("three", None, n=1),
    )


@case("nonnegative")
def exponential(ok):
    c = 1 if ok else 2
    steps = proof(use("exponential", f"1 + {c}/t", "t", "1"))
    return theorem((1 + c / t) ** t <= e), steps, on("bowl", None, t=1)


@case("one value before the run")
def known_at_start(ok):
    """A random distance is not one number: the mean of its square is above the square of its mean."""
    at, length = (1, dist(w(1), w_S)) if ok else (2, E_A(dist(w(2), w_S)))
    statement = theorem(E_A(dist(w(at), w_S) ** 2) <= length**2, method=bk.SGD(1))
    return statement, proof(use("known_at_start", f"dist(w({at}), w_S)", times="0")), on("three", (0, 0, 1))


def _signed(ok, rule, of, number):
    sign = 1 if ok else -1
    return theorem(sign * number >= 0), proof(use(rule, *of, times=str(sign))), on("bowl", None, u=[1], v=[-1])


@case("its weight")
def triangle(ok):
    return _signed(ok, "triangle", "uv", norm(u) + norm(v) - norm(u + v))


@case("its weight")
def triangle_of(ok):
    sign, a, b = 1 if ok else -1, grad(u, i), grad(v, i)
    steps = proof(use("triangle_of", "'all'", "slope('example', u)", "slope('example', v)", times=str(sign)))
    return theorem(sign * mean(norm(a) + norm(b) - norm(a + b)) >= 0), steps, on("bowl", u=[1], v=[-1])


@case("its weight")
def length(ok):
    return _signed(ok, "length", ["u - v"], dist(u, v))


@case("its weight")
def square(ok):
    return _signed(ok, "square", ["u - v"], APART)


@case("its weight")
def square_of(ok):
    sign = 1 if ok else -1
    steps = proof(use("square_of", "'all'", "slope('example', u)", times=str(sign)))
    return theorem(sign * mean(norm(grad(u, i)) ** 2) >= 0), steps, on("bowl", u=[3])


def _falls(ahead, last, at):
    """L_S(w(s + 1)) ≤ L_S(w(1)), from the hypothesis alone."""
    step = derivation(use("hypothesis", ahead))
    steps = lemma("L_S(w(s + 1))", "L_S(w(1))", "induction", derivation(), step, ranges=[["s", "0", last]])
    return theorem(L_S(w(t + 1)) <= L_S(w(1)), method=bk.GD(3)), proof(use("lemma", "1", at), lemmas=[steps])


@case("distance to the present index")
def the_hypothesis_is_about_earlier_steps(ok):
    statement, steps = _falls("s + 1", "t", "t")
    return (
        (statement.replace(algorithm=bk.GD(0)), _falls("s", "t", "t")[1], None)
        if ok
        else (statement, steps, on("bowl", t=1))
    )


@case("in the range")
def a_lemma_is_cited_within_its_range(ok):
    statement, steps = _falls("s", "0", "0" if ok else "t")
    return statement.replace(claim=L_S(w(1)) <= L_S(w(1)) + 1) if ok else statement, steps, on("bowl", t=1)


@case("known before the draws")
def squares_compare_lengths_only_given_the_past(ok):
    """With x = ‖w_2 − w_1‖, the root of E x² may be above E x."""
    move, gradient = "dist(w(2), w(1))", "norm(grad(w(1)))"
    steps = lemma(*((move, gradient) if ok else (gradient, f"sqrt(d)*{move}")), "squares", derivation())
    moved, whole = E_A(dist(w(2), w(1))), norm(grad(w(1)))
    statement = theorem(moved <= whole if ok else whole <= sqrt(d) * moved, method=bk.RCD(1))
    one_axis = {"problem": bk.Problem([[1, 0]], [1], bk.losses.LeastSquares()), "sample": [0]}
    return statement, proof(use("lemma", "1"), lemmas=[steps], roots=[["d", "d"]]), one_axis


@case("may depend on its draws")
def a_computed_step_meets_no_later_state(ok):
    """The noise of a step is orthogonal to the state before it, and not to a later one."""
    other = w(t) if ok else w(2 * t)
    statement = theorem(E_A(inner(w(t + 1) - w(t) + grad(w(t)), other)) <= 0, method=bk.SGD(1))
    return statement, proof(origins=["t - 1"]), on("three", (0, 2), t=1)


@case("constant that remains")
def a_condition_on_every_step_ends_with_the_run(ok):
    statement = theorem(eta[t if ok else t + 1] <= 1, method=bk.GD(eta), where=[eta[j] <= 1])
    return statement, proof(), on("bowl", t=1, eta=[1, 2])


@case("sum of squares")
def a_step_that_the_claim_does_not_name_may_vary(ok):
    """With a constant step, both vectors would be 0."""
    moves = (w(2) - w(1) + eta[1] * grad(w(1))) if ok else (w(3) - w(2) + eta[1] * grad(w(2)))
    return theorem(norm(moves) ** 2 <= 0, method=bk.GD(eta)), proof(), on("bowl", eta=[0.5, 2])


@case("derived condition")
def a_derived_condition_is_shown(ok):
    statement = theorem(eta * norm(u) ** 2 <= norm(u) ** 2, where=[eta <= (1 if ok else 2)])
    return statement, proof(derived=[["1 - eta", False]]), on("bowl", None, eta=2, u=[1])


@case("the conclusion, where")
def both_cases_are_proved(ok):
    statement = theorem(eta * norm(u) ** 2 <= (Max(1, eta) if ok else 1) * norm(u) ** 2)
    return statement, {"split": "1 - eta", "nonnegative": proof(), "negative": proof()}, on("bowl", None, eta=2, u=[1])


@case("whole of the smaller side")
def worst_cases_do_not_add_up(ok):
    move = inner(w(2) - w(1), u)
    claim = worst(move - inner(u, w(2)) + inner(u, w(1))) <= 0 if ok else worst(move) + worst(-move) <= 0
    return theorem(claim, method=bk.RCD(1)), proof(), on("valley", u=[1, 0])


def _by_mean_square(small, large):
    return proof(use("lemma", "1"), lemmas=[lemma(small, large, "mean square", derivation())])


@case("the bound -1")
def a_bound_on_a_square_gives_only_the_positive_root(ok):
    bound = 1 if ok else -1
    statement = theorem(dist(w(2), w(1)) <= bound, method=bk.GD(0))
    return statement, _by_mean_square("dist(w(2), w(1))", str(bound)), on("bowl")


@case("no rule for dist")
def a_mean_square_is_compared_with_a_number(ok):
    """A step along a random coordinate has the mean square ‖g‖²/d, and its mean length may be as little as ‖g‖/d."""
    move, slope = E_A(dist(w(2), w(1))), grad_norm(w(1))
    small, large = (move, slope / sqrt(d)) if ok else (slope, sqrt(d) * dist(w(2), w(1)))
    statement = theorem(small <= (large if ok else sqrt(d) * move), method=bk.RCD(1))
    on_an_axis = {"problem": bk.Problem([[1, 0]], [0], bk.losses.LeastSquares(), start=[1, 0]), "sample": [0]}
    return statement, _by_mean_square(write(small), write(large)), on_an_axis


@case("of a power")
def a_fractional_power_has_no_negative_base(ok):
    return theorem((1 - eta) ** (t / 2) >= 0, where=[eta <= (1 if ok else 2)]), proof(), on("bowl", None, eta=2, t=2)


class Vanishing(bk.Method):
    def advance(self, f, s):
        return bk.State(w=0 * s.w)


@case("is a divisor")
def a_weight_has_no_pole(ok):
    """The lemma says nothing of the start, and the conclusion divides by its factor."""
    steps = derivation(), derivation(origins=["s - 1"])
    vanishes = lemma("(s - 1)*norm(w(s))**2", "0", "induction", *steps, ranges=[["s", "1", "t"]])
    statement = theorem(norm(w(t)) ** 2 <= 0, method=Vanishing(), where=[t >= (2 if ok else 1)])
    return statement, proof(use("lemma", "1", "t", times="1/(t - 1)"), lemmas=[vanishes]), on("bowl", t=1)


@pytest.mark.parametrize("name", CASES)
def test_only_the_side_condition_stops_a_false_claim(name):
    build, reason = CASES[name]
    for ok in (True, False):
        statement, body, place = build(ok)
        found = bk.verify(Certificate("case", "", "general", {}, body), statement)
        assert (found.verdict, reason in found.reason) == (("proved", False) if ok else ("open", True)), found.reason
    if place is not None:
        result = bk.check(statement, exact=True, **place)
        assert result.verdict == "violated", str(result)


@pytest.mark.parametrize(
    ("rule", "point"), [("least_on_sample", w_S), ("least_on_population", w_star), ("above_infimum", L_inf)]
)
def test_a_minimiser_or_an_infimum_is_used_only_if_the_theorem_has_it(rule, point):
    """These three conditions have no false claim to stop, so a true one is refused.

    A claim looks at finitely many points. Far from them every loss can be bent upwards within its class, and then the
    risks have minimisers. So a claim that names none, and holds wherever they exist, holds everywhere.
    """
    risk = L if point == w_star else L_S
    least = point if point == L_inf else risk(point)
    steps = Certificate("case", "", "general", {}, proof(use(rule, "u")))
    assert bk.verify(steps, theorem(least <= risk(u))).verdict == "proved"
    detour = replace(steps, body=proof(use(rule, "u", times="0")))
    assert bk.verify(detour, theorem(norm(u) ** 2 >= 0, where=[least <= 1])).verdict == "proved"
    assert "it needs" in bk.verify(detour, theorem(norm(u) ** 2 >= 0)).reason


def test_every_rule_has_a_case():
    assert RULES.keys() - CASES.keys() == {"least_on_sample", "least_on_population", "above_infimum"}
