"""Fighting with the best weapon at hand."""

import math

from gymcraft.agents.body import Body, Skill, action, eye_above, pause
from gymcraft.agents.planning.recipe_index import HAND
from gymcraft.agents.skills.menus import check_inventory, wielding
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_ATTACK_ONCE, ACTION_SET_ATTACK_TARGET, Action

_REACH = 3.0  # from the eyes, which is further than a monster's
_HURT_TICKS = 10  # between two hits that count
_FASTEST_MOB = 0.2  # blocks a tick
_PATIENCE = 60  # ticks without a hit, or a block's progress


def fight(body: Body, entity_id: int, chase: bool = True) -> Skill[bool]:
    """Hits a mob until it is dead or gone. False if it cannot be got at.

    A monster that comes is awaited, since each blow throws it back before it can strike.
    """
    is_coming, health, nearest = True, math.inf, math.inf
    deadline = reeling_until = 0
    while foe := _find(body, entity_id):
        if foe.health < health or foe.distance < nearest - 1:
            health, nearest, deadline = foe.health, foe.distance, body.tick + _PATIENCE
        if body.tick >= deadline:
            return False
        if (yield from _strike(body, foe)):
            is_coming, reeling_until = True, body.tick + _HURT_TICKS
        elif not chase and (_gap(body, foe) <= 0 or not is_coming):  # hidden, or not after the agent
            return False
        elif is_coming and foe.hostile:
            feet = body.feet
            yield from body.do(*pause(min(_HURT_TICKS, max(2, int(_gap(body, foe) / _FASTEST_MOB)))))
            now = _find(body, entity_id) or foe
            is_coming = (
                body.tick < reeling_until or math.dist(feet, (now.x, now.y, now.z)) < foe.distance - 0.02
            )
        else:
            attack = action(ACTION_SET_ATTACK_TARGET, target_entity_id=entity_id)
            yield from body.attempt(attack, seconds=min(1.0, max(0.25, _gap(body, foe) / 6)))
            is_coming = _gap(body, foe) > _REACH
    return True


def _strike(body: Body, foe: ProtoEntityView) -> Skill[bool]:
    """Hits the foe and every monster that is in reach. Returns whether the first blow landed."""
    victims = [mob for mob in body.mobs() if (mob.hostile or mob == foe) and _gap(body, mob) <= 0]
    if not victims:
        return False
    blows = [action(ACTION_ATTACK_ONCE, target_entity_id=mob.entity_id) for mob in victims[:_HURT_TICKS]]
    another_comes = any(mob.hostile and 0 < _gap(body, mob) < 2 for mob in body.mobs())
    rest = pause((_HURT_TICKS - len(blows)) // (2 if another_comes else 1))
    failure = yield from body.attempt(*(yield from _drawing(body)), *blows, *rest)
    return not failure or failure.action is not blows[0]


def _drawing(body: Body) -> Skill[list[Action]]:
    inventory, items = (yield from check_inventory(body)), body.book.rules.items
    damage = {item: known.attack_damage for item in inventory.counts if (known := items.get(item))}
    weapon = max(damage, key=damage.__getitem__, default=HAND)
    return wielding(body.book, inventory, (weapon,)) if damage.get(weapon) else []


def _gap(body: Body, mob: ProtoEntityView) -> float:
    """How far the nearest point of a mob is beyond reach."""
    kind, (x, y, z) = body.book.rules.entities.get(mob.entity_type), eye_above(body.feet)
    half, height = (kind.width / 2, kind.height) if kind else (0.0, 0.0)
    sides = abs(mob.x - x) - half, abs(mob.z - z) - half, mob.y - y, y - mob.y - height
    return math.hypot(*(max(0.0, each) for each in sides)) - _REACH


def _find(body: Body, entity_id: int) -> ProtoEntityView | None:
    return next((mob for mob in body.mobs() if mob.entity_id == entity_id), None)
