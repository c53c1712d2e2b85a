"""The algorithms, each written once for floats and for fractions."""
