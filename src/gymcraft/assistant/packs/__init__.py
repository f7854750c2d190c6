"""The data packs of a world: their layout, their files, and how the server loads them."""
