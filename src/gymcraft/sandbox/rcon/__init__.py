"""The sandbox's RCON server."""
