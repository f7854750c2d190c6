"""Finding mobs, and killing them with a blade or a bow."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress

from gymcraft.agents.body import Body, Skill, SkillError, noops
from gymcraft.agents.skills.fighting import can_come, fight, mob_with_id
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.menus import check_inventory, held_item, use_action
from gymcraft.agents.skills.prospecting import search_at_height
from gymcraft.agents.skills.surviving import LOW_HEALTH, stay_alive
from gymcraft.agents.skills.travelling import travel_until
from gymcraft.agents.skills.using import BOW, go_to_mob, living_mob
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell

_MAX_ESCAPES = 4
_LOOT_RANGE = 8  # blocks
_MAX_HEIGHT_DIFFERENCE = 6  # a monster further above or below is in another cave
_BOW_RANGE = 12.0  # blocks. It halves with every miss
_MAX_MISSES = 4
_FLIGHT_TICKS = 8


def hunt(body: Body, mob: str, count: int = 1) -> Skill[None]:
    """Finds and kills `count` mobs of a type, and picks up what they drop."""
    kind = body.rules.entities[mob]
    if not kind.living:
        raise SkillError(f"{short(kind.name)} is not a mob")
    kills = escapes = 0
    while kills < count:
        yield from stay_alive(body)
        if not (prey := (yield from find_mob(body, [kind.name]))):
            raise SkillError(f"found only {kills} of {count} {short(kind.name)}")
        if (yield from kill(body, prey)):
            kills += 1
        elif (escapes := escapes + 1) == _MAX_ESCAPES:
            raise SkillError(f"killed only {kills} of {count} {short(kind.name)}: the next cannot be reached")


def kill(body: Body, prey: ProtoEntityView, retreat_at: float = LOW_HEALTH) -> Skill[bool]:
    """Kills a mob that is in sight, and picks up what it drops. False if it got away."""
    if not prey.hostile:
        retreat_at = 0
        with suppress(SkillError):
            yield from go_to_mob(body, prey.entity_id, 2.0)
    if not (
        mob_with_id(body, prey.entity_id) and (yield from fight(body, prey.entity_id, retreat_at=retreat_at))
    ):
        return False
    yield from body.do(*noops(1))  # the loot drops a tick later
    yield from stay_alive(body)
    items, rolls = body.rules.items, body.rules.entities[prey.entity_type].drops
    loot = {items[each.item].name for roll in rolls for each in roll.outcomes}
    stacks = [each.entity_id for each in body.dropped_items(_LOOT_RANGE) if each.item.item_id in loot]
    yield from pick_up(body, stacks)
    return True


def shoot(body: Body, entity_id: int) -> Skill[None]:
    """Shoots arrows at a mob until it is dead or gone. It goes nearer after each miss."""
    living_mob(body, entity_id)
    misses = 0
    while target := mob_with_id(body, entity_id):
        yield from held_item(body, BOW)
        yield from held_item(body, "arrow")
        if misses == _MAX_MISSES:
            raise SkillError(f"the {short(target.entity_type)} cannot be hit")
        if target.distance > (within := _BOW_RANGE / 2**misses):
            yield from go_to_mob(body, entity_id, within)
            yield from check_inventory(body)
        yield from body.attempt(use_action(body, BOW, entity={"entity_id": entity_id}), *noops(_FLIGHT_TICKS))
        after = mob_with_id(body, entity_id)
        misses += after is not None and after.health >= target.health


def find_mob(body: Body, types: Collection[str], skip: Collection[int] = ()) -> Skill[ProtoEntityView | None]:
    """The nearest mob of these types. If none is in sight, it goes where it saw one, and then searches."""

    def is_found() -> bool:
        return mob_in_sight(body, types, skip) is not None

    while not is_found():
        known = {
            key: cell for key, (kind, cell) in body.last_seen.items() if kind in types and key not in skip
        }
        if known:
            nearest = min(known, key=lambda key: math.dist(known[key], body.cell))
            del body.last_seen[nearest]
            yield from _look_near(body, known[nearest], is_found)
        elif not (yield from search_at_height(body, None, is_found)):
            return None
    return mob_in_sight(body, types, skip)


def _look_near(body: Body, cell: Cell, is_found: Callable[[], bool]) -> Skill[None]:
    with suppress(SkillError):  # there are other places
        yield from travel_until(body, cell, lambda: is_found() or math.dist(body.cell, cell) <= 4, 3.0)


def mob_in_sight(body: Body, types: Collection[str], skip: Collection[int] = ()) -> ProtoEntityView | None:
    """Observations also list mobs behind walls, but monsters in other caves are not worth digging for."""
    for mob in body.mobs():
        if mob.entity_type in types and mob.entity_id not in skip:
            is_level = abs(mob.y - body.feet[1]) <= _MAX_HEIGHT_DIFFERENCE
            if not mob.hostile or (is_level and can_come(body, mob)):
                return mob
    return None
