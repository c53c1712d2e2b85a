"""Subgradients."""

ORDER = 5
