"""Lemma 3.4."""

import boundkit as bk
from boundkit.notation import alpha, dist, grad, inner, u, v

from .common import HERE, ONE_EXAMPLE, cite

theorem = bk.Theorem(
    "vr-3.4",
    title="Coercivity",
    source=cite("Lemma 3.4"),
    letters=ONE_EXAMPLE,
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    claim=dist(grad(u), grad(v)) ** 2 / alpha <= inner(u - v, grad(u) - grad(v)),
    proof=HERE / "vr-3.4.proof.json",
)
