"""The statements of the paper on randomized coordinate descent."""

ORDER = 2
