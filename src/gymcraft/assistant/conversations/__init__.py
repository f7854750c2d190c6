"""Conversations with the model, and how they are stored."""
