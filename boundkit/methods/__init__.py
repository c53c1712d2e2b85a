"""Optimization methods: how one is written, and the program that it is traced into."""
