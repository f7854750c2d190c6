"""Undo and redo, using only what a real server offers."""
