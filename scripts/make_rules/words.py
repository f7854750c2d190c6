"""The game's English messages that commands need, and the ids that the rules table has no use for."""

import json
import re

from .source import Source

_COMMANDS = (
    "advancement|clear|clone|damage|data|datapack|difficulty|drop|effect|execute|fill|forceload|function|gamemode"
    "|gamerule|give|help|item|kill|list|locate|message|particle|place|playsound|reload|save|schedule|scoreboard"
    "|seed|setblock|stop|summon|tag|teleport|time|title|weather"
)
_WANTED = re.compile(
    rf"(commands\.({_COMMANDS})|arguments?|parsing|command|permissions|clear|particle|advancement|gameMode"
    r"|chat\.type|effect\.minecraft|options\.difficulty|pack\.source|pack\.nameAndSource)(\..*)?"
)
_FOR_THE_CLIENT = (".description", ".info", ".narrate")


def encode(data: Source) -> bytes:
    effects = (re.sub("(?<=.)([A-Z])", r"_\1", row["name"]).lower() for row in data.effects)
    table = {
        "messages": {
            key: text
            for key, text in sorted(data.language.items())
            if _WANTED.fullmatch(key) and not key.endswith(_FOR_THE_CLIENT)
        },
        "mob_effect": [name.replace("bad_luck", "unluck") for name in effects],
        "worldgen/biome": [row["name"] for row in data.biomes],
        "particle_type": [row["name"] for row in data.particles],
        "enchantment": [row["name"] for row in data.enchantments],
    }
    return (json.dumps(table, indent=0) + "\n").encode("ascii")
