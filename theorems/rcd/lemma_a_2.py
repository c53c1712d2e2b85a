"""Lemma A.2, in one dimension: first equation (A.3), then (A.4)."""

import boundkit as bk
from boundkit.notation import Eq, alpha, d, dist, eta, grad, mu, u, v

from .common import HERE, ONE_FUNCTION, cite

after_step = dist(u - eta * grad(u), v - eta * grad(v))
letters = {**ONE_FUNCTION, "v": "w'", "mu": r"\sigma"}

theorem = bk.Theorem(
    "rcd-A.2",
    title="A gradient step is nonexpansive",
    source=cite("Lemma A.2, equation (A.3),"),
    letters=letters,
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    where=[Eq(d, 1), eta <= 2 / alpha],
    claim=after_step <= dist(u, v),
    proof=HERE / "rcd-A.2.proof.json",
)

part_b = bk.Theorem(
    "rcd-A.2b",
    title="A gradient step contracts",
    source=cite("Lemma A.2, equation (A.4),"),
    letters=letters,
    assumes=[*theorem.assumes, bk.StronglyConvex(mu)],
    where=[Eq(d, 1), eta <= 1 / alpha],
    claim=after_step**2 <= (1 - eta * mu) * dist(u, v) ** 2,
    proof=HERE / "rcd-A.2b.proof.json",
)
