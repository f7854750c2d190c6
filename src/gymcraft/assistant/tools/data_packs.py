"""Tools that write data packs."""
