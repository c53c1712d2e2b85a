"""Theorems, their assumptions, and the catalogue."""
