"""Takes changes back, by means that a real server has."""
