"""Hypothesis strategies for losses, problems, and whole instances of a theorem."""

from boundkit.search.space.strategies_instances import instances
from boundkit.search.space.strategies_losses import losses
from boundkit.search.space.strategies_problems import problems

__all__ = ["instances", "losses", "problems"]
