"""Sketches for the standard results that the search does not prove unaided. `proofs.py` uses them."""

import boundkit as bk
from boundkit.notation import G2, L_S, Sum, dist, eta, j, k, mu, state, w, w_S
from boundkit_theorems.acceleration.heavy_ball_convex import beta
from boundkit_theorems.acceleration.nesterov_energy import energy


def gap(point):
    return L_S(point) - L_S(w_S)


def heavy_ball():
    """Pushed ahead by all the momentum to come, the iterate takes plain gradient steps."""
    previous, reach = state("previous")(k), beta / (1 - beta)
    return (1 - beta) / (2 * eta) * dist(w(k) + reach * (w(k) - previous), w_S) ** 2 + reach * gap(previous)


SKETCHES = {
    "heavy-ball-convex": bk.Sketch(potential=heavy_ball()),
    "nesterov-convex": bk.Sketch(potential=energy(k)),
    "subgradient-strongly-convex": bk.Sketch(
        uses=[Sum(k * gap(w(k)), (k, 1, j)) + mu * j * (j + 1) / 4 * dist(w(j + 1), w_S) ** 2 <= j * G2**2 / mu]
    ),
    "sgd-robbins-monro": bk.Sketch(uses=[j**2 * dist(w(j + 1), w_S) ** 2 <= j * G2**2 / mu**2]),
}
