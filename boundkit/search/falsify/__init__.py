"""The climb towards a counterexample."""
