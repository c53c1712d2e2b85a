"""Gradient descent converges linearly under the Polyak–Łojasiewicz inequality, with no strong convexity."""

import boundkit as bk
from boundkit.notation import L_S, L_inf, alpha, mu, t, w

gap, first_gap = L_S(w(t + 1)) - L_inf, L_S(w(1)) - L_inf

theorem = bk.Theorem(
    "polyak-lojasiewicz",
    algorithm=bk.GD(step=1 / alpha),
    assumes=[bk.Smooth(alpha, of="risk"), bk.PolyakLojasiewicz(mu)],
    claim=gap <= (1 - mu / alpha) ** t * first_gap,
)

wrong = theorem.replace(id="polyak-lojasiewicz-cubed", claim=gap <= (1 - mu / alpha) ** (3 * t) * first_gap)


def on_real_data():
    """Some pixels of the digits are always blank, so least squares on them is not strongly convex."""
    problem = bk.Problem.from_dataset("digits", bk.losses.LeastSquares(), normalize=True)
    return bk.check(theorem, problem, {"t": 100}, sample=range(problem.size))
