"""Lemma A.1 as printed, and its repair: first equation (A.1), then (A.2)."""

import boundkit as bk
from boundkit.notation import Sum, along, alpha, alpha_coord, d, dist, eta, grad, j, mu, mu_coord, norm, u, v

from .common import HERE, ONE_FUNCTION, cite

after_step = dist(u - eta * along(grad(u), j), v - eta * along(grad(v), j))
CAUSE = "A partial derivative depends on the other coordinates too, so a coordinate step can move two points apart."

theorem = bk.Theorem(
    "rcd-A.1",
    title="A coordinate step is nonexpansive",
    source=cite("Lemma A.1, equation (A.1),"),
    letters=ONE_FUNCTION,
    assumes=[bk.Convex(), bk.CoordinateSmooth(alpha_coord)],
    where=[eta <= 2 / alpha_coord, j <= d],
    claim=after_step <= dist(u, v),
    note=CAUSE,
    witness=HERE / "rcd-A.1.json",
)

repaired = theorem.replace(
    id="rcd-A.1-repaired",
    repairs="rcd-A.1",
    assumes=[*theorem.assumes, bk.Smooth(alpha)],
    where=[eta <= 2 / alpha],
    claim=Sum(after_step, (j, 1, d)) / d <= dist(u, v),
    note="It holds on average over the coordinate, for a step of at most 2/L.",
    proof=HERE / "rcd-A.1-repaired.proof.json",
)

part_b = bk.Theorem(
    "rcd-A.1b",
    title="A coordinate step contracts",
    source=cite("Lemma A.1, equation (A.2),"),
    letters=ONE_FUNCTION,
    assumes=[*theorem.assumes, bk.CoordinateStronglyConvex(mu_coord)],
    where=[eta <= 1 / alpha_coord, j <= d],
    claim=after_step**2 <= dist(u, v) ** 2 - eta * mu_coord * norm(along(u - v, j)) ** 2,
    note=CAUSE,
    witness=HERE / "rcd-A.1b.json",
)

part_b_repaired = part_b.replace(
    id="rcd-A.1b-repaired",
    repairs="rcd-A.1b",
    assumes=[*repaired.assumes, bk.StronglyConvex(mu)],
    where=[eta <= 1 / alpha],
    claim=Sum(after_step**2, (j, 1, d)) / d <= (1 - eta * mu / d) * dist(u, v) ** 2,
    note="It holds on average over the coordinate, with ordinary μ-strong convexity and a step of at most 1/L.",
    proof=HERE / "rcd-A.1b-repaired.proof.json",
)
