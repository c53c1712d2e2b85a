"""Minimisers of a risk, exactly and in floats."""
