"""Variance reduction."""

ORDER = 8
