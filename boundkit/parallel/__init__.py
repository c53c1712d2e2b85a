"""Threads, processes and Dask."""
