"""Clipping biases the stochastic gradient. The bias is at most the second moment over the threshold."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, eta, grad, grad_norm, inner, noise, t, w

c = bk.Parameter("c")
slope, size = inner(grad(w(t)), w(t + 1) - w(t)) / eta, grad_norm(w(t))  # of the risk, along the step

belief = bk.Theorem(
    "clipping-unbiased",
    title="False belief: a clipped step points downhill on average",
    algorithm=bk.methods.ClippedSGD(step=eta, threshold=c),
    claim=E_A(slope) <= 0,
    note="Clipping a rare large gradient can reverse the sign of the mean.",
    witness=Path(__file__).with_name("clipping-unbiased.json"),
)

theorem = belief.replace(
    id="clipping-bias",
    title="The bias of clipped SGD",
    repairs="clipping-unbiased",
    claim=E_A(slope) <= E_A(size * (size**2 + noise(w(t))) / c - size**2),
    note="The bound gains a term for the bias, which falls as the threshold rises.",
)
