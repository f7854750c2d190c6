"""Snapshots and state hashes, and blocks from and to Minecraft's own files."""
