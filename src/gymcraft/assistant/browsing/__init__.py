"""Searching and reading the web, within limits of place, size and time."""
