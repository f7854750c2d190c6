"""Tools that look at players and the world."""
