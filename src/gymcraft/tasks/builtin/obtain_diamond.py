"""Obtain a diamond from an empty inventory. Later milestones have larger rewards."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.builtin.obtain import SURVIVAL_TIPS
from gymcraft.tasks.options import max_steps, size
from gymcraft.tasks.scene import SURVIVAL, landscape
from gymcraft.tasks.task import FAR_SIGHT, Task

_GOAL = (
    g.milestone("log", 1, g.holds("#logs")),
    g.milestone("planks", 2, g.holds("#planks")),
    g.milestone("stick", 4, g.holds("stick")),
    g.milestone("crafting_table", 4, g.holds("crafting_table") | g.placed("crafting_table")),
    g.milestone("wooden_pickaxe", 8, g.holds("wooden_pickaxe")),
    g.milestone("cobblestone", 16, g.holds("cobblestone", "cobbled_deepslate")),
    g.milestone("furnace", 32, g.holds("furnace") | g.placed("furnace")),
    g.milestone("stone_pickaxe", 32, g.holds("stone_pickaxe")),
    g.milestone("raw_iron", 64, g.holds("raw_iron")),
    g.milestone("iron_ingot", 128, g.holds("iron_ingot")),
    g.milestone("iron_pickaxe", 256, g.holds("iron_pickaxe")),
    g.success("diamond", 1024, g.holds("diamond")),
    g.AGENT_DEAD,
)

TASK = Task(
    name="obtain_diamond",
    version=1,
    summary="From empty hands to a diamond, in survival.",
    prompt=(
        "Get a diamond. Diamond ore lies deep in the deepslate, just over the bedrock, and needs an iron "
        f"pickaxe. Dig stairs down, so that you never fall. {SURVIVAL_TIPS}"
    ),
    own_options=(size(), max_steps(3000)),
    scene=lambda options: landscape(options["size"], game_rules=SURVIVAL),
    goal=lambda options: _GOAL,
    told=lambda options: {"item": "minecraft:diamond", "count": 1},
    sight=FAR_SIGHT,
    max_ticks=24_000,
)
