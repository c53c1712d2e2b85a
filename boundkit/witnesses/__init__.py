"""Counterexamples as files, and in words."""
