"""With any constant momentum and a short enough step, the mean of the heavy ball's iterates has the rate 1/t."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, average, dist, eta, k, t, w, w_S

beta = bk.Parameter("beta", at_least=0, below=1)

theorem = bk.Theorem(
    "heavy-ball-convex",
    title="The heavy ball, convex",
    algorithm=bk.methods.HeavyBall(step=eta, momentum=beta),
    assumes=[bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    where=[eta <= (1 - beta) / alpha],
    claim=L_S(average(w(k), (k, 1, t))) - L_S(w_S)
    <= (1 - beta) * dist(w(1), w_S) ** 2 / (2 * eta * t) + beta * (L_S(w(1)) - L_S(w_S)) / ((1 - beta) * t),
    proof=Path(__file__).with_name("heavy-ball-convex.proof.json"),
)
