"""The game tick, and the loop that runs it.

A tick has two parts. `tick_full` runs the weather, fluids, furnaces, hazards, mob AI and combat. Then in
`tick_physics` entities move, and walking, pickup and digging progress. Worlds with no mobs, fluids or weather
run only the second part, and never compile the first.
"""

from gymcraft.jit.decorators import entry, kernel, rare_entry
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import tick_digging
from gymcraft.world.blocks.fluids import push_by_current
from gymcraft.world.blocks.furnaces import tick_furnace
from gymcraft.world.blocks.scheduled_ticks import run_scheduled_ticks
from gymcraft.world.entities.combat import drop_loot_and_remove, tick_fight
from gymcraft.world.entities.hazards import HAZARDS, is_unaffected, tick_hazards
from gymcraft.world.entities.health import hurt
from gymcraft.world.entities.hunger import tick_eating, tick_hunger
from gymcraft.world.entities.item_entities import abort_walk, tick_item, tick_pickup
from gymcraft.world.entities.lifecycle import end_action
from gymcraft.world.entities.mob_ai import tick_mob_ai
from gymcraft.world.entities.projectiles import tick_non_living
from gymcraft.world.pathfinding.navigation import has_arrived, stop_before_danger, tick_walking
from gymcraft.world.physics.flat_ground import check_flat_ground
from gymcraft.world.physics.movement import push_entities
from gymcraft.world.physics.travel import is_standing_still, travel
from gymcraft.world.state.records import (
    AGENT,
    ATTACKING,
    DIED,
    DIGGING,
    DONE,
    EATING,
    FETCHING,
    IDLE,
    MAX_EVENTS,
    WALKING,
    Entity,
    World,
)
from gymcraft.world.tables.schema import PLAYER, STORAGE
from gymcraft.world.weather_and_spawning import tick_weather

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


@kernel
def is_physics_only(w: World) -> bool:
    """Whether `tick_full` would change nothing."""
    header, agent = w.header, w.entities[AGENT]
    settings = header.settings
    busy = settings.daylight_cycle | settings.weather_cycle | settings.spawning | settings.hunger
    busy |= settings.agent_ai | header.thundering | (header.update_count > 0)
    for index in range(header.container_count):
        busy |= w.containers[index].kind != STORAGE
    for index in range(AGENT + 1, header.entity_count):
        e = w.entities[index]
        busy |= e.id != 0 and (e.type != w.tables.item_type or e.touching & HAZARDS != 0)
    return not busy and agent.job.kind < ATTACKING and is_unaffected(w, agent)


@kernel
def tick_full(w: World, acting: bool) -> None:
    tick_weather(w)
    run_scheduled_ticks(w)
    for index in range(w.header.container_count):
        if w.containers[index].kind != STORAGE:
            tick_furnace(w, w.containers[index])
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.id == 0 or (e.living and e.health <= 0):
            continue
        push_by_current(w, e)
        if not e.living:
            tick_non_living(w, e)
            continue
        if not is_unaffected(w, e):
            tick_hazards(w, e)
        push_entities(w, index)
        if not e.mindless and (index != AGENT or (w.header.settings.agent_ai and not acting)):
            tick_mob_ai(w, e)
        if e.job.kind == ATTACKING:
            tick_fight(w, e)
        elif e.job.kind == EATING:
            tick_eating(w, e)
    if w.header.settings.hunger:
        tick_hunger(w, w.entities[AGENT])
    for index in range(AGENT + 1, w.header.entity_count):
        e = w.entities[index]
        if e.living and e.health <= 0 and w.tables.entities[e.type].mind != PLAYER:
            drop_loot_and_remove(w, e)


@kernel
def _must_pause(w: World, acting: bool) -> bool:
    return (acting and w.entities[AGENT].job.kind == IDLE) or w.header.event_count > MAX_EVENTS // 2


@entry
def _advance_physics_only(w: World, ticks: int, acting: bool) -> int:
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
    return _advance_physics_only(w, ticks, acting) or advance_full(w, ticks, acting)
