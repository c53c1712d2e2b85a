"""Theorem 11. It has no explicit constants, so it is for display and for `rate` alone."""

from fractions import Fraction

import boundkit as bk
from boundkit.notation import R, alpha_coord, d, delta, eta, log, n, sqrt, t

from .common import LETTERS_T, NONNEGATIVE, assumptions, cite

third = Fraction(1, 3)
confidence = log(1 / delta)

theorem = bk.Theorem(
    "rcd-11",
    title="Excess risk of RCD, high probability",
    source=cite("Theorem 11"),
    letters=LETTERS_T,
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, *assumptions(1, 2, 3, 5), bk.CoordinateBounded(R)],
    where=[eta <= 2 / alpha_coord],
    printed=r"F(\bar{w}_T) - F(w^*) = O\bigl((d/n)^{1/3} \log^{1/3} n \, \log^{2/3}(1/\delta)\bigr)",
    rate=bk.Rate(
        (d / n * log(n) * confidence**2) ** third,
        choice={"t": (n / log(n)) ** (2 * third) * (d / confidence) ** third},
        bound=t * log(n) * confidence / n + sqrt(confidence / n) + sqrt(d * confidence / t),  # the proof's last display
    ),
    note="With probability 1 − δ, and with losses of at most R. The proof has a gap: it rests on Theorem 5 and"
    " Lemma F.4. No counterexample is known.",
)
