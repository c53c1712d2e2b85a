"""Hypothesis strategies for losses, problems, and whole instances of a theorem."""

from boundkit.search.space.strategies import instances, losses, problems

__all__ = ["instances", "losses", "problems"]
