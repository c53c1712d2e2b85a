"""Faster kernels for the built-in methods, at the cost of one row or one column a step."""
