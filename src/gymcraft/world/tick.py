"""The game tick, and the loop that runs it.

One `tick` serves the protocol, the arrays and the sandbox, and `WorldRules` has what differs between them.
It first runs the weather, fluids, plants, furnaces, hazards, mob AI and combat. Then entities move, and
walking, pickup and digging progress. A world with one player and no mobs, fluids, growing plants or weather
needs only that second part, and never compiles the first.
"""

from gymcraft.jit.decorators import entry, kernel, rare_entry
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.breaking import tick_digging
from gymcraft.world.blocks.fluids import push_by_current
from gymcraft.world.blocks.furnaces import tick_furnace
from gymcraft.world.blocks.light import is_sunny
from gymcraft.world.blocks.random_ticks import run_random_ticks
from gymcraft.world.blocks.scheduled_ticks import run_scheduled_ticks
from gymcraft.world.entities.combat import drop_loot_and_remove, tick_fight
from gymcraft.world.entities.hazards import (
    burns_in_the_sun,
    is_unaffected,
    is_unaffected_in_shade,
    tick_hazards,
)
from gymcraft.world.entities.health import hurt
from gymcraft.world.entities.hunger import tick_eating, tick_hunger
from gymcraft.world.entities.item_entities import abort_walk, tick_item, tick_pickup
from gymcraft.world.entities.lifecycle import end_action, remove_entity
from gymcraft.world.entities.mob_ai import tick_mob_ai
from gymcraft.world.entities.projectiles import tick_non_living
from gymcraft.world.entities.shields import tick_blocking
from gymcraft.world.pathfinding.navigation import has_arrived, stop_before_danger, tick_walking
from gymcraft.world.physics.client_movement import update_pose
from gymcraft.world.physics.flat_ground import check_flat_ground
from gymcraft.world.physics.movement import push_entities
from gymcraft.world.physics.travel import is_standing_still, travel
from gymcraft.world.player.bow import tick_drawing
from gymcraft.world.player.held_items import collect_items
from gymcraft.world.player.players import handle_death, is_in_play, player_in_turn
from gymcraft.world.player.sleeping import tick_sleeping
from gymcraft.world.state.entity_grid import has_row, update_grid
from gymcraft.world.state.entity_index import FEW_ENTITIES, sort_entities
from gymcraft.world.state.events import must_read_events
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import (
    ATTACKING,
    BLOCKING,
    DIED,
    DIGGING,
    DONE,
    DRAWING,
    EATING,
    FETCHING,
    IDLE,
    SLEEPING,
    WALKING,
    Entity,
    World,
)
from gymcraft.world.state.resting import next_awake, rest, rest_again, wake_all, wake_due
from gymcraft.world.storage.shulker_boxes import update_shulker_boxes
from gymcraft.world.tables.schema import HAZARDS, STORAGE
from gymcraft.world.weather_and_spawning import tick_weather

VOID_DEPTH = 64  # this far below the world, the void hurts


@kernel
def _tick_living(w: World, e: Entity) -> None:
    job = e.job
    if (job.kind == WALKING or job.kind == FETCHING) and not has_arrived(e):
        outcome = tick_walking(w, e)
        if outcome != DONE:
            abort_walk(e, outcome)
    if e.player and w.header.players[e.player - 1].has_client:
        update_pose(w, e)
    else:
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
def _is_idle(e: Entity) -> bool:
    return e.job.kind == IDLE and e.hurt_cooldown == 0 and is_standing_still(e)


@kernel
def _move_living(w: World, e: Entity) -> bool:
    """Returns whether nothing has changed, so that nothing would in the next tick either."""
    is_still, y, touching = _is_idle(e), e.y, e.touching
    if is_still and e.on_the_flat:
        return True
    _tick_living(w, e)
    return is_still and is_standing_still(e) and e.y == y and e.touching == touching


@kernel
def _move_entity(w: World, index: int) -> None:
    e = w.entities[index]
    if e.living:
        check_flat_ground(w, e)
        is_still = e.health > 0 and _move_living(w, e)
        if e.health <= 0:
            end_action(e, DIED)
            if e.player:
                handle_death(w, e)
        elif is_still and not (e.player or e.mind.provoked) and is_unaffected_in_shade(e):
            rest(w, index, -e.age - e.id, burns_in_the_sun(w, e))
    elif e.y < w.header.area.y - VOID_DEPTH:
        remove_entity(w, e)
    elif e.type == w.tables.item_type and tick_item(w, e):
        rest(w, index, -e.age - 1, False)
    update_grid(w, index)


@kernel
def _tick_physics(w: World) -> None:
    """The players go first, in an order that changes, and then all others."""
    header = w.header
    header.tick += 1
    count, w.resting.unvisited = header.entity_count, -1
    for turn in range(header.player_count):
        player = header.players[player_in_turn(w, turn)]
        if player.used:
            w.entities[player.entity].age += 1
            _move_entity(w, player.entity)
    index = next_awake(w, 0)
    while index < count:
        e = w.entities[index]
        if e.id != 0 and not e.player:
            e.age += 1
            w.resting.unvisited = -2 << (index & 63)
            _move_entity(w, index)
        index = next_awake(w, index + 1)
    w.resting.unvisited = 0
    while w.header.entity_count > FEW_ENTITIES and w.entities[w.header.entity_count - 1].id == 0:
        w.header.entity_count -= 1
    w.header.first_gap = min(w.header.first_gap, w.header.entity_count)


