"""The commands for a running game's data packs."""

import re
from collections.abc import Iterable
from typing import Literal

from gymcraft.remote.interfaces import CommandRunner
from gymcraft.util.errors import GymCraftError


class ReloadFailedError(GymCraftError):
    def __init__(self) -> None:
        super().__init__("the reload failed, and the server keeps its old data; see its log")


def reload(commands: CommandRunner) -> None:
    """Load errors appear only in the log."""
    if "Reload failed" in commands.change("reload"):
        raise ReloadFailedError


def listed_as(
    commands: CommandRunner, state: Literal["enabled", "available"], names: Iterable[str]
) -> set[str]:
    """Those of `names` that the game lists in this state. Paper truncates a long list."""
    reply = commands.query(f"datapack list {state}")
    return {name for name in names if f"[{name} (" in reply}


def available_packs(commands: CommandRunner) -> list[str]:
    """The packs in `datapacks` that are off, as `file/NAME`. The game does not say which of them are new."""
    reply = commands.query("datapack list available")
    return re.findall(r"\[(file/.+?) \([^()]*\)\](?:, |$)", reply)
