"""Lets time pass."""

from gymcraft.world.compiling import entry, kernel
from gymcraft.world.digging import dig
from gymcraft.world.drops import tick_item
from gymcraft.world.fetching import fetch, give_up
from gymcraft.world.health import hurt
from gymcraft.world.jobs import finish
from gymcraft.world.records import clear
from gymcraft.world.state import (
    AGENT,
    DIED,
    DIGGING,
    DONE,
    FETCHING,
    IDLE,
    MAX_EVENTS,
    WALKING,
    Entity,
    World,
)
from gymcraft.world.travel import travel
from gymcraft.world.walking import has_arrived, walk

VOID_DEPTH = 64  # this far below the world, the void hurts


@kernel
def _tick_living(w: World, e: Entity) -> None:
    job = e.job
    if (job.kind == WALKING or job.kind == FETCHING) and not has_arrived(e):
        outcome = walk(w, e)
        if outcome != DONE:
            give_up(e, outcome)
    travel(w, e)
    clear(e.keys)
    e.hurt_cooldown = max(0, e.hurt_cooldown - 1)
    if e.y < w.header.area.y - VOID_DEPTH:
        hurt(w, e, 4.0, 0)

    if e.health <= 0:
        finish(e, DIED)
    elif job.kind == WALKING and has_arrived(e):
        finish(e, DONE)
    elif job.kind == FETCHING:
        fetch(w, e)
    elif job.kind == DIGGING:
        dig(w, e)


@kernel
def _tick(w: World) -> None:
    w.header.tick += 1
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0:
            continue
        e.age += 1
        if e.living and e.health > 0:
            _tick_living(w, e)
        elif not e.living and e.y >= w.header.area.y - VOID_DEPTH:
            tick_item(w, e)
        elif index != AGENT:
            clear(e)


@entry
def advance(w: World, ticks: int, until_idle: bool) -> int:
    """Runs from one to `ticks` ticks, and returns how many.

    It stops early when the events need reading, and, if asked to, when the agent's job has ended.
    """
    passed = 0
    while True:
        _tick(w)
        passed += 1
        idle = until_idle and w.entities[AGENT].job.kind == IDLE
        if passed >= ticks or idle or w.header.event_count > MAX_EVENTS // 2:
            return passed
