"""Reads and edits the configs of mods and plugins. An edit changes only the characters of one value."""
