"""What the statements of this paper share."""

from pathlib import Path

import sympy as sp

import boundkit as bk
from boundkit.notation import G1, G2, G_coord, Product, Sum, alpha, alpha_coord, eta, j, k, mu_coord, t

HERE = Path(__file__).parent  # the witnesses and the proofs lie beside the statements

LETTERS = {
    "L": "F",
    "L_S": "F_S",
    "L_ghost": "F_{S'}",
    "loss": "f",
    "alpha": "L",
    "alpha_coord": r"\widetilde{L}",
    "mu_coord": r"\sigma",
    "G_coord": r"\widetilde{G}",
}
LETTERS_T = {**LETTERS, "t": "T"}
# A lemma on one function g is stated for L_S, since S may be copies of one example.
ONE_FUNCTION = {**LETTERS, "L_S": "g", "u": "w", "v": r"\widetilde{w}", "j": "i"}

NONNEGATIVE = bk.Nonnegative()  # Section 3 assumes it throughout; it is listed where a proof uses it
_ASSUMPTIONS: dict[int, list[bk.Assumption]] = {
    1: [bk.LipschitzL1(G1), bk.Lipschitz(G2)],
    2: [bk.Convex()],
    3: [bk.Smooth(alpha), bk.CoordinateSmooth(alpha_coord)],
    4: [bk.CoordinateStronglyConvex(mu_coord)],
    5: [bk.CoordinateLipschitz(G_coord)],
}

NONINCREASING = eta[j + 1] <= eta[j]

# The two causes of the false statements.
EXPANDS = "The proof uses Lemma A.1, but a coordinate step can move two points apart."
OSCILLATES = "The statement allows η ≤ 2/L̃, but (E.1) needs η ≤ 1/L̃: at 2/L̃ the iterate can oscillate for ever."

BOTH_LIMITS = "The steps are at most 1/L̃, as (E.1) needs, and at most 2/L, as the repaired Theorem 2 needs."


def assumptions(*numbers: int) -> list[bk.Assumption]:
    """The paper's Assumptions with these numbers."""
    return [each for number in numbers for each in _ASSUMPTIONS[number]]


def cite(result: str) -> str:
    return f'{result} of "Stability and Generalization for Randomized Coordinate Descent"'


def compounded_steps(growth: sp.Expr) -> sp.Expr:
    """The sum of the steps, each times 1 + growth·η_k for every later step k."""
    return Sum(eta[j] * Product(1 + growth * eta[k], (k, j + 1, t)), (j, 1, t))
