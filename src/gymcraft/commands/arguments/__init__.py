"""The types of the commands' arguments."""
