"""Looks for counterexamples, and stores them."""
