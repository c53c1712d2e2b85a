"""Expectations from batches of compiled runs."""
