"""Nesterov's method is no descent method. What never rises is an energy, which adds a distance to the scaled gap."""

from pathlib import Path

from sympy import Expr

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, j, state, t, w, w_S

belief = bk.Theorem(
    "nesterov-monotone",
    title="False belief: Nesterov's method descends",
    algorithm=bk.methods.Nesterov(step=1 / alpha, momentum=(j - 1) / (j + 2)),
    assumes=[bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    claim=L_S(w(t + 1)) <= L_S(w(t)),
    note="The momentum carries the iterates past the minimiser.",
    witness=Path(__file__).with_name("nesterov-monotone.json"),
)


def energy(time: Expr) -> Expr:
    ahead = w(time) + (time + 1) / 2 * (state("y")(time) - w(time))
    return time**2 * (L_S(w(time)) - L_S(w_S)) + 2 * alpha * dist(ahead, w_S) ** 2


theorem = belief.replace(
    id="nesterov-energy",
    title="The energy of Nesterov's method",
    repairs="nesterov-monotone",
    claim=energy(t + 1) <= energy(t),
    note="An energy takes the place of the risk.",
    proof=Path(__file__).with_name("nesterov-energy.proof.json"),
)
