"""The losses of one term, and their form in compiled code."""
