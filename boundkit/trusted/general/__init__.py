"""The checker of proofs for every n, t, d and admissible parameter. `check.py` is the place to start reading."""
