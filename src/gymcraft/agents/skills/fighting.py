"""Fighting with the best weapon at hand."""

import math

from gymcraft.agents.body import Body, Skill, SkillError, action, eye_above, noops, position_of
from gymcraft.agents.planning.heuristics import CREEPER, SKELETON
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.menus import check_inventory, equip_actions, use_action
from gymcraft.agents.skills.walking import walk_action
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_ATTACK_ONCE, ACTION_SET_ATTACK_TARGET, Action
from gymcraft.util.geometry import above, cell_of

_REACH = 3.0  # from the eyes, which is further than a monster's
_HURT_TICKS = 10  # between two hits that count
_FASTEST_MOB = 0.2  # blocks a tick
_CLOSING_SPEED = 7.0  # blocks a second, of the agent and a creeper that walk towards each other
_FUSE_RANGE, _BLAST_RANGE = 3.0, 7.0  # blocks to a creeper
_RETREAT_CELLS = 20
_SHIELD = "minecraft:shield"
_PATIENCE = 60  # ticks without a hit, or a block's progress


def fight(body: Body, entity_id: int, chase: bool = True, retreat_at: float = 0) -> Skill[bool]:
    """Hits a mob until it is dead or gone. False if it cannot be reached, or health falls to `retreat_at`.

    It waits for an approaching monster, since each hit knocks the monster back before it can attack.
    """
    approaches, health, nearest = True, math.inf, math.inf
    deadline, recoil_until, hissing_since = 0, 0, math.inf
    while enemy := mob_with_id(body, entity_id):
        if enemy.health < health or enemy.distance < nearest - 1:
            health, nearest, deadline = enemy.health, enemy.distance, body.tick + _PATIENCE
        if body.tick >= deadline or body.me.health <= retreat_at:
            return False
        if (creeper := _nearest_creeper(body)) and creeper.distance < _FUSE_RANGE + 1:
            enemy = creeper  # it comes first, whoever the agent is after
        is_hissing = enemy.entity_type == CREEPER and enemy.distance < _FUSE_RANGE
        hissing_since = min(hissing_since, body.tick) if is_hissing else math.inf
        if body.tick - hissing_since >= _HURT_TICKS and (yield from _evade_blast(body, enemy)):
            hissing_since, deadline = math.inf, body.tick + _PATIENCE
        elif (yield from _strike(body, enemy)):
            approaches, recoil_until = True, body.tick + _HURT_TICKS
        elif not chase and (_gap(body, enemy) <= 0 or not approaches):  # hidden, or not after the agent
            return False
        elif approaches and enemy.hostile and enemy.entity_type != SKELETON:  # which shoots from where it is
            feet = body.feet
            yield from body.do(*noops(min(_HURT_TICKS, max(2, int(_gap(body, enemy) / _FASTEST_MOB)))))
            now = mob_with_id(body, enemy.entity_id) or enemy
            is_nearer = math.dist(feet, (now.x, now.y, now.z)) < enemy.distance - 0.02
            approaches = body.tick < recoil_until or is_nearer
        else:
            attack = action(ACTION_SET_ATTACK_TARGET, target_entity_id=enemy.entity_id)
            yield from body.attempt(
                *(yield from _equip_weapon(body)), attack, seconds=min(1.0, seconds_unguarded(body))
            )
            approaches = _gap(body, enemy) > _REACH
    return True


def seconds_unguarded(body: Body) -> float:
    """How long to walk among monsters before looking again."""
    if creeper := _nearest_creeper(body):
        return min(1.0, max(0.25, (creeper.distance - _FUSE_RANGE) / _CLOSING_SPEED))
    return 1.0 if any(mob.hostile for mob in body.mobs()) else 2.0


def _nearest_creeper(body: Body) -> ProtoEntityView | None:
    creepers = (mob for mob in body.mobs() if mob.entity_type == CREEPER and mob.distance < 2 * _BLAST_RANGE)
    return next((mob for mob in creepers if can_come(body, mob)), None)


def can_come(body: Body, mob: ProtoEntityView) -> bool:
    return body.memory.is_open_between(above(body.cell), cell_of((mob.x, mob.y + 0.5, mob.z)))


def _evade_blast(body: Body, creeper: ProtoEntityView) -> Skill[bool]:
    """Raises a shield, or runs back the way it came. False if it can do neither."""
    if body.inventory.counts[_SHIELD]:
        return not (
            yield from body.attempt(use_action(body, _SHIELD, entity={"entity_id": creeper.entity_id}))
        )
    here, there = body.cell, position_of(creeper)
    for cell in list(body.memory.trail)[:-_RETREAT_CELLS:-1]:
        if math.dist(cell, there) >= max(_BLAST_RANGE, math.dist(cell, here) + 1):
            yield from body.attempt(walk_action(cell), seconds=2)
            return body.cell != here
    return False


def _strike(body: Body, enemy: ProtoEntityView) -> Skill[bool]:
    """Hits the enemy and every monster in reach. Returns whether the first hit landed."""
    victims = [mob for mob in body.mobs() if (mob.hostile or mob == enemy) and _gap(body, mob) <= 0]
    if not victims:
        return False
    hits = [action(ACTION_ATTACK_ONCE, target_entity_id=mob.entity_id) for mob in victims[:_HURT_TICKS]]
    another_comes = any(mob.hostile and 0 < _gap(body, mob) < 2 for mob in body.mobs())
    rest = noops((_HURT_TICKS - len(hits)) // (2 if another_comes else 1))
    failure = yield from body.attempt(*(yield from _equip_weapon(body)), *hits, *rest)
    return not failure or failure.action is not hits[0]


def _equip_weapon(body: Body) -> Skill[list[Action]]:
    inventory, items = (yield from check_inventory(body)), body.rules.items
    damage = {item: known.attack_damage for item in inventory.counts if (known := items.get(item))}
    weapon = max(damage, key=damage.__getitem__, default=HAND)
    try:
        return equip_actions(body, weapon) if damage.get(weapon) else []
    except SkillError:  # the inventory is full, so it fights with what it holds
        return []


def _gap(body: Body, mob: ProtoEntityView) -> float:
    """How far the nearest point of a mob is beyond reach."""
    kind, (x, y, z) = body.rules.entities.get(mob.entity_type), eye_above(body.feet)
    half, height = (kind.width / 2, kind.height) if kind else (0.0, 0.0)
    sides = abs(mob.x - x) - half, abs(mob.z - z) - half, mob.y - y, y - mob.y - height
    return math.hypot(*(max(0.0, each) for each in sides)) - _REACH


def mob_with_id(body: Body, entity_id: int) -> ProtoEntityView | None:
    return next((mob for mob in body.mobs() if mob.entity_id == entity_id), None)


def nearest_mob(body: Body, entity_type: str) -> ProtoEntityView | None:
    return next((mob for mob in body.mobs() if mob.entity_type == entity_type), None)
