"""Lookup tables of the game's rules for the kernels, and the code that builds them."""
