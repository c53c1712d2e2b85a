"""Stochastic gradient descent."""

ORDER = 6
