"""The audit: checks each statement on data, verifies what is stored of it, and may try to settle it."""
