"""Kill mobs with a sword. It starts at nightfall, so that none of them burns in the sun."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import Option, max_steps, mob, size
from gymcraft.tasks.scene import Give, Scene, Surround, landscape
from gymcraft.tasks.task import FAR_SIGHT, Options, Task


def _scene(options: Options) -> Scene:
    sword, mobs = Give("iron_sword", 1, slot=0), Surround(options["mob"], options["count"], 6, 10)
    return landscape(options["size"], sword, mobs, village=False, animals=False, time_of_day=13500)


def _goal(options: Options) -> g.Goal:
    # Any death counts, since a mob that is knocked off a cliff has been beaten too.
    dead, alive = g.died(options["mob"]), g.mobs(options["mob"])
    return (
        g.milestone("first_blood", 1, g.mob_health(options["mob"]).change() < 0),
        g.reward(dead.change()),
        g.success("all_slain", 10, (dead >= options["count"]) & g.health),
        g.AGENT_DEAD,
        g.failure("mob_lost", dead + alive < options["count"]),
    )


TASK = Task(
    name="fight",
    version=1,
    summary="Kill the mobs around you with a sword.",
    prompt=(
        "Kill the mobs that the goal on the task_state line names, and stay alive. They start 6 to 10 blocks "
        "away, and you hold an iron sword. /set_attack_target chases a mob and strikes until it is dead; "
        "/attack_once strikes once at one within reach. A creeper that blows itself up loses you the task."
    ),
    own_options=(
        Option("mob", "minecraft:zombie", "What to fight.", clean=mob),
        Option("count", 2, "How many there are.", most=32),
        size(),
        max_steps(300),
    ),
    scene=_scene,
    goal=_goal,
    told=lambda options: {"kill": options["mob"], "count": options["count"]},
    sight=FAR_SIGHT,
    max_ticks=2400,
)
