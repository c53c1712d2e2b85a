"""Plots of bounds, of runs and of worst cases."""
