"""Evaluates, tunes and takes the rate of a bound."""
