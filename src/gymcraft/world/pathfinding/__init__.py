"""Pathfinding: A* search, and following the path."""
