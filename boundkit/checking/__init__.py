"""Checks a theorem on one problem: conditions, intervals and verdicts."""
