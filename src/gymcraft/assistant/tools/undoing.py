"""The tool that takes changes back."""
