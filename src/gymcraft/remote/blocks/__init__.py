"""Reading, saving and restoring the blocks of a running game."""
