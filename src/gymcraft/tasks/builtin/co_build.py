"""Build a wall together. Each agent holds one of its materials, and nothing else."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import agents, max_steps
from gymcraft.tasks.scene import Fill, GameRules, Give, Scene, Start, meadow
from gymcraft.tasks.task import FAR_SIGHT, Options, Task

_MATERIALS = (
    "cobblestone", "oak_planks", "bricks", "sandstone", "glass", "white_wool", "terracotta", "birch_planks",
)  # fmt: skip
_PLACES = (-5, -4, -3, 3, 4, 5)  # of the wall, along x
_LENGTH, _HEIGHT = 8, 2


def _wall(x: int, shift: int, count: int) -> g.Blueprint:
    """The agents' materials take turns along each row."""
    cells = [(y, z) for y in range(_HEIGHT) for z in range(_LENGTH)]
    return tuple(Fill(_MATERIALS[(y + z + shift) % count], (x, y, z - _LENGTH // 2)) for y, z in cells)


def _scene(options: Options) -> Scene:
    team = range(options["agents"])
    starts = [Start(agent, (0, 0, agent - len(team) // 2)) for agent in team]
    stocks = [Give(_MATERIALS[agent], 16, slot=0, agent=agent) for agent in team]
    return meadow(10, 8, *starts, *stocks, game_rules=GameRules(pvp=False))


def _goal(options: Options) -> g.Goal:
    count = options["agents"]
    built = g.built(*(_wall(x, shift, count) for x in _PLACES for shift in range(2)))
    return (
        g.reward(built.best().change() * 10),
        g.milestone("half_built", 0, built >= 0.5),
        g.success("built", 10, built >= 1),
        g.AGENT_DEAD,
    )


TASK = Task(
    name="co_build",
    version=1,
    summary="Build a wall together, with each agent holding one of its materials.",
    prompt=(
        "Together with the other agents, build the blueprint that the goal on the task_state line lists. You "
        "hold only one of its materials, and each of the others holds another. Place yours with /set_block, "
        "from within 4.5 blocks, and do not stand in the wall. Everybody wins when it is complete."
    ),
    own_options=(agents(), max_steps(100)),
    scene=_scene,
    goal=_goal,
    sight=FAR_SIGHT,
    max_ticks=3000,
)
