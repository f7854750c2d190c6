"""Flags that several subcommands share, and what they open."""
