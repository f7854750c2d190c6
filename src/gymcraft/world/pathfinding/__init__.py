"""Finding a path, and following it."""
