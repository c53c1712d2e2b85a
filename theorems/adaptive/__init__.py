"""Adaptive steps."""

ORDER = 10
