"""At a kink, two runs of SGD can drift apart even on the examples that they share. That adds a term of order η√t."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, G2, dist, eta, i, n, neighbour, sqrt, t, w

drift = E_A(dist(w(t + 1), neighbour(w(t + 1), i)))

belief = bk.Theorem(
    "sgd-stable-without-smoothness",
    title="False belief: convexity alone makes SGD stable",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=drift <= 2 * G2 * eta * t / n,
    note="This is the bound for smooth losses. A subgradient step can move two nearby points apart.",
    witness=Path(__file__).with_name("sgd-stable-without-smoothness.json"),
)

theorem = belief.replace(
    id="sgd-stability-nonsmooth",
    title="Stability of SGD, not smooth",
    repairs="sgd-stable-without-smoothness",
    claim=drift <= 2 * G2 * eta * sqrt(t) + 4 * G2 * eta * t / n,
    note="The bound gains a term for the steps on the shared examples.",
)
