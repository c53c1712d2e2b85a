"""Lemma A.3."""

import boundkit as bk
from boundkit.notation import L_S, alpha, grad_norm, u

from .common import HERE, NONNEGATIVE, ONE_FUNCTION, cite

theorem = bk.Theorem(
    "rcd-A.3",
    title="Self-bounding property",
    source=cite("Lemma A.3"),
    letters=ONE_FUNCTION,
    assumes=[NONNEGATIVE, bk.Smooth(alpha)],
    claim=grad_norm(u) ** 2 <= 2 * alpha * L_S(u),
    proof=HERE / "rcd-A.3.proof.json",
)
