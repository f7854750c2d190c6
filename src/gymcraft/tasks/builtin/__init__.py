"""The tasks that come with GymCraft, one to a file."""
