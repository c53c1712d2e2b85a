"""The statements of the paper on SVRG and SAGA."""

ORDER = 1
PART_OF = "papers"
