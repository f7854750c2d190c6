"""Find a tree and collect its logs."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import Option, max_steps, size
from gymcraft.tasks.scene import landscape
from gymcraft.tasks.task import FAR_SIGHT, Options, Task


def _goal(options: Options) -> g.Goal:
    return (
        g.milestone("log_broken", 1, g.broken("#logs")),
        g.success("logs", 10, g.holds("#logs") >= options["count"]),
        g.AGENT_DEAD,
    )


TASK = Task(
    name="chop_tree",
    version=1,
    summary="Find a tree, and collect its logs.",
    prompt=(
        "Collect logs of any wood, as many as the goal on the task_state line counts. Find a tree, walk up "
        "to it, break its trunk with your bare hands, and pick up each log that drops."
    ),
    own_options=(Option("count", 3, "How many logs to collect.", most=64), size(), max_steps(200)),
    scene=lambda options: landscape(options["size"]),
    goal=_goal,
    told=lambda options: {"item": "#minecraft:logs", "count": options["count"]},
    sight=FAR_SIGHT,
    max_ticks=2400,
)
