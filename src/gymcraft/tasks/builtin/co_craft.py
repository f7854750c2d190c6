"""Make a stone pickaxe together. The first agent can mine the stone, and the others have the sticks."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import agents, max_steps
from gymcraft.tasks.scene import GameRules, Give, Scatter, Scene, meadow
from gymcraft.tasks.task import FAR_SIGHT, Options, Task


def _scene(options: Options) -> Scene:
    """Stone drops nothing without the pickaxe, and nothing here can be made into a stick."""
    sticks = [Give("stick", 2, slot=8, agent=agent) for agent in range(1, options["agents"])]
    table = Scatter("crafting_table", 1, (-6, 0, -6), (6, 0, 6))
    stone = Scatter("stone", 5, (-6, 0, -6), (6, 0, 6))
    pickaxe = Give("wooden_pickaxe", 1, slot=0, agent=0)
    return meadow(9, 8, table, stone, pickaxe, *sticks, game_rules=GameRules(pvp=False))


def _goal(options: Options) -> g.Goal:
    return (
        g.milestone("cobblestone", 1, g.team(g.holds("cobblestone")) >= 3),
        g.success("stone_pickaxe", 10, g.team(g.holds("stone_pickaxe"))),
        g.AGENT_DEAD,
        g.failure("partner_dead", g.died("player")),
    )


TASK = Task(
    name="co_craft",
    version=1,
    summary="Make a stone pickaxe together, with the tool and the sticks held by different agents.",
    prompt=(
        "Together with the other agents, make a stone pickaxe from 3 cobblestone and 2 sticks at the "
        "crafting table. agent_0 has a wooden pickaxe, without which stone drops nothing. Every other "
        "agent has 2 sticks, and there is no wood. /update_interesting_blocks finds the stone and the "
        "table. Agree by chat who crafts, and hand items over with /drop_item and /pick_up_item. Everybody "
        "wins as soon as one of you holds the stone pickaxe."
    ),
    own_options=(agents(), max_steps(100)),
    scene=_scene,
    goal=_goal,
    told=lambda options: {"item": "minecraft:stone_pickaxe", "together": True},
    sight=FAR_SIGHT,
    max_ticks=3000,
)
