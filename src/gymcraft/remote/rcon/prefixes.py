"""Adds `minecraft:` to a command where needed, since a plugin may have replaced the vanilla one."""

import re
from collections.abc import Container
from typing import NamedTuple

from gymcraft.formats.commands.syntax import Command

_PREFIX = "minecraft:"
_NEVER_REPLACED = re.compile(r"(^|(?<= run ))minecraft:(?=(?:execute|return) )")


class Prefixes(NamedTuple):
    """Where the server accepts `minecraft:`. There it is needed, and elsewhere it is an error."""

    first: bool
    after_run: bool

    def apply(self, command: Command, vanilla_commands: Container[str]) -> str:
        head, rest = command.head, " ".join(command.words)
        if command.error and " run " in head:  # a mod's clause
            rest = head.partition(" run ")[2]
            head = head.removesuffix(rest)
        if (name := rest.partition(" ")[0].removeprefix(_PREFIX)) in vanilla_commands:
            rest = rest.removeprefix(_PREFIX)
            if name != "return" and (self.after_run if head else self.first):
                rest = _PREFIX + rest
        return _NEVER_REPLACED.sub("", head) + rest
