"""The rules that yield facts. Each checks its own side conditions; the manual's page on general proofs lists them."""

# ruff: noqa: F401, I001
from boundkit.trusted.general.rules import convexity, exponential, interpolation, jensen, lengths, lipschitz
from boundkit.trusted.general.rules import minimisers, sample, smoothness, start, symmetry
from boundkit.trusted.general.rules.fact import RULES as RULES, Fact as Fact
