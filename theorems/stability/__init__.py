"""Stability."""

ORDER = 11
