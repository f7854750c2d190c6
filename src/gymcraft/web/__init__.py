"""The local web pages: the assistant's window, and an agent at work. Private to the package."""
