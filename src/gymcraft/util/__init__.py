"""Errors, files, geometry and other plumbing that every layer uses."""
