"""Reading the world of a running game: players, entities, blocks, time and weather."""
