"""The local web pages: the assistant's chat, and the live view of an agent. Not public API."""
