"""A single-player world that is open to LAN, which the assistant joins as a player: the bot."""
