"""The regularisers of a composite problem."""

from boundkit.problems.regularisers import L1, Ball, Box, Separable

__all__ = ["L1", "Ball", "Box", "Separable"]
