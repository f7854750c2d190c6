"""Searching and reading the web, on allowed sites and within limits of size and time."""
