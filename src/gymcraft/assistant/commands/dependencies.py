"""Decides which failure ends a batch, because later commands rely on the one that failed."""

import re

from gymcraft.formats.commands.syntax import BLOCK_COMMANDS, Command
from gymcraft.remote.command_traits import words_with_target

# The game counts these as failures, although the world is as the command wanted it.
ALREADY_SO = re.compile(r"No (blocks were (filled|cloned)|chunks were marked)|Could not set the block")

_TELEPORTS = ("tp", "teleport", "spreadplayers")
_USE_THE_PLACE = (*BLOCK_COMMANDS, "summon", "spawnpoint", "setworldspawn", "function", "locate")
_REAL_PROBLEM = re.compile(r"<--\[HERE]|not loaded|尚未加载|Too many blocks")


def relies_on(later: Command, failed: Command, problem: str, player: str) -> bool:
    """Whether `later` would act in the wrong place, or on ground that is not prepared."""
    is_conditional = any(clause.words[0] in ("if", "unless") for clause in failed.clauses)
    if ALREADY_SO.match(problem) or (is_conditional and not _REAL_PROBLEM.search(problem)):
        return False
    if _moves(failed, player):
        return later.name in _USE_THE_PLACE or bool(re.search(r" [~^]|distance=|sort=nearest|@n", later.text))
    if _moves(later, player):
        return failed.name in (*BLOCK_COMMANDS, "forceload")
    return failed.name in ("fill", "clone", "place", "forceload") and later.name in BLOCK_COMMANDS


def _moves(command: Command, player: str) -> bool:
    if command.name not in _TELEPORTS:
        return False
    words = words_with_target(command)
    if command.name != "spreadplayers" and len(words) in (1, 2, 4):  # it has only a destination
        return True
    moved = words[-1] if command.name == "spreadplayers" else words[1]
    return moved.lower() in ("@s", "@p", "@a", player.lower())
