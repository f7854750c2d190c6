"""Movement, collisions, rays and explosions."""
