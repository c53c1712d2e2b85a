"""Expectations in exact arithmetic."""
