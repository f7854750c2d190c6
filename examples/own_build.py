"""A task in a world of your own: get a log from around a place that you read off the F3 screen.

Try: gymcraft run examples/own_build.py --option save=path/to/world --option x=8 --option y=64 --option z=8
"""

from gymcraft.tasks import FAR_SIGHT, Fill, Option, Task, from_save, goal, max_steps, meadow

BORDER = 29_000_000


def scene(options):
    if not options["save"]:  # a task must also start with its default options
        return meadow(8, 8, Fill("oak_log", (3, 0, 3), (3, 2, 3)))
    x, y, z = options["x"], options["y"], options["z"]
    return from_save(options["save"], (x - 24, y - 16, z - 24), (x + 24, y + 24, z + 24), start=(x, y, z))


TASK = Task(
    name="own_build",
    version=1,
    summary="Get a log in a box cut from a save.",
    prompt="Find a tree, or anything built of logs, and get one log.",
    own_options=(
        Option("save", "", "The world's folder, which holds level.dat."),
        Option("x", 0, "Where the agent starts.", least=-BORDER, most=BORDER),
        Option("y", 64, "The height of its feet.", least=-64, most=319),
        Option("z", 0, "Where the agent starts.", least=-BORDER, most=BORDER),
        max_steps(100),
    ),
    scene=scene,
    goal=lambda options: (goal.success("log", 10, goal.holds("#logs")), goal.AGENT_DEAD),
    told=lambda options: {"item": "#minecraft:logs", "count": 1},
    sight=FAR_SIGHT,
)
