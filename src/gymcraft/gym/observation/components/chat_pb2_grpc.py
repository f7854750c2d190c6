"""Generated from a file that defines no service."""
