"""Tools that know items, recipes and structures."""
