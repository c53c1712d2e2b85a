"""Gradient descent converges linearly under the Polyak–Łojasiewicz inequality, with no convexity."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, L_inf, alpha, mu, t, w

theorem = bk.Theorem(
    "gd-polyak-lojasiewicz",
    title="Gradient descent under Polyak–Łojasiewicz",
    algorithm=bk.GD(step=1 / alpha),
    assumes=[bk.Smooth(alpha, of="risk"), bk.PolyakLojasiewicz(mu)],
    claim=L_S(w(t + 1)) - L_inf <= (1 - mu / alpha) ** t * (L_S(w(1)) - L_inf),
    proof=Path(__file__).with_name("gd-polyak-lojasiewicz.proof.json"),
)
