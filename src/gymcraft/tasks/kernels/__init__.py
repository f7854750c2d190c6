"""Builds a task's scene and judges its goal, in compiled code."""
