"""The rules that yield facts. Each checks its own side conditions; the manual's page on general proofs lists them."""

from boundkit.trusted.general.rules import (
    convexity,
    exponential,
    interpolation,
    jensen,
    lengths,
    lipschitz,
    minimisers,
    sample,
    smoothness,
    start,
    symmetry,
)
from boundkit.trusted.general.rules.fact import RULES, Fact

__all__ = [
    *("RULES", "Fact", "convexity", "exponential", "interpolation", "jensen", "lengths", "lipschitz", "minimisers"),
    *("sample", "smoothness", "start", "symmetry"),
]
