"""Decides which failure ends a batch, because later commands rely on the one that failed."""

import re

from gymcraft.formats.commands.syntax import BLOCK_COMMANDS, Command
from gymcraft.remote.command_traits import words_with_target

# The game counts these as failures, although the world is as the command wanted it.
ALREADY_SO = re.compile(r"No (blocks were (filled|cloned)|chunks were marked)")

_TELEPORTS = ("tp", "teleport", "spreadplayers")
_PREPARATIONS = ("fill", "clone", "place", "forceload")


def relies_on(later: Command, failed: Command, problem: str, player: str) -> bool:
    """Whether `later` would act in the wrong place, or on ground that is not prepared."""
    is_conditional = any(clause.words[0] in ("if", "unless") for clause in failed.clauses)
    if ALREADY_SO.match(problem) or (is_conditional and "<--[HERE]" not in problem):
        return False
    if _moves(failed, player):
        return later.name in BLOCK_COMMANDS or bool(re.search(r" [~^]", later.text))
    return failed.name in _PREPARATIONS and (later.name in BLOCK_COMMANDS or _moves(later, player))


def _moves(command: Command, player: str) -> bool:
    if command.name not in _TELEPORTS:
        return False
    words = words_with_target(command)
    if command.name != "spreadplayers" and len(words) in (1, 2, 4):  # it has only a destination
        return True
    moved = words[-1] if command.name == "spreadplayers" else words[1]
    return moved.lower() in ("@s", "@p", "@a", player.lower())
