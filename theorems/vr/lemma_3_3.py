"""Lemma 3.3."""

import boundkit as bk
from boundkit.notation import L_S, alpha, grad_norm, u

from .common import HERE, ONE_EXAMPLE, cite

theorem = bk.Theorem(
    "vr-3.3",
    title="Self-bounding property",
    source=cite("Lemma 3.3"),
    letters=ONE_EXAMPLE,
    assumes=[bk.Nonnegative(), bk.Smooth(alpha)],
    claim=grad_norm(u) ** 2 <= 2 * alpha * L_S(u),
    proof=HERE / "vr-3.3.proof.json",
)
