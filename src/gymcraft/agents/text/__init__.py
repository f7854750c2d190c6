"""Playing through text: the prompts, the observations, and the commands of each tier."""
