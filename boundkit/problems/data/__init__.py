"""Reading arrays, files and data sets."""
