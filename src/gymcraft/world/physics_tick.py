"""The physics tick, which every world runs: entities move, and walking, pickup and digging progress."""

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import tick_digging
from gymcraft.world.entities.health import hurt
from gymcraft.world.entities.item_entities import tick_item
from gymcraft.world.entities.long_actions import end_action
from gymcraft.world.entities.pickup import abort_walk, tick_pickup
from gymcraft.world.pathfinding.navigation import has_arrived, stop_before_danger, tick_walking
from gymcraft.world.physics.flat_ground import check_flat_ground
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
        outcome = tick_walking(w, e)
        if outcome != DONE:
            abort_walk(e, outcome)
    travel(w, e)
    clear(e.keys)
    e.hurt_cooldown = max(0, e.hurt_cooldown - 1)
    if e.y < w.header.area.y - VOID_DEPTH:
        hurt(w, e, 4.0, 0)

    if (job.kind == WALKING or job.kind == FETCHING) and has_arrived(e):
        stop_before_danger(w, e)
    if job.kind == WALKING and has_arrived(e):
        end_action(e, DONE)
    elif job.kind == FETCHING:
        tick_pickup(w, e)
    elif job.kind == DIGGING:
        tick_digging(w, e)


@kernel
def tick_physics(w: World) -> None:
    w.header.tick += 1
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0:
            continue
        e.age += 1
        if e.living:
            check_flat_ground(w, e)
            if e.health > 0 and not (e.job.kind == IDLE and e.hurt_cooldown == 0 and is_standing_still(e)):
                _tick_living(w, e)
            if e.health <= 0:
                end_action(e, DIED)
        elif e.y < w.header.area.y - VOID_DEPTH:
            clear(e)
        elif e.type == w.tables.item_type:
            tick_item(w, e)
