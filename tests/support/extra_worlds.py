"""Paper's extra worlds. Each is a dimension of its own name, with the sandbox's one world behind it."""

import re

from support.command_trees import split

OVERWORLD = "minecraft:overworld"


class ExtraWorlds:
    def __init__(self):
        self.names, self.players = [], {}  # the latter has the dimension of each player who is in one

    def run(self, run, command):
        """Has `run` carry the command out in the overworld, and returns its messages."""
        if not self.names:
            return run(command)
        words, dimension = self._in_the_overworld(split(command))
        messages = run(" ".join(words))
        if "forceload" in words:
            return [message.replace(OVERWORLD, dimension) for message in messages]
        return [self._with_dimension(message, words) for message in messages]

    def _in_the_overworld(self, words):
        """Also returns the dimension that the command ends up in."""
        known = {f"minecraft:{name}" for name in self.names} | {OVERWORLD}
        dimension, runner = OVERWORLD, None
        for at in range(1, len(words) if words[0] in ("execute", "clone") else 0):
            keyword, word = words[at - 1], words[at]
            named = word if ":" in word else f"minecraft:{word}"
            if keyword == "run" and word not in ("execute", "clone"):
                break
            if keyword == "as" and words[at - 2] not in ("positioned", "rotated"):
                runner = word
            elif keyword == "at":
                dimension = self.players.get(runner if word == "@s" else word, OVERWORLD)
            elif keyword in ("in", "from", "to") and named in known:
                dimension, words[at] = named if keyword == "in" else dimension, OVERWORLD
            elif keyword == "dimension" and named in known:
                words[at] = OVERWORLD if named == dimension else "minecraft:the_nether"
        return words, dimension

    def _with_dimension(self, message, words):
        for player, dimension in self.players.items():
            is_dump = message.startswith("Expected") and re.search(rf"entity {player}\b", " ".join(words))
            if is_dump or message.startswith(f"{player} has the following entity data: "):
                return message.replace(f'"{OVERWORLD}"', f'"{dimension}"')
        return message
