"""The symbols and operators that claims are written in. Every name that is imported here is public."""

# ruff: noqa: F401, I001
from sympy import Abs, E as e, Eq, Product, Sum, ceiling, exp, floor, log, sqrt

from boundkit.notation.operators import along, average, grad, neighbour, u, v, w, w_ref, w_S, w_star, x  # points
from boundkit.notation.operators import L, L_S, L_ghost, dist, grad_norm, inner, loss, max_norm, named, norm  # numbers
from boundkit.notation.operators import L_inf, least, mean, noise, state
from boundkit.notation.extremes import Max, Min
from boundkit.notation.operators import E, E_A, P, P_A, worst  # statistics
from boundkit.notation.parameters import Parameter, d, delta, eta, gamma, i, j, k, l, m, n, p, t
from boundkit.notation.parameters import G1, G2, G_coord, R, alpha, alpha_coord, mu, mu_coord, sigma  # constants

__all__ = [name for name, value in globals().items() if name[0] != "_" and not hasattr(value, "__file__")]
