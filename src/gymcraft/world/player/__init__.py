"""What a player does with a crosshair and two mouse buttons, and without opening a menu."""
