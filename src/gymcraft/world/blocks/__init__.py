"""Reading, setting, breaking and placing blocks, and what blocks do by themselves."""
