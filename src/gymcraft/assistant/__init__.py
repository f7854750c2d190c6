"""The assistant: a model with tools that controls a Minecraft server from outside. Not public API."""
