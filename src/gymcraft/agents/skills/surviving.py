"""What long skills do between their steps to stay alive: hit back, and eat."""

from gymcraft.agents.body import Body, Skill, action
from gymcraft.agents.lore import UNSAFE_FOOD
from gymcraft.agents.skills.fighting import fight
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_NOOP, ACTION_SET_ATTACK_TARGET, ACTION_USE_ITEM

_HUNGRY = 17  # with less than 18, wounds do not heal
_TOO_CLOSE = 3.0
_IGNORE_TICKS = 200
_LONGEST_WAIT, _WARY_WAIT = 400, 20
_NOOP = action(ACTION_NOOP)


def stay_alive(body: Body, is_safe: bool = False) -> Skill[None]:
    """Takes no step unless a monster is upon the agent, or it is hungry and has food."""
    while not is_safe and ACTION_SET_ATTACK_TARGET in body.offered and (threat := _threat(body)):
        if not (yield from fight(body, threat.entity_id)):
            body.ignored_mobs[threat.entity_id] = body.tick + _IGNORE_TICKS
    if body.food <= _HUNGRY:
        yield from eat(body)


def eat(body: Body) -> Skill[bool]:
    """Eats the most filling thing that it holds. False if there is none."""
    inventory, items = (yield from check_inventory(body)), body.book.rules.items
    foods = {item: known.food for item in inventory.counts if (known := items.get(item))}
    filling = {item: food.nutrition for item, food in foods.items() if food and item not in UNSAFE_FOOD}
    if not filling:
        return False
    slot = inventory.holding(max(filling, key=filling.__getitem__))[0]
    return not (yield from body.attempt(action(ACTION_USE_ITEM, slot_id=slot.slot_id)))


def wait(body: Body, ticks: int, is_safe: bool = False) -> Skill[None]:
    """Lets time pass, and looks up more often when monsters are about, unless it `is_safe` from them."""
    end = body.tick + ticks
    while (left := end - body.tick) > 0:
        is_wary = not is_safe and any(mob.hostile for mob in body.mobs())
        yield from body.do(*[_NOOP] * min(left, _WARY_WAIT if is_wary else _LONGEST_WAIT))
        yield from stay_alive(body, is_safe)


def _threat(body: Body) -> ProtoEntityView | None:
    was_hurt, body.last_health = body.me.health < body.last_health, body.me.health
    for mob in body.mobs():
        if mob.hostile and body.ignored_mobs.get(mob.entity_id, 0) <= body.tick:
            return mob if mob.distance <= _TOO_CLOSE or was_hurt else None
    return None
