"""Hypothesis strategies for losses, problems, and whole instances of a theorem."""

from boundkit.search.strategies_instances import instances
from boundkit.search.strategies_losses import losses
from boundkit.search.strategies_problems import problems

__all__ = ["instances", "losses", "problems"]
