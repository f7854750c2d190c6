"""Translates between version 1.2 of the protocol, which the client speaks, and a server of version 1.3."""
