"""What a world remembers: its records, its random numbers and its events."""
