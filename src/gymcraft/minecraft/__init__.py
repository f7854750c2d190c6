"""A running server seen from outside: RCON, its log and its folder. Private to the package."""
