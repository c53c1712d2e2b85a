"""The compiled kernels that take runs through their steps."""
