"""Fighting with the best weapon at hand."""

from gymcraft.agents.body import Body, Skill, action
from gymcraft.agents.book import HAND
from gymcraft.agents.skills.menus import check_inventory, wielding
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_SET_ATTACK_TARGET

_ROUND_SECONDS = 1.0  # being hit does not end a batch, so this is how often it looks up
_PATIENCE = 4  # rounds without a hit or a step nearer


def fight(body: Body, entity_id: int) -> Skill[bool]:
    """Chases and hits a mob. True once it is dead or gone, false if it cannot be got at."""
    idle = 0
    while before := _find(body, entity_id):
        if idle == _PATIENCE:
            return False
        yield from strike(body, entity_id)
        after = _find(body, entity_id)
        is_stuck = after and after.health >= before.health and after.distance > before.distance - 1
        idle = idle + 1 if is_stuck else 0
    return True


def strike(body: Body, entity_id: int) -> Skill[None]:
    """One round of a fight."""
    inventory, items = (yield from check_inventory(body)), body.book.rules.items
    damage = {item: known.attack_damage for item in inventory.counts if (known := items.get(item))}
    weapon = max(damage, key=damage.__getitem__, default=HAND)
    drawing = wielding(body.book, inventory, (weapon,)) if damage.get(weapon) else []
    attack = action(ACTION_SET_ATTACK_TARGET, target_entity_id=entity_id)
    yield from body.attempt(*drawing, attack, seconds=_ROUND_SECONDS)


def _find(body: Body, entity_id: int) -> ProtoEntityView | None:
    return next((mob for mob in body.mobs() if mob.entity_id == entity_id), None)
