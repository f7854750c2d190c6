"""The NBT of blocks, entities and storage."""
