"""Under the Polyak–Łojasiewicz inequality, SGD's gap falls linearly to a floor that is proportional to the step."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, alpha, eta, mu, sigma, t, w

theorem = bk.Theorem(
    "sgd-polyak-lojasiewicz",
    title="SGD under Polyak–Łojasiewicz",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Smooth(alpha, of="risk"), bk.PolyakLojasiewicz(mu), bk.BoundedVariance(sigma)],
    where=[eta <= 1 / alpha, mu <= alpha],
    claim=E_A(L_S(w(t + 1))) - L_inf <= (1 - eta * mu) ** t * (L_S(w(1)) - L_inf) + eta * alpha * sigma**2 / (2 * mu),
    proof=Path(__file__).with_name("sgd-polyak-lojasiewicz.proof.json"),
)
