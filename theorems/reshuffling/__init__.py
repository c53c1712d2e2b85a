"""Reshuffling."""

ORDER = 7
