"""The experiments of the two papers, as numbers."""
