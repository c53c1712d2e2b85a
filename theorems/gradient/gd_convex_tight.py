"""The exact worst case of gradient descent is less than half of the textbook's bound. A Huber loss attains it."""

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, eta, t, w, w_S

theorem = bk.Theorem(
    "gd-drori-teboulle",
    title="Gradient descent, the Drori–Teboulle bound",
    source="PEPit 0.5.1, the example gradient_descent",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    where=[eta <= 1 / alpha],
    claim=L_S(w(t + 1)) - L_S(w_S) <= alpha * dist(w(1), w_S) ** 2 / (4 * alpha * eta * t + 2),
)
