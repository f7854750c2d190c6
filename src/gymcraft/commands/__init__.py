"""Minecraft 1.21.1's commands and data packs, run on a world. Private to the package.

`Console` is the entry point. Each command is a function in `vanilla/`, registered under its syntax pattern.
"""

from gymcraft.commands import vanilla  # noqa: F401 (registers the commands)
from gymcraft.commands.console import Console, Outcome
from gymcraft.commands.console_state import Host
from gymcraft.commands.parser.source import CommandSourceStack

__all__ = ["CommandSourceStack", "Console", "Host", "Outcome"]
