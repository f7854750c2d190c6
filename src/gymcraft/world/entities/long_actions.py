"""Starting and ending a long action (`Entity.job`), such as walking, digging or eating."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.state.records import IDLE, Entity


@kernel
def begin_action(e: Entity, kind: int, x: float, y: float, z: float) -> None:
    clear(e.job)
    clear(e.route)
    e.job.kind, e.job.x, e.job.y, e.job.z = kind, x, y, z


@kernel
def end_action(e: Entity, outcome: int) -> None:
    e.job.kind, e.job.outcome, e.job.haste = IDLE, outcome, 0.0
