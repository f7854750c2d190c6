"""The scoreboard's criteria, and which of them the sandbox counts."""

import re

from gymcraft.rules import Rules

MANUAL = ("dummy", "trigger")
READ_ONLY = ("health", "food", "air", "armor", "xp", "level")
PATTERN = "|".join([*MANUAL, *READ_ONLY, r"deathCount|playerKillCount|totalKillCount|\S+[.:]\S+"])
RODS = ("minecraft:carrot_on_a_stick", "minecraft:warped_fungus_on_a_stick")  # packs' right-click buttons

_COUNTED = re.compile(
    "health|food|air|deathCount|playerKillCount|totalKillCount|(mined|killed|killed_by):.*"
    "|custom:(deaths|jump|leave_game|mob_kills|play_time|player_kills|sneak_time|time_since_death)"
)


def short_name(criterion: str) -> str:
    """`minecraft.mined:minecraft.stone` may also be written `mined:stone`."""
    return criterion.replace("minecraft.", "")


def is_counted(rules: Rules, criterion: str) -> bool:
    kind, _, name = short_name(criterion).partition(":")
    if kind == "used" and (item := rules.items.get(name)):
        return bool(item.name in RODS or item.tool or item.food or rules.blocks.get(name))
    return bool(_COUNTED.fullmatch(short_name(criterion)))
