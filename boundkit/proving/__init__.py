"""The searches for proofs. Nothing here is trusted: it proposes, and `boundkit.trusted` decides."""