@kernel
def _is_physics_only(w: World) -> bool:
    """Whether `_tick_physics` would do all that `tick` does."""
    header, settings = w.header, w.header.settings
    busy = settings.daylight_cycle | settings.weather_cycle | settings.spawning | settings.hunger
    busy |= settings.agent_ai | settings.pickup_on_touch | header.thundering | (header.player_count > 1)
    busy |= header.ticking_count > 0
    if busy or header.update_count > 0 or header.postponed.size_x > 0 or header.entity_count > FEW_ENTITIES:
        return False
    for index in range(header.container_count):
        busy |= w.containers[index].kind != STORAGE
    for index in range(header.entity_count):
        e = w.entities[index]
        if e.player:
            busy |= e.job.kind >= ATTACKING or not is_unaffected(w, e)
        else:
            busy |= e.id != 0 and (e.type != w.tables.item_type or e.touching & HAZARDS != 0)
    return not busy


@kernel
def _tick_entity(w: World, index: int) -> None:
    e, header = w.entities[index], w.header
    if e.living and e.health <= 0:
        return
    push_by_current(w, e)
    if not e.living:
        tick_non_living(w, e)
        return
    if not is_unaffected(w, e):
        tick_hazards(w, e)
    if not has_row(w.resting.apart, index):
        push_entities(w, index)
    has_ai = not e.player or (header.settings.agent_ai and not header.players[e.player - 1].acting)
    if has_ai and not e.mindless:
        tick_mob_ai(w, e)
    if e.job.kind == ATTACKING:
        tick_fight(w, e)
    elif e.job.kind == EATING:
        tick_eating(w, e)
    elif e.job.kind == DRAWING:
        tick_drawing(w, e)
    elif e.job.kind == BLOCKING:
        tick_blocking(w, e)
    elif e.job.kind == SLEEPING:
        tick_sleeping(w, e)


@kernel
def _tick_entities(w: World) -> bool:
    """Returns whether a mob may be dead."""
    wake_due(w, is_sunny(w))
    count, has_dead = w.header.entity_count, False
    for turn in range(w.header.player_count):
        player = w.header.players[player_in_turn(w, turn)]
        if player.used:
            _tick_entity(w, player.entity)
    index = next_awake(w, 0)
    while index < count:
        e = w.entities[index]
        if e.id != 0 and not e.player:
            has_dead |= e.living & (e.health <= 0)
            _tick_entity(w, index)
            if _is_idle(e) and is_unaffected_in_shade(e):
                rest_again(w, index)
        index = next_awake(w, index + 1)
    return has_dead or not w.grid.is_valid  # any damage calls `wake_all`, which invalidates the grid


@kernel
def tick(w: World) -> None:
    header = w.header
    if header.entity_count > FEW_ENTITIES:
        sort_entities(w)
    tick_weather(w)
    run_scheduled_ticks(w)
    if header.ticking_count > 0:
        run_random_ticks(w)
    for index in range(header.container_count):
        if w.containers[index].kind != STORAGE:
            tick_furnace(w, w.containers[index])
    may_have_dead = _tick_entities(w)
    for number in range(header.player_count if header.settings.hunger else 0):
        if is_in_play(w, number):
            tick_hunger(w, w.entities[header.players[number].entity])
    for index in range(header.entity_count if may_have_dead else 0):
        e = w.entities[index]
        if e.living and e.health <= 0 and not e.player:
            drop_loot_and_remove(w, e)
    _tick_physics(w)
    for turn in range(header.player_count if header.settings.pickup_on_touch else 0):
        number = player_in_turn(w, turn)
        if is_in_play(w, number):
            collect_items(w, w.entities[header.players[number].entity])
    w.scratch.is_sorted = False


@kernel
def _must_pause(w: World) -> bool:
    for number in range(w.header.player_count):
        player = w.header.players[number]
        if player.acting and w.entities[player.entity].job.kind == IDLE:
            return True
    return must_read_events(w) or w.header.shulker_boxes_changed


@entry
def _advance_physics_only(w: World, ticks: int) -> int:
    for passed in range(ticks):
        if not _is_physics_only(w) or (passed > 0 and _must_pause(w)):
            return passed
        _tick_physics(w)
    return ticks


@rare_entry
def advance_full(w: World, ticks: int) -> int:
    passed = 0
    while passed < ticks and not (passed > 0 and _must_pause(w)):
        tick(w)
        passed += 1
    wake_all(w)  # Python may change anything
    return passed


def advance(level: Level, ticks: int) -> int:
    """Runs from one to `ticks` ticks, and returns how many. The caller then reads and clears the events.

    It stops early when there are many events, or when the action of a player who is `acting` has ended.
    """
    passed = _advance_physics_only(level.world, ticks) or advance_full(level.world, ticks)
    if level.header.shulker_boxes_changed:
        update_shulker_boxes(level)
    return passed
