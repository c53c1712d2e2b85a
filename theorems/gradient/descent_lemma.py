"""A gradient step lowers a smooth risk by a multiple of the squared gradient, whether or not the risk is convex."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, eta, grad_norm, t, w

theorem = bk.Theorem(
    "descent-lemma",
    title="The descent lemma",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Smooth(alpha, of="risk")],
    where=[eta <= 2 / alpha],
    claim=L_S(w(t + 1)) <= L_S(w(t)) - eta * (1 - alpha * eta / 2) * grad_norm(w(t)) ** 2,
    proof=Path(__file__).with_name("descent-lemma.proof.json"),
)
