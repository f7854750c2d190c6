"""Runs a batch of commands, with its approval and its record for undo."""
