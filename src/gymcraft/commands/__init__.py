"""Minecraft 1.21.1's commands and data packs, run on a world: see docs/commands.md. Private to the package.

`tree` parses and `running` runs. A command is one function in `vanilla/`, under its pattern.
"""

from gymcraft.commands import vanilla  # noqa: F401 (registers the commands)
from gymcraft.commands.console import Console, Outcome
from gymcraft.commands.console_state import Host
from gymcraft.commands.parser.source import CommandSourceStack

__all__ = ["CommandSourceStack", "Console", "Host", "Outcome"]
