"""`bk.Algorithm`, the protocol in which a step changes a matrix in place."""
