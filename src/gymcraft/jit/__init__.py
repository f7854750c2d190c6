"""Compiles annotated functions with Numba, and caches the result."""
