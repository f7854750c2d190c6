"""The game's rules as data: blocks, items, recipes, tags, drops and mobs. Private to the package.

>>> rules = vanilla()
>>> rules.harvests(rules.items["wooden_pickaxe"].id, rules.blocks["iron_ore"].id)
False
"""

from functools import cache

from gymcraft.rules import _table
from gymcraft.rules._rules import Registry, Rules

__all__ = ["Registry", "Rules", "vanilla"]


@cache
def vanilla() -> Rules:
    """The rules of Minecraft 1.21.1."""
    return _table.decode(_table.VANILLA.read_bytes())
