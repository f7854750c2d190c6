"""Players: their table, respawning, the crosshair, mouse buttons, held items, and crafting without a menu."""
