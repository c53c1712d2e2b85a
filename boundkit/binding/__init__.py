"""Binds values, constants and samples to a theorem."""
