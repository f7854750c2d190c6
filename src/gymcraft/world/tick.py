"""The tick loop.

A tick runs full_tick.py, then physics_tick.py. Worlds with no mobs, fluids or weather use a physics-only
tick, and never compile the other.
"""

from gymcraft.jit.decorators import entry, kernel, rare_entry
from gymcraft.world.full_tick import is_physics_only, tick_full
from gymcraft.world.physics_tick import tick_physics
from gymcraft.world.state.records import AGENT, IDLE, MAX_EVENTS, World


@kernel
def _must_pause(w: World, acting: bool) -> bool:
    return (acting and w.entities[AGENT].job.kind == IDLE) or w.header.event_count > MAX_EVENTS // 2


@entry
def _advance_calm(w: World, ticks: int, acting: bool) -> int:
    for passed in range(ticks):
        if not is_physics_only(w) or (passed > 0 and _must_pause(w, acting)):
            return passed
        tick_physics(w)
    return ticks


@rare_entry
def advance_full(w: World, ticks: int, acting: bool) -> int:
    for passed in range(ticks):
        if passed > 0 and _must_pause(w, acting):
            return passed
        tick_full(w, acting)
        tick_physics(w)
    return ticks


def advance(w: World, ticks: int, acting: bool) -> int:
    """Runs from one to `ticks` ticks, and returns how many.

    It stops early when the event log is half full or, with `acting`, when the agent's action has ended.
    """
    return _advance_calm(w, ticks, acting) or advance_full(w, ticks, acting)
