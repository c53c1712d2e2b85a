"""The rate of FISTA on a composite problem, such as the lasso."""

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, t, w, w_S

gap, rate = L_S(w(t + 1)) - L_S(w_S), alpha * dist(w(1), w_S) ** 2 / (t + 1) ** 2

theorem = bk.Theorem(
    "fista",
    algorithm=bk.methods.FISTA(step=1 / alpha),
    assumes=[bk.Composite(), bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    claim=gap <= 2 * rate,
)

wrong = theorem.replace(id="fista-halved", claim=gap <= rate)


def on_real_data():
    lasso = bk.Problem.from_dataset("diabetes", bk.losses.LeastSquares(), True, regulariser=bk.regularisers.L1(1))
    return bk.check(theorem, lasso, {"t": 1000}, sample=range(lasso.size))
