"""Checks a proof at one size: fixed parameters, and every loss, start and dimension."""
