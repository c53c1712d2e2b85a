"""Compiling with numba. All use of its private interface is here."""
