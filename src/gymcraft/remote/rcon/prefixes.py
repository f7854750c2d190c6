"""Spells a command so that it reaches vanilla's, which a plugin may have replaced."""

from collections.abc import Container
from typing import NamedTuple

from gymcraft._errors import BadInputError
from gymcraft.remote.command_line import chain_of, words_of

_PREFIX = "minecraft:"


class Prefixes(NamedTuple):
    """Where the server knows `minecraft:`. There it is needed, and elsewhere it is an error."""

    first: bool
    after_run: bool

    def spell(self, command: str, vanillas: Container[str]) -> str:
        # The server drops one slash itself, so that WorldEdit's //set needs both.
        line = command if command.startswith("//") else command.removeprefix("/")
        words = words_of(line)
        try:
            last = len(words) - len(chain_of(line).command)
        except BadInputError:  # a mod's clause
            last = words.index("run") + 1 if "run" in words else len(words)
        for at, word in enumerate(words[: last + 1]):
            name = word.removeprefix(_PREFIX)
            if at == last and name in vanillas:
                words[at] = _PREFIX + name if (self.after_run if at else self.first) else name
            elif name in ("execute", "return") and (at == 0 or words[at - 1] == "run"):
                words[at] = name  # no plugin replaces these
        return " ".join(words)
