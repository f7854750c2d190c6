"""Tools that run commands and speak."""
