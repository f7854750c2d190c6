"""Compiled code that builds a task's scene and evaluates its goal."""
