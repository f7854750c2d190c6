"""Obtain any item from an empty inventory, in a world with nights, monsters and hunger."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.builtin.item_milestones import milestones_towards
from gymcraft.tasks.options import Option, item_or_tag, max_steps, size
from gymcraft.tasks.scene import SURVIVAL, landscape
from gymcraft.tasks.task import FAR_SIGHT, Options, Task

SURVIVAL_TIPS = (
    "You start with empty hands. Logs give planks, sticks and a crafting table. A wooden pickaxe mines "
    "stone and coal, a stone one iron ore, and an iron one gold and diamonds. A furnace, made of 8 "
    "cobblestone, smelts one item in 10 seconds with coal or wood as fuel. Monsters come in the dark, and "
    "night lasts from time_of_day 13000 to 23000. Eat when your food is low, and keep away from lava."
)


def _goal(options: Options) -> g.Goal:
    item = options["item"]
    won = g.success(item.partition(":")[2], 10, g.holds(item) >= options["count"])
    return (*(line for line in milestones_towards(item) if line.name != won.name), won, g.AGENT_DEAD)


TASK = Task(
    name="obtain",
    version=1,
    summary="Get any item from empty hands, in survival.",
    prompt=f"Get the item that the goal on the task_state line names, as many as it counts. {SURVIVAL_TIPS}",
    own_options=(
        Option("item", "minecraft:iron_pickaxe", "The item to get, or a #tag.", clean=item_or_tag),
        Option("count", 1, "How many to hold at once.", most=1024),
        size(),
        max_steps(3000),
    ),
    scene=lambda options: landscape(options["size"], game_rules=SURVIVAL),
    goal=_goal,
    told=lambda options: {"item": options["item"], "count": options["count"]},
    sight=FAR_SIGHT,
    max_ticks=24_000,
)
