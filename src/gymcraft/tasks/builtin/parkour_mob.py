"""Climb by jumping and placing blocks underfoot."""

from typing import Any

from gymcraft.rules import vanilla
from gymcraft.tasks import goal as g
from gymcraft.tasks.options import Option, max_steps, placeable_block
from gymcraft.tasks.scene import Fill, Give, Scene, meadow
from gymcraft.tasks.task import EpisodeView, Options, Sight, Task


def _scene(options: Options) -> Scene:
    rules = vanilla()
    item = rules.items[rules.blocks[options["block"]].item]
    floor, stock = Fill("stone", (-3, -1, -3), (3, -1, 3)), Give(item.name, options["block_count"], slot=0)
    return meadow(12, options["target_height"] + 8, floor, stock, backpack=False)


def _goal(options: Options) -> g.Goal:
    at_target = g.height >= options["target_height"]
    gained = g.height.floor().change()
    return (
        g.reward(g.height.change()),
        g.reward((g.in_hand.change() < 0) * 0.1),
        g.reward((at_target & (gained > 0)) * gained * 0.2),
        g.success("target_height", 10, at_target),
        g.AGENT_DEAD,
        g.cutoff("out_of_bounds", g.away > 3),
        g.cutoff("resource_exhausted", ~g.in_hand),
    )


def _progress(episode: EpisodeView) -> dict[str, Any]:
    return {
        "height": episode.body.y - episode.scene.origin[1],
        "target_height": episode.options["target_height"],
        "remaining_blocks": episode.level.held_by(episode.body).count,
        "steps": episode.steps,
        "success": episode.goal.success,
        "out_of_bounds": "out_of_bounds" in episode.holding(),
        "resource_exhausted": "resource_exhausted" in episode.holding(),
    }


TASK = Task(
    name="parkour_mob",
    version=1,
    summary="Climb to a height by jumping and placing blocks underfoot.",
    prompt=(
        "Climb as high as you can, until the episode ends. Jump, wait until your feet are a whole block up "
        "(three ticks in all), and place the block that you hold, stone unless it was changed, where they "
        "were. Land before you jump again. Stay within 3 blocks of the start, and do not run out of blocks."
    ),
    actions=("noop", "jump", "set_block", "step_move"),
    observations=("self", "nearby_blocks", "world"),
    own_options=(
        Option("block", "minecraft:stone", "The block in the agent's hand.", clean=placeable_block),
        Option("block_count", 32, "How many it holds.", most=1024),
        Option("target_height", 8, "How many blocks it must climb.", most=256),
        max_steps(256),
    ),
    sight=Sight(max_blocks=64),
    max_ticks=1200,
    free_placing=True,
    scene=_scene,
    goal=_goal,
    progress=_progress,
    ignores_unknown_options=True,
)
