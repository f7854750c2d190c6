"""Find and open a chest. Every world of this task has a village."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import max_steps, size
from gymcraft.tasks.scene import landscape
from gymcraft.tasks.task import FAR_SIGHT, Task

_GOAL = (
    g.milestone("set_out", 1, g.away > 8),
    g.success("chest_opened", 10, g.opened("chest") & ~g.placed("chest")),
    g.AGENT_DEAD,
    g.failure("chest_placed", g.placed("chest")),
)

TASK = Task(
    name="open_chest",
    version=1,
    summary="Find the nearest chest, and look inside.",
    prompt=(
        "Find the nearest chest, and open it with /open_menu block X Y Z. There is a village in this world, "
        "with chests in its houses. Add minecraft:chest to your interesting blocks, explore until you see "
        "planks, paths or villagers, and go inside. You lose if you place a chest yourself."
    ),
    own_options=(size(least=48), max_steps(400)),
    scene=lambda options: landscape(options["size"], village=True),
    goal=lambda options: _GOAL,
    told=lambda options: {"open": "minecraft:chest"},
    sight=FAR_SIGHT,
)
