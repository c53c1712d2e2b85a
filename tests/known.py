"""Problems and claims whose answers are known from outside boundkit.

`cases.json` holds both sides of the statements on small problems, computed by brute force in fractions.
`FALSE` holds true theorems with one thing changed, and `WITNESSES` a place where each then fails.
"""

import json
from fractions import Fraction
from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, E, L, Sum, alpha, dist, e, eta, k, l, m, mu, n, t, w, w_S, x

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def arguments_of(case):
    """The arguments of `bk.check`."""
    loss = bk.losses.Huber(Fraction(case["huber"])) if "huber" in case else bk.losses.LeastSquares()
    options = {name: case[name] for name in ("ridge", "p", "start", "box") if name in case}
    problem = bk.Problem(case["X"], case["y"], loss=loss, **options)
    given = {name: case[name] for name in ("at", "sample", "ghost") if name in case}
    return {"theorem": case["theorem"], "problem": problem, **given}


def _changed(id, original, bound, **changes):
    theorem = bk.theorem(original)
    return theorem.replace(id=id, claim=theorem.lhs <= bound, **changes)


_inner_risks = Sum(E(L_S(x(l + 1, k))), (k, 0, m - 1), (l, 1, t))
_risks = Sum(E(L_S(w(k))), (k, 1, t))
_gap = L_S(w(1)) - L_S(w_S)
_contraction = (1 + 2 * alpha * m * mu * eta**2) / (m * eta * mu * (1 - 2 * alpha * eta))

FALSE = [
    _changed(
        "4.1-over-n-squared",
        "vr-4.1",
        8 * e * alpha * (eta / n) ** 2 * (2 * m * L(w(1)) + (4 + m * t / n) * _inner_risks),
    ),
    _changed("6.1-without-t-over-n", "vr-6.1", 16 * e * alpha * eta**2 * (L(w(1)) + 2 * _risks / n)),
    _changed("6.1-eta-cubed", "vr-6.1", 8 * e * alpha**2 * eta**3 * (2 * L(w(1)) + (4 + t / n) * _risks / n)),
    _changed(
        "6.2-halved",
        "vr-6.2",
        dist(w(1), w_S) ** 2 / (4 * eta * t) + n * alpha * eta * _gap / t,
        where=[eta <= 1 / (4 * alpha)],
    ),
    _changed("B.5-off-by-one", "vr-B.5", _contraction**t * _gap),
]

TWO_TARGETS = bk.Problem([[1], [1]], [1, -1], loss=bk.losses.LeastSquares())
NEARLY_LINEAR = bk.Problem([[1]], [0], loss=bk.losses.Huber("1/100"), start=[1])

# The arguments of `bk.check`, by id.
WITNESSES = {
    "4.1-over-n-squared": {"problem": TWO_TARGETS, "at": {"n": 32, "m": 16, "t": 16, "eta": 0.001}},
    "6.1-without-t-over-n": {"problem": TWO_TARGETS, "at": {"n": 1, "t": 100, "eta": 0.001}},
    "6.1-eta-cubed": {"problem": TWO_TARGETS, "at": {"n": 1, "t": 4, "eta": 0.001}},
    "6.2-halved": {"problem": NEARLY_LINEAR, "at": {"n": 1, "t": 400, "eta": 0.25}, "sample": [0]},
    "B.5-off-by-one": {"problem": TWO_TARGETS, "at": {"n": 1, "m": 30, "t": 1, "eta": 0.1}, "sample": [0]},
}
