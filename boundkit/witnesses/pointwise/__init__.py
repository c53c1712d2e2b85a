"""Counterexamples whose losses are given by their values and gradients at a few points."""
