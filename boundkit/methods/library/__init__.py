"""The built-in methods, one to a file."""
