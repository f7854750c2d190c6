"""A running game seen from outside. `interfaces` says what can be done with one. Private to the package."""
