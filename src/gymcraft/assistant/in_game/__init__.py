"""The assistant in the game's chat: requests come from the log, and replies go by tellraw."""
