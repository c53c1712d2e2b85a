"""Acceleration."""

ORDER = 4
