"""Be the last agent alive, in a closed arena."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import agents, max_steps
from gymcraft.tasks.scene import Fill, Give, Scatter, Scene, Start, meadow
from gymcraft.tasks.task import FAR_SIGHT, Options, Task

# Cells, each with the yaw that faces the middle. The seed decides who starts where.
_STARTS = (
    ((-5, 0, 0), -90), ((5, 0, 0), 90), ((0, 0, -5), 0), ((0, 0, 5), 180),
    ((-4, 0, -4), -45), ((4, 0, 4), 135), ((4, 0, -4), 45), ((-4, 0, 4), -135),
)  # fmt: skip


def _scene(options: Options) -> Scene:
    starts = [Start(None, cell, yaw) for cell, yaw in _STARTS[: options["agents"]]]
    arena = Fill("bedrock", (-7, -1, -7), (7, 3, 7)), Fill("air", (-6, 0, -6), (6, 3, 6))
    cover = Scatter("cobblestone", 6, (-3, 0, -3), (3, 0, 3))
    return meadow(9, 8, *arena, cover, *starts, Give("stone_sword", 1, slot=0))


def _goal(options: Options) -> g.Goal:
    rivals = g.others(g.health)
    return (
        g.reward((g.health - rivals * (1 / (options["agents"] - 1))).change() * 0.05),
        g.success("last_alive", 10, g.health & ~rivals),
        g.AGENT_DEAD,
    )


TASK = Task(
    name="duel",
    version=1,
    summary="Be the last agent alive, with a stone sword.",
    prompt=(
        "Kill the other agents, and stay alive. Each has a stone sword, and nobody heals. /set_attack_target "
        "chases one and strikes until it is dead; /attack_once strikes once at one within 3 blocks."
    ),
    own_options=(agents(), max_steps(300)),
    scene=_scene,
    goal=_goal,
    told=lambda options: {"last_alive": True},
    sight=FAR_SIGHT,
    max_ticks=2400,
)
