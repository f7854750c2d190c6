"""Looks at what a change of blocks would do, before it is made."""
