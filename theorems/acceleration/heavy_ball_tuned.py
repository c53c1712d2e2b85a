"""Polyak's tuning accelerates the heavy ball on quadratics. On other strongly convex losses it may never converge."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import alpha, dist, mu, named, sqrt, t, w, w_S

rho = named("rho", (sqrt(alpha) - sqrt(mu)) / (sqrt(alpha) + sqrt(mu)))

belief = bk.Theorem(
    "heavy-ball-accelerates",
    title="False belief: Polyak's tuning always accelerates",
    algorithm=bk.methods.HeavyBall(step=4 / (sqrt(alpha) + sqrt(mu)) ** 2, momentum=rho**2),
    assumes=[bk.StronglyConvex(mu, of="risk"), bk.Smooth(alpha, of="risk")],
    claim=dist(w(t + 1), w_S) <= (1 + 2 * t) * rho**t * dist(w(1), w_S),
    note="Where the curvature changes, the iterates can settle into a cycle of three points.",
    witness=Path(__file__).with_name("heavy-ball-accelerates.json"),
)

theorem = belief.replace(
    id="heavy-ball-quadratic",
    title="The heavy ball with Polyak's tuning, quadratic",
    repairs="heavy-ball-accelerates",
    assumes=[bk.Quadratic(), *belief.assumes],
    note="The loss is quadratic. Along each eigenvector the error is then a sum of two Chebyshev polynomials.",
)
