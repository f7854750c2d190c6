"""Reading, setting, breaking and placing blocks, and block behaviour such as fluids and furnaces."""
