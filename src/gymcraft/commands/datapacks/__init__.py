"""Data packs. `repository` reads their files, `content` parses those, and `packs` enables and runs them."""
