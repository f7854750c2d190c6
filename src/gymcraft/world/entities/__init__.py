"""Entities: their health, damage, effects and AI, and dropped items and projectiles."""
