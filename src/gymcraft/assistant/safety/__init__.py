"""Permissions, and the checks that decide what needs the owner's approval."""
