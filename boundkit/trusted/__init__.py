"""The checker: all that a proof rests on. It uses exact arithmetic, and no solver, numpy or numba."""
