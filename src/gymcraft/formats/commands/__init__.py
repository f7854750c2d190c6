"""The syntax of Minecraft's commands, shared by the sandbox and the assistant.

`dispatcher` is the parser, `execute` holds the clauses that move a command's source, and `syntax` parses
a command of any version without the game's registries.
"""
