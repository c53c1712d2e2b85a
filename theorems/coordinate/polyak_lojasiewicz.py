"""Randomized coordinate descent converges linearly under the Polyak–Łojasiewicz inequality, with no convexity."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, alpha_coord, d, mu, t, w

theorem = bk.Theorem(
    "coordinate-polyak-lojasiewicz",
    title="Coordinate descent under Polyak–Łojasiewicz",
    algorithm=bk.RCD(step=1 / alpha_coord),
    assumes=[bk.CoordinateSmooth(alpha_coord), bk.PolyakLojasiewicz(mu)],
    where=[mu <= d * alpha_coord],
    claim=E_A(L_S(w(t + 1))) - L_inf <= (1 - mu / (d * alpha_coord)) ** t * (L_S(w(1)) - L_inf),
    proof=Path(__file__).with_name("coordinate-polyak-lojasiewicz.proof.json"),
)
