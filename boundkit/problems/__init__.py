"""Losses, distributions of examples, and the constants that follow from them."""
