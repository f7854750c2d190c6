"""The game's rules as the tables that kernels read, and the code that builds them."""
