"""The commands that the tier assisted adds to the skills. None of them searches or chooses where to dig."""
