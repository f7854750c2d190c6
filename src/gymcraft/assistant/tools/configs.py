"""Tools for the configs of mods and plugins."""
