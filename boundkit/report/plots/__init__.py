"""Plots of a bound."""
