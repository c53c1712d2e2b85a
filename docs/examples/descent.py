import boundkit as bk
from boundkit.notation import L_S, alpha, dist, t, w, w_S

textbook = bk.Theorem(
    "descent",
    algorithm=bk.GD(step=1 / alpha),
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    claim=L_S(w(t + 1)) - L_S(w_S) <= alpha * dist(w(1), w_S) ** 2 / (2 * t),
)
