"""Things to do that take several steps. They use only the protocol's actions and observations.

Each is a generator that yields batches, and raises `SkillError` if it cannot do its job.
"""

from gymcraft.agents.skills.armor import wear
from gymcraft.agents.skills.breeding import breed
from gymcraft.agents.skills.crafting import craft
from gymcraft.agents.skills.farming import harvest, plant, till
from gymcraft.agents.skills.fighting import fight
from gymcraft.agents.skills.gathering import collect, mine, mine_at
from gymcraft.agents.skills.hunting import hunt, shoot
from gymcraft.agents.skills.menus import check_inventory, drop, equip
from gymcraft.agents.skills.placing import place
from gymcraft.agents.skills.sheltering import shelter
from gymcraft.agents.skills.sleeping import sleep
from gymcraft.agents.skills.smelting import smelt
from gymcraft.agents.skills.surviving import eat, wait
from gymcraft.agents.skills.travelling import travel
from gymcraft.agents.skills.using import use_item
from gymcraft.agents.skills.walking import explore, go_to, watch

__all__ = [
    "breed",
    "check_inventory",
    "collect",
    "craft",
    "drop",
    "eat",
    "equip",
    "explore",
    "fight",
    "go_to",
    "harvest",
    "hunt",
    "mine",
    "mine_at",
    "place",
    "plant",
    "shelter",
    "shoot",
    "sleep",
    "smelt",
    "till",
    "travel",
    "use_item",
    "wait",
    "watch",
    "wear",
]
