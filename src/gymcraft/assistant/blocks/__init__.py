"""Predicts what a block edit would do, before it is made."""
