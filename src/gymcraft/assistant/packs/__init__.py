"""The data packs of a world: their layout, their files, and what the server makes of them."""
