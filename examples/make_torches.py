"""A task of your own. Try: gymcraft run examples/make_torches.py --option torches=8"""

from gymcraft.tasks import Fill, Option, Scatter, Task, goal, max_steps, meadow


def scene(options):
    return meadow(
        8,
        8,
        Fill("oak_log", (3, 0, 3), (3, 2, 3)),
        Fill("oak_log", (-3, 0, 3), (-3, 2, 3)),
        Scatter("coal_ore", 4, (-5, 0, -5), (5, 0, -2)),
    )


def lines(options):
    return (
        goal.milestone("pickaxe", 1, goal.holds("wooden_pickaxe")),
        goal.milestone("coal", 2, goal.holds("coal")),
        goal.success("torches", 10, goal.holds("torch") >= options["torches"]),
        goal.AGENT_DEAD,
    )


TASK = Task(
    name="make_torches",
    version=1,
    summary="Make torches from two trunks and some coal ore.",
    prompt="Craft the goal's count of torches. Coal ore needs a pickaxe, and a torch is coal over a stick.",
    own_options=(Option("torches", 4, "How many to make.", most=16), max_steps(200)),
    scene=scene,
    goal=lines,
    told=lambda options: {"item": "minecraft:torch", "count": options["torches"]},
)
