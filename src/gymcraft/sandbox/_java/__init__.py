"""The game's own network protocol, by which clients of Java Edition 1.21.1 join the embedded world."""
