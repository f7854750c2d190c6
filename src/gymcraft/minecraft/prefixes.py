"""Spells a command so that it reaches vanilla's, which a plugin may have replaced."""

from collections.abc import Container
from typing import NamedTuple

from gymcraft._errors import BadInputError
from gymcraft.minecraft.command_line import chain_of, words_of

_PREFIX = "minecraft:"


class Prefixes(NamedTuple):
    """Where the server knows `minecraft:`. There it is needed, and elsewhere it is an error."""

    first: bool
    after_run: bool

    def spell(self, command: str, vanillas: Container[str]) -> str:
        # The server drops one slash itself, so that WorldEdit's //set needs both.
        words = words_of(command if command.startswith("//") else command.removeprefix("/"))
        at = 0
        while at < len(words) and (name := words[at].removeprefix(_PREFIX)) in vanillas:
            is_needed = self.after_run if at else self.first
            words[at] = _PREFIX + name if is_needed and name != "execute" else name
            at = _next_command(words, at)
        return " ".join(words)


def _next_command(words: list[str], at: int) -> int:
    """Where the command begins that this one runs. A player or a score may be called `run` too."""
    if words[at].removeprefix(_PREFIX) == "return" and words[at + 1 : at + 2] == ["run"]:
        return at + 2
    if words[at] == "execute":
        for end in (end for end in range(at + 1, len(words)) if words[end] == "run"):
            try:
                if chain_of(" ".join([*words[at : end + 1], "seed"])).command == ["seed"]:
                    return end + 1
            except BadInputError:  # a mod's clause
                return end + 1
    return len(words)
