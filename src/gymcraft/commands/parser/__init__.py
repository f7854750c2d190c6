"""The command tree, and how a parsed command is run."""
