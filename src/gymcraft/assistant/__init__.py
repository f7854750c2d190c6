"""The assistant: a model with tools, on a server that it knows only from outside. Private to the package."""
