"""Walk to a position that the seed chooses."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import max_steps, size
from gymcraft.tasks.scene import landscape
from gymcraft.tasks.task import FAR_SIGHT, Task

_DISTANCE = g.to_target(20, 30)
_GOAL = (
    g.milestone("within_15", 1, _DISTANCE <= 15),
    g.milestone("within_7", 1, _DISTANCE <= 7),
    g.success("arrived", 10, _DISTANCE <= 1.5),
    g.AGENT_DEAD,
)

TASK = Task(
    name="navigate",
    version=1,
    summary="Reach a position 20 to 30 blocks away.",
    prompt=(
        "Go to the position that the goal on the task_state line gives, until you are within 1.5 blocks of "
        "it. It lies on dry ground, 20 to 30 blocks away. If a walk stops short, go in shorter legs around "
        "what is in the way, or dig through it."
    ),
    own_options=(size(least=48), max_steps(200)),
    scene=lambda options: landscape(options["size"]),
    goal=lambda options: _GOAL,
    sight=FAR_SIGHT,
    max_ticks=2400,
)
