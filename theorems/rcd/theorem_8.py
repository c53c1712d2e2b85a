"""Theorem 8, in the explicit form of the last display of its proof at w = w*, and its repair."""

import sympy as sp

import boundkit as bk
from boundkit.notation import E, L, Sum, alpha, alpha_coord, d, dist, e, eta, gamma, j, n, named, t, w, w_star

from .common import BOTH_LIMITS, HERE, LETTERS_T, NONINCREASING, NONNEGATIVE, OSCILLATES, assumptions, cite


def claim(first: sp.Expr, total: sp.Expr, squares: sp.Expr) -> sp.Expr:
    """The claim, given the first step, the sum of the steps and the sum of their squares."""
    K = named("K", 2 * e * (1 + t) * alpha**2 * (1 + gamma) * (2 + 1 / gamma) / n**2)
    budget = dist(w(1), w_star) ** 2 + 2 * first * L(w(1))
    return E(L(w(t))) - L(w_star) <= (
        L(w_star) / gamma
        + d * (1 + 1 / gamma) * budget / (2 * total)
        + K * first * budget
        + 2 * K * squares * L(w_star) / d
    )


def small_steps(squares: sp.Expr) -> sp.Expr:
    return (1 + t) * (1 + gamma) * alpha**2 * e * squares <= n**2 * d / 4


squares = Sum(eta[j] ** 2, (j, 1, t))

theorem = bk.Theorem(
    "rcd-8",
    title="Excess risk of RCD, smooth",
    source=cite("Theorem 8"),
    letters=LETTERS_T,
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, *assumptions(2, 3)],
    where=[eta[j] <= 2 / alpha_coord, NONINCREASING, small_steps(squares)],
    claim=claim(eta[1], Sum(eta[j], (j, 1, t)), squares),
    printed=r"\mathbb{E}_{S,A}[F(w_T) - F_S(w^*)] ="
    r" O\bigl(\frac{1}{\gamma} + \frac{L^2 (\gamma + \gamma^{-1}) T}{n^2 d} \sum_{t=1}^T \eta_t^2\bigr) F(w^*)"
    r" + O\bigl(\frac{d + d\gamma^{-1}}{\sum_{t=1}^T \eta_t} + \frac{L^2 (\gamma + \gamma^{-1}) T}{n^2}\bigr)",
    note=f"{OSCILLATES} The explicit form is the last display of the proof.",
    witness=HERE / "rcd-8.json",
)

repaired = theorem.replace(
    id="rcd-8-repaired",
    repairs="rcd-8",
    where=[eta[j] <= 1 / alpha_coord, eta[j] <= 2 / alpha, NONINCREASING, small_steps(squares)],
    note=BOTH_LIMITS,
    proof=HERE / "rcd-8-repaired.proof.json",
)
