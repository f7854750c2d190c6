"""Data packs. `repository` finds them, `content` loads them, and `packs` enables and runs them."""
