"""False variants of standard results, by the id of the true one. Each is a slip that an author could make."""

import boundkit as bk
from boundkit.notation import alpha, dist, eta, mu, n, noise, sigma, sqrt, t, w, w_S
from boundkit_theorems.variance_reduction.saga_lyapunov import lyapunov

_DISTANCE, _FLOOR = dist(w(1), w_S) ** 2, eta * noise(w_S) / mu
_SLIPS = {
    "fista-convex": ("halved", lambda bound: bound / 2),
    "subgradient-tuned": ("without-root", lambda bound: bound / sqrt(t)),
    "sgd-strongly-convex": ("quartered", lambda _: (1 - eta * mu) ** t * _DISTANCE + _FLOOR / 2),
    "sgd-nonconvex": ("without-noise", lambda bound: bound.subs(sigma, 0)),
    "gd-polyak-lojasiewicz": ("cubed", lambda bound: bound.subs(t, 3 * t)),
    "reshuffling-strongly-convex": (
        "without-n",
        lambda _: (1 - eta * mu) ** (n * t) * _DISTANCE + eta * alpha * _FLOOR / 2,
    ),
    "saga-contraction": ("without-n", lambda _: (1 - eta * mu) * lyapunov(t)),
}


def _variant(theorem, slip, change):
    return theorem.replace(id=f"{theorem.id}-{slip}", claim=theorem.lhs <= change(theorem.rhs))


WRONG = {name: _variant(bk.theorem(name), *slip) for name, slip in _SLIPS.items()}
