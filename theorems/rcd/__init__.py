"""The statements of the paper on randomized coordinate descent."""

ORDER = 2
PART_OF = "papers"
