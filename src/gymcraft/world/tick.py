"""Lets time pass.

A tick is life, then bodies. In a calm world life has nothing to do, so an arena never compiles it.
"""

from gymcraft.jit.decorators import entry, kernel, rare_entry
from gymcraft.world.full_tick import is_calm, tick_life
from gymcraft.world.physics_tick import tick_bodies
from gymcraft.world.state.records import AGENT, IDLE, MAX_EVENTS, World


@kernel
def _must_pause(w: World, acting: bool) -> bool:
    return (acting and w.entities[AGENT].job.kind == IDLE) or w.header.event_count > MAX_EVENTS // 2


@entry
def _advance_calm(w: World, ticks: int, acting: bool) -> int:
    for passed in range(ticks):
        if not is_calm(w) or (passed > 0 and _must_pause(w, acting)):
            return passed
        tick_bodies(w)
    return ticks


@rare_entry
def advance_alive(w: World, ticks: int, acting: bool) -> int:
    for passed in range(ticks):
        if passed > 0 and _must_pause(w, acting):
            return passed
        tick_life(w, acting)
        tick_bodies(w)
    return ticks


def advance(w: World, ticks: int, acting: bool) -> int:
    """Runs from one to `ticks` ticks, and returns how many.

    It stops early when the events need reading, and, during an action, when the agent's job has ended.
    """
    return _advance_calm(w, ticks, acting) or advance_alive(w, ticks, acting)
