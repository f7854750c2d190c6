"""What long skills do between their steps to stay alive: get out of the water, hit back, and eat."""

import math
from collections.abc import Callable

from gymcraft.agents.body import ActionFailure, Body, Skill, action, eye_above, noops
from gymcraft.agents.planning.heuristics import DANGEROUS_MOBS, FALLING_BLOCKS, SKELETON, UNSAFE_FOOD
from gymcraft.agents.skills.armor import armor_points
from gymcraft.agents.skills.digging import break_action, wall_in
from gymcraft.agents.skills.fighting import can_come, fight, seconds_unguarded
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.agents.skills.walking import move_action, walk_action
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_ATTACK_ONCE, ACTION_BREAK_BLOCK, ACTION_USE_ITEM
from gymcraft.util.geometry import Cell, Point, above, cell_of, flat_distance

_HUNGRY = 17  # below 18, health does not regenerate
_CLOSE, _VERY_CLOSE = 8.0, 3.5  # blocks to a monster
LOW_HEALTH, _RESTED = 8, 16
_HEALING_TICKS = 85  # in which a fed player gains at least one point
_MAX_WALLS_PER_MOB = 3  # before a mob that is still in the way is fought
_IGNORE_TICKS = 100
_DEEPEST_BURIAL, _FALLING_TICKS = 12, 3
GOOD_ARMOR = 10  # points, with which a skeleton or a creeper is safe to fight
_SHORES = 4  # the most spots of dry land to try
_LONGEST_WAIT, _WARY_WAIT = 300, 20
_UNGUARDED_WAIT = 60  # where whoever runs the skill must notice an attack


def stay_alive(body: Body, is_safe: bool = False) -> Skill[None]:
    """Takes no step unless the agent is out of its depth, under attack, or hungry with food at hand."""
    was_hurt, body.last_health = body.me.health < body.last_health, body.me.health
    if not body.stays_alive:
        return
    if ACTION_BREAK_BLOCK in body.offered:
        yield from _dig_out(body, was_hurt)
    yield from _get_ashore(body)
    if not is_safe and ACTION_ATTACK_ONCE in body.offered:
        yield from _defend(body, was_hurt)
    if body.food <= _HUNGRY and not _is_out_of_depth(body):
        yield from eat(body)


def _dig_out(body: Body, was_hurt: bool) -> Skill[None]:
    """Breaks the sand or gravel that has fallen on the agent. The mod's scans do not show it."""
    blocks, head = body.memory.blocks, cell_of(eye_above(body.feet))
    if was_hurt and head not in blocks and not any(mob.hostile for mob in body.mobs()):
        yield from body.attempt(break_action(head), seconds=5)
    for _ in range(_DEEPEST_BURIAL):
        own_cells = cell_of(eye_above(body.feet)), body.cell
        if not (buried := [cell for cell in own_cells if blocks.get(cell) in FALLING_BLOCKS]):
            return
        yield from body.attempt(break_action(buried[0]), *noops(_FALLING_TICKS), seconds=5)


def eat(body: Body) -> Skill[bool]:
    """Eats the most filling thing that it holds. False if there is none."""
    inventory, items = (yield from check_inventory(body)), body.rules.items
    foods = {item: known.food for item in inventory.counts if (known := items.get(item))}
    nutrition = {item: food.nutrition for item, food in foods.items() if food and item not in UNSAFE_FOOD}
    if not nutrition:
        return False
    slot = inventory.holding(max(nutrition, key=nutrition.__getitem__))[0]
    return not (yield from body.attempt(action(ACTION_USE_ITEM, slot_id=slot.slot_id)))


def wait(body: Body, ticks: int, is_safe: bool = False) -> Skill[None]:
    """Lets time pass. It checks more often when monsters are near, unless it `is_safe` from them."""
    end = body.tick + ticks
    yield from stay_alive(body, is_safe)
    while (left := end - body.tick) > 0:
        is_wary = not is_safe and any(mob.hostile and can_come(body, mob) for mob in body.mobs())
        longest = _LONGEST_WAIT if body.stays_alive else _UNGUARDED_WAIT
        yield from body.do(*noops(min(left, _WARY_WAIT if is_wary else longest)))
        yield from stay_alive(body, is_safe)


