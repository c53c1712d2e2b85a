"""The kinds of number that a formula is evaluated in."""
