"""Live from late afternoon until dawn, starting with empty hands."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import max_steps, size
from gymcraft.tasks.scene import SURVIVAL, landscape
from gymcraft.tasks.task import FAR_SIGHT, Task

_START, _DAWN = 11000, 23500


def _alive_at(time_of_day: int) -> g.Measure:
    return (g.ticks >= time_of_day - _START) & g.health


_GOAL = (
    g.milestone("nightfall", 0.5, _alive_at(13000)),
    g.milestone("evening", 1, _alive_at(15500)),
    g.milestone("midnight", 2, _alive_at(18000)),
    g.milestone("small_hours", 2, _alive_at(21000)),
    g.success("dawn", 10, _alive_at(_DAWN)),
    g.AGENT_DEAD,
)

TASK = Task(
    name="survive_night",
    version=1,
    summary="Stay alive from late afternoon until dawn.",
    prompt=(
        f"Stay alive until time_of_day is {_DAWN}. You start with empty hands at {_START}, and monsters come "
        "from 13000 on. Make a shelter: dig three blocks down into dirt, pick up what drops, and close the "
        "hole over your head. Time passes only while you act: a /noop takes one tick, and breaking stone "
        "by hand takes 150."
    ),
    # Enough to wait the night out one tick at a time.
    own_options=(size(), max_steps(_DAWN - _START)),
    scene=lambda options: landscape(options["size"], game_rules=SURVIVAL, time_of_day=_START),
    goal=lambda options: _GOAL,
    told=lambda options: {"survive_until": _DAWN},
    sight=FAR_SIGHT,
    max_ticks=_DAWN - _START,
)
