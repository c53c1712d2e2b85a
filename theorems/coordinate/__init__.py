"""Coordinate descent."""

ORDER = 9
