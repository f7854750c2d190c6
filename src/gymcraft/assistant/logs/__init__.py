"""Reads logs and crash reports for the model: what went wrong, and nothing that is private."""
