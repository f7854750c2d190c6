"""Physics: movement, collisions, raycasts and explosions."""
