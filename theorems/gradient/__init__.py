"""Gradient and proximal methods."""

ORDER = 3
