"""Stops a guest's commands from showing, testing or copying the contents of containers and entities."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gymcraft.assistant.job import RefusedError
from gymcraft.assistant.safety.embedded_commands import unescaped_layers
from gymcraft.formats.commands.syntax import Command

# A text component that shows NBT, a selector that tests it, and a predicate that does.
_NBT_KEY = re.compile(r"""\bnbt["']?\s*[:=]""")


def check_no_contents(commands: Sequence[Command], guest: str) -> None:
    """Raises `RefusedError`, even for a command that `guest_commands` allows."""
    if any(_looks_inside(each, guest) for each in commands):
        raise RefusedError("nothing ran: only operators may look into containers and other entities")


def _looks_inside(command: Command, guest: str) -> bool:
    if command.name == "clone" or any(_NBT_KEY.search(layer) for layer in unescaped_layers(command.text)):
        return True
    own = {"@s", guest.lower()}
    for words in (each.words for each in command.clauses):
        if words[0] == "on" or (words[0] == "as" and words[1].lower() not in own):
            own.discard("@s")
        elif words[0] in ("if", "unless") and _tests_contents(words[1:], own):
            return True
    words = command.words
    if command.name == "data":
        return _names_another(words, own)
    if command.name == "item":
        return "from" in words and _names_another(words[words.index("from") :], own)
    if command.name == "loot":  # a shulker box drops with its contents
        return "mine" in words
    if command.name == "fill":
        return any(word == "replace" and "{" in after for word, after in pairwise(words))
    return False


def _tests_contents(condition: list[str], own: set[str]) -> bool:
    if condition[0] in ("data", "items"):
        return _names_another(condition, own)
    return condition[0] == "blocks" or (condition[0] in ("block", "predicate") and "{" in condition[-1])


def _names_another(words: list[str], own: set[str]) -> bool:
    """Whether they name a block, or an entity other than the guest."""
    return any(
        word == "block" or (word == "entity" and after.lower() not in own) for word, after in pairwise(words)
    )
