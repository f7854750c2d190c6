"""Minecraft's own data formats. Private to the package."""