def move_warily(
    body: Body, goal: Point, stop_distance: float, seconds: float, is_over: Callable[[], bool] = lambda: False
) -> Skill[ActionFailure | None]:
    """One `move_to`. Where there are monsters, it is cut into short steps, so that the agent can react."""
    move, stalls = move_action(goal, stop_distance), 0
    while body.stays_alive and body.has_met_monsters:
        # A walk that restarts too often does not get up a step or out of water.
        if (part := seconds_unguarded(body) * (1 + stalls)) >= seconds:
            break
        seconds, start = seconds - part, body.feet
        failure = yield from body.attempt(move, seconds=part)
        if not (failure and failure.timed_out):
            return failure
        stalls = stalls + 1 if flat_distance(body.feet, start) < part else 0
        yield from stay_alive(body)
        if is_over():
            return None
    return (yield from body.attempt(move, seconds=seconds))


def _get_ashore(body: Body) -> Skill[None]:
    """Walks to dry land, since an agent that does not swim sinks."""
    memory, tried = body.memory, set[Cell]()
    while len(tried) < _SHORES and _is_out_of_depth(body):
        here = body.cell
        near = (*memory.spots_around(here, 4, range(-1, 7)), *filter(memory.can_stand, memory.trail))
        dry = [spot for spot in near if spot not in tried and not memory.is_wet(above(spot))]
        if not dry:
            return
        tried.add(shore := min(dry, key=lambda spot: math.dist(spot, here)))
        yield from body.attempt(walk_action(shore), seconds=4 + math.dist(shore, here))


def _is_out_of_depth(body: Body) -> bool:
    me, memory, here = body.me, body.memory, body.cell
    return me.in_lava or (me.in_water and (above(here, -1) in memory.fluids or memory.is_wet(above(here))))


def _defend(body: Body, was_hurt: bool) -> Skill[None]:
    faced: set[int] = set()
    while body.me.health > 0 and (enemy := _threat(body, faced, was_hurt)):
        faced.add(enemy.entity_id)
        is_outmatched = enemy.entity_type in DANGEROUS_MOBS and armor_points(body) < GOOD_ARMOR
        is_risky = is_outmatched or body.me.health <= LOW_HEALTH
        if is_risky and body.times_walled_out[enemy.entity_id] < _MAX_WALLS_PER_MOB:
            body.times_walled_out[enemy.entity_id] += 1
            if (yield from wall_in(body)):
                yield from heal(body)
                continue
        retreat_at = 0 if is_risky else LOW_HEALTH  # to wall in, which has not been tried yet
        if not (yield from fight(body, enemy.entity_id, enemy.entity_type == SKELETON, retreat_at)):
            if body.me.health > retreat_at:
                body.ignored_mobs[enemy.entity_id] = body.tick + _IGNORE_TICKS
            else:
                faced.remove(enemy.entity_id)


def heal(body: Body) -> Skill[None]:
    """Rests behind its walls while it is badly hurt, as long as its food makes it heal."""
    while body.me.health < _RESTED:
        if body.food <= _HUNGRY and (yield from eat(body)):
            continue
        before = body.me.health
        yield from body.do(*noops(_HEALING_TICKS))
        if body.me.health <= before:
            return


def _threat(body: Body, faced: set[int], was_hurt: bool) -> ProtoEntityView | None:
    for mob in body.mobs():
        if not mob.hostile or mob.entity_id in faced:
            continue
        is_ignored = body.ignored_mobs.get(mob.entity_id, 0) > body.tick
        near = mob.distance <= (_VERY_CLOSE if is_ignored else _CLOSE)
        is_shooting = mob.entity_type == SKELETON and (was_hurt or body.me.health <= LOW_HEALTH)
        if (near or is_shooting) and can_come(body, mob):
            return mob
    return None
