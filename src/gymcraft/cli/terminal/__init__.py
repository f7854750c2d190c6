"""Output and prompts in the terminal."""
