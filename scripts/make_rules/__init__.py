"""Generates the table of Minecraft 1.21.1's rules from minecraft-data and our own rules by family."""
