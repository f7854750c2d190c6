"""The physics tick, which every world runs: entities move, and walking, pickup and digging progress."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import dig
from gymcraft.world.entities.health import hurt
from gymcraft.world.entities.item_entities import tick_item
from gymcraft.world.entities.long_actions import finish
from gymcraft.world.entities.pickup import fetch, give_up
from gymcraft.world.pathfinding.navigation import has_arrived, stop_before_danger, walk
from gymcraft.world.physics.flat_ground import survey
from gymcraft.world.physics.travel import is_standing_still, travel
from gymcraft.world.state.records import (
    DIED,
    DIGGING,
    DONE,
    FETCHING,
    IDLE,
    WALKING,
    Entity,
    World,
)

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

    if (job.kind == WALKING or job.kind == FETCHING) and has_arrived(e):
        stop_before_danger(w, e)
    if job.kind == WALKING and has_arrived(e):
        finish(e, DONE)
    elif job.kind == FETCHING:
        fetch(w, e)
    elif job.kind == DIGGING:
        dig(w, e)


@kernel
def tick_bodies(w: World) -> None:
    w.header.tick += 1
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0:
            continue
        e.age += 1
        if e.living:
            survey(w, e)
            if e.health > 0 and not (e.job.kind == IDLE and e.hurt_cooldown == 0 and is_standing_still(e)):
                _tick_living(w, e)
            if e.health <= 0:
                finish(e, DIED)
        elif e.y < w.header.area.y - VOID_DEPTH:
            clear(e)
        elif e.type == w.tables.item_type:
            tick_item(w, e)
