"""SGD with a constant step does not converge. It falls linearly to a floor, set by the noise at the minimiser."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, alpha, dist, eta, mu, noise, t, w, w_S

distance, decay = E_A(dist(w(t + 1), w_S) ** 2), (1 - eta * mu) ** t * dist(w(1), w_S) ** 2

belief = bk.Theorem(
    "sgd-converges",
    title="False belief: SGD with a constant step converges",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu, of="risk")],
    where=[eta <= 1 / (2 * alpha)],
    claim=distance <= decay,
    note="Even a run that starts at the minimiser leaves it, so no other rate would do.",
    witness=Path(__file__).with_name("sgd-converges.json"),
)

theorem = belief.replace(
    id="sgd-strongly-convex",
    title="SGD, strongly convex",
    repairs="sgd-converges",
    claim=distance <= decay + 2 * eta * noise(w_S) / mu,
    note="The bound gains a floor that is proportional to the step.",
    proof=Path(__file__).with_name("sgd-strongly-convex.proof.json"),
)
