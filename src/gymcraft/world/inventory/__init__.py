"""Item stacks, menus and crafting."""
