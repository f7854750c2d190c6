"""Running commands over RCON."""
