"""The game's English messages of commands and disconnections, and the ids that the rules table lacks."""

import json
import re

from gymcraft.formats.java.server_packets import PROTOCOL

from .source import Source

_WANTED = re.compile(
    r"(commands?|arguments?|parsing|permissions|clear|particle|advancement|gameMode|effect\.minecraft"
    r"|chat\.(type|coordinates|square_brackets)|options\.difficulty|pack\.(source|nameAndSource)"
    r"|chat\.disabled\.options|death\.attack\.(generic|mob|player)|team\.(collision|notFound|visibility)"
    r"|advMode\.(notAllowed|notEnabled|setCommand\.success)"
    r"|structure_block\.((save|load|size)_\w+|invalid_structure_name)"
    r"|multiplayer\.(disconnect|requiredTexturePrompt\.disconnect|message_not_delivered|player)|disconnect)(\..*)?"
)
_FOR_THE_CLIENT = (".description", ".info", ".narrate")


def encode(data: Source) -> bytes:
    effects = (re.sub("(?<=.)([A-Z])", r"_\1", row["name"]).lower() for row in data.effects)
    table = {
        "messages": {
            key: text
            for key, text in sorted((data.newest_language | data.language).items())
            if _WANTED.fullmatch(key) and not key.endswith(_FOR_THE_CLIENT)
        },
        "mob_effect": [name.replace("bad_luck", "unluck") for name in effects],
        "worldgen/biome": [row["name"] for row in data.biomes],
        "particle_type": [row["name"] for row in data.particles],
        "enchantment": [row["name"] for row in data.enchantments],
        "command_argument_type": _argument_types(data),
    }
    return (json.dumps(table, indent=0) + "\n").encode("ascii")


def _argument_types(data: Source) -> list[str]:
    """In the order of their numbers."""
    by_node_type = data.protocols[PROTOCOL]["types"]["command_node"][1][-1]["type"][1]["fields"]
    parser = next(each for each in by_node_type["2"][1] if each["name"] == "parser")
    return [name.partition(":")[2] for name in parser["type"][1]["mappings"].values()]
