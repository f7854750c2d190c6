"""Servers for MCP clients: a task to play, and the assistant's tools. Private to the package."""
