"""From empty hands to raw iron, in a small arena that has just enough wood and stone."""

from typing import Any

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import Option, max_steps
from gymcraft.tasks.scene import Fill, Scatter, Scene, meadow
from gymcraft.tasks.task import EpisodeView, Options, Task, milestone_progress, position

_ARENA = (-4, 0, -4), (4, 2, 4)
_FIXED = (
    Fill("oak_log", (2, 0, -1), (2, 0, 1)),
    Fill("oak_log", (3, 0, 1)),
    Fill("stone", (-2, 0, -2), (-2, 0, 2)),
    Fill("iron_ore", (0, 0, 3)),
)
# The outer ring stays free, so that no drop can hop out of the arena.
_SHUFFLED = tuple(
    Scatter(block, amount, (-3, 0, -3), (3, 0, 3))
    for block, amount in (("oak_log", 4), ("stone", 5), ("iron_ore", 1))
)


def _scene(options: Options) -> Scene:
    floor, roof = Fill("bedrock", (-4, -1, -4), (4, -1, 4)), Fill("bedrock", (-4, 3, -4), (4, 3, 4))
    return meadow(13, 11, floor, roof, *(_SHUFFLED if options["shuffle"] else _FIXED))


def _goal(options: Options) -> g.Goal:
    return (
        g.milestone("log", 0.5, g.holds("#logs")),
        g.milestone("crafting_table", 1, g.holds("crafting_table") | g.placed("crafting_table")),
        g.milestone("wooden_pickaxe", 1.5, g.holds("wooden_pickaxe")),
        g.milestone("cobblestone", 1, g.holds("cobblestone")),
        g.milestone("stone_pickaxe", 2, g.holds("stone_pickaxe")),
        g.success("raw_iron", 10, g.holds("raw_iron")),
        g.AGENT_DEAD,
        g.failure("out_of_bounds", g.away > 4.5),
        g.failure("iron_lost", ~(g.blocks("iron_ore", *_ARENA) | g.lying("raw_iron", *_ARENA))),
    )


def _facts(episode: EpisodeView) -> dict[str, Any]:
    return {
        "max_steps": episode.options["max_steps"],
        "origin": position(episode.scene.origin),
        "log_positions": [position(cell) for cell in episode.level.cells_of("oak_log")],
        "stone_positions": [position(cell) for cell in episode.level.cells_of("stone")],
        "iron_ore_position": position(episode.level.cells_of("iron_ore")[0]),
    }


TASK = Task(
    name="iron_mining",
    version=1,
    summary="From empty hands to raw iron, in a 9x9 arena.",
    prompt=(
        "Get raw iron. You start with empty hands in the middle of a 9x9 arena with a bedrock floor, which "
        "holds 4 oak logs, 5 stone and 1 iron ore. Collect logs, craft planks, sticks and a crafting table, "
        "then a wooden pickaxe. Mine 3 stone with it, craft a stone pickaxe, mine the ore with that, and "
        "pick up the raw iron. You lose if you leave the bedrock, or break the ore with a weaker tool."
    ),
    actions=(
        "noop", "move_to", "break_block", "set_block", "open_menu", "close_menu", "move_menu_item",
        "pick_up_item", "update_interesting_blocks",
    ),
    observations=("self", "nearby_blocks", "interesting_blocks", "nearby_items", "menu", "world"),
    own_options=(max_steps(128), Option("shuffle", False, "Lays the same blocks out by the seed.")),
    pickup_reach=2.0,
    free_placing=True,
    scene=_scene,
    goal=_goal,
    facts=_facts,
    progress=milestone_progress,
    ignores_unknown_options=True,
)  # fmt: skip
