"""Plays `survival`: works through its achievements, and comes back to those that fail."""
